"""A shapes file after a scan is cut into the scan's mesh."""

from math import pi

import numpy as np
import pytest
from nibabel.affines import apply_affine
from support.program import EFFORT

from .contacts import contacts, surface_of
from .random_shapes import Scene
from .test_lean_scans import edges_of
from .test_scan_volumes import ball
from .test_scans import AFFINE
from .true_shapes import shapes_file

OCTAHEDRON = "OFF\n6 8 0\n9 6 6\n3 6 6\n6 9 6\n6 3 6\n6 6 9\n6 6 3\n" + "".join(
    f"3 {x} {y} {z}\n" for x in (0, 1) for y in (2, 3) for z in (4, 5)
)


def halves():
    """A cube from -0.5 to 11.5, with labels 1 and 4 below and above z = 5.5."""
    labels = np.ones((12, 12, 12), np.uint8)
    labels[:, :, 6:] = 4
    return labels


def sphere(centre, radius, more=""):
    return f"[sphere.tumour]\ncenter = {' '.join(map(str, centre))}\nradius = {radius}\n{more}\n"


def put(mesher, shapes, *options, labels=None, affine=None):
    scan = mesher.save(halves() if labels is None else labels, affine)
    return mesher(scan, mesher.write("shapes.ini", shapes), *options)


@pytest.mark.parametrize("options", [[], ["--size", 4], ["--coarsen", 3]])
def test_a_tumour_takes_its_volume_from_both_labels_that_it_covers(mesher, options):
    centre = apply_affine(AFFINE, (5, 6, 5.5))
    mesh = put(mesher, sphere(centre, 2), *options, affine=AFFINE)
    whole = 4 / 3 * pi * 2**3
    assert mesher.volumes[5] == pytest.approx(whole, rel=0.005)
    assert [864 - mesher.volumes[label] for label in (1, 4)] == pytest.approx([whole / 2] * 2, rel=0.1)
    assert mesher.asked == pytest.approx(mesher.volumes, rel=0.005) and not mesher.warnings
    assert np.linalg.norm(mesh.nodes[surface_of(mesh, 5)] - centre, axis=-1) == pytest.approx(2, rel=0.02)
    assert "tumour" in (mesher.folder / "made.ini").read_text()
    assert mesher.lost_photons() == 0


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        ("[box]\nmin = 2 2 5.5\nmax = 6.2 7 8", 4.2 * 5 * 2.5),
        ("[cylinder]\nstart = 3 3 3\nend = 7 7 5\nradius = 1", 6 * pi),
        ("[vessel]\ncenter = 5 5 5\ndirection = 4 3 0\nradius = 0.3", 15 * pi * 0.3**2),
        ("[ellipsoid]\ncenter = 5 5 5\nradii = 3 2 1.5", 12 * pi),
        (sphere((5.2, 5.1, 3), 0.01), 4 / 3 * pi * 1e-6),
        ("[surface]\nfile = octahedron.off", 36),
    ],
    ids=["box", "cylinder", "vessel", "ellipsoid", "speck", "surface"],
)
def test_each_kind_of_shape_has_its_volume(mesher, shape, volume):
    mesher.write("octahedron.off", OCTAHEDRON)
    put(mesher, shape, "--size", 5)
    assert mesher.volumes[5] == pytest.approx(volume, rel=0.02) and not mesher.warnings
    assert sum(mesher.volumes.values()) == pytest.approx(12**3)


def test_later_shapes_cover_earlier_ones_and_may_be_holes_or_join_a_label(mesher):
    boxes = {"": (1, 5), "label = 0": (2, 3), "label = 1": (8, 10)}
    shapes = "".join(
        f"[box.b{low}]\nmin = {low} {low} {low}\nmax = {high} {high} {high}\n{label}\n"
        for label, (low, high) in boxes.items()
    )
    mesh = put(mesher, shapes, "--smoothing", 0)
    assert mesher.volumes == pytest.approx({1: 864 - 64 + 8, 4: 864 - 8, 5: 63})
    assert contacts(mesh) == {(0, 1), (0, 4), (1, 4), (1, 5), (0, 5)}


def test_a_shape_that_is_covered_leaves_no_slivers(mesher):
    first = sphere((5, 5, 5), 3, "segments = 8")
    put(mesher, first + first.replace("tumour", "again"), "--size", 8)
    assert set(mesher.volumes) == {1, 4, 6} and "[sphere.tumour] is covered" in mesher.warnings


def test_a_shape_has_its_own_size(mesher):
    mesh = put(mesher, "[box.probe]\nmin = 2 2 2\nmax = 5 5 5", "--size", 8, "--size", "probe=0.5")
    assert edges_of(mesh, 5).max() <= 0.9 and edges_of(mesh, 4).max() > 4


@pytest.mark.parametrize(("key", "is_told"), [("", True), ("outside = cut", False)])
def test_a_shape_that_crosses_the_skin_is_cut_there(mesher, key, is_told):
    labels = ball(6).astype(np.uint8)
    mesh = put(mesher, sphere((7.5, 7.5, 13.5), 2, key), "--size", 4, labels=labels)
    assert sum(mesher.volumes.values()) == pytest.approx(labels.sum(), rel=0.005) and (0, 2) in contacts(mesh)
    assert ("lies outside the body, and is cut" in mesher.warnings) == bool(mesher.warnings) == is_told


def test_a_shape_far_larger_than_the_scan(mesher):
    put(mesher, sphere((5, 5, 1002.5), 1000, "outside = cut"), "--size", 4)
    assert mesher.volumes == pytest.approx({1: 432, 5: 1296}, rel=0.01) and not mesher.warnings


@pytest.mark.parametrize("seed", range(int(EFFORT)))
def test_random_shapes_that_nearly_touch_give_a_mesh_that_loses_no_photons(mesher, seed):
    affine = np.array([[1, 0, 0, -5.5], [0, 1, 0, -5.5], [0, 0, 0.7, -3.85], [0, 0, 0, 1]])
    shapes = shapes_file(Scene(seed, 2).shapes[1:])
    put(mesher, shapes, *[["--size", 3], []][seed % 2], affine=affine)
    assert mesher.report["valid"] and mesher.lost_photons() == 0
    assert sum(mesher.volumes.values()) == pytest.approx(0.7 * 12**3, rel=0.005)


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        (sphere((50, 5, 5), 2), "shapes.ini:1: [sphere.tumour] lies outside the body; the scan reaches from"),
        (sphere((5, 5, 5), 2, "outside = keep"), "shapes.ini:4: [sphere.tumour] cannot add to the body"),
        (sphere((5, 5, 5), 50, "label = 0\noutside = cut"), "is a hole"),
        (sphere((5, 5, 5), 3, "element_size = 1e-3"), "give [sphere.tumour] a larger `element_size`"),
        ("[vessel]\ncenter = 5 5 5\ndirection = 1 0 0\nradius = 1e-3\nsegments = 512", "fewer `segments`"),
        ("[layer]\nthickness = 1", "[layer] cannot lie in a scan"),
        ("[mesh]\nquality = 2\n" + sphere((5, 5, 5), 2), "`quality` does not apply"),
        ("", "no shapes"),
    ],
)
def test_faults_are_named(mesher, shapes, words):
    assert words in mesher.refusal(mesher.save(halves()), mesher.write("shapes.ini", shapes))


def test_a_surface_too_thin_to_follow_is_refused_at_once(mesher):
    mesher.write("foil.off", OCTAHEDRON.replace("6 6 9\n6 6 3", "6 6 6.001\n6 6 5.999"))
    shapes = mesher.write("shapes.ini", "[surface.foil]\nfile = foil.off")
    assert "[surface.foil] fewer `segments` or more thickness" in mesher.refusal(
        mesher.save(halves()), shapes
    )


def test_the_scan_comes_first(mesher):
    shapes = mesher.write("shapes.ini", sphere((5, 5, 5), 2))
    assert "a scan and then one shapes file" in mesher.refusal(shapes, mesher.save(halves()))
