"""Meshes from arrays, files, shapes and voxels."""

import nibabel
import numpy as np
import pytest
from support import ROOT, cube, write_config
from support.package import package

from .jobs import BODY, PLAIN, body, run

Mesh = package.Mesh
SHAPES = {
    "box": {"size": (8, 8)},
    "layer.skin": {"thickness": "500 um"},
    "layer.fat": {"thickness": 4},
    "sphere.tumour": {"center": np.array([0, 0, 2.5]), "radius": 1, "segments": 12},
}
AFFINE = np.array([[0, -1.5, 0, 4], [1, 0, 0.25, -3], [0, 0, 2, 0.5], [0, 0, 0, 1]])


def scan():
    voxels = np.zeros((8, 6, 5), np.int16)
    voxels[1:, :5, :4], voxels[3:6, 1:3, 1:3] = 1, 7
    return voxels


@pytest.mark.parametrize(
    "recast",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda array: array.astype(np.float32),
        lambda array: array.astype(">f8"),
        lambda array: array.astype(object),
        lambda array: np.repeat(array, 2, axis=0)[::-1][::2][::-1],
        lambda array: array.astype(np.uint64 if array.dtype.kind == "i" else np.float16),
    ],
)
def test_arrays_of_any_ordinary_type_and_order_give_one_mesh(recast):
    mesh = Mesh(recast(BODY.nodes), recast(BODY.tets), recast(BODY.regions))
    assert mesh.digest == body().digest
    assert np.array_equal(mesh.nodes, BODY.nodes) and np.array_equal(mesh.tets, BODY.tets)
    assert np.array_equal(mesh.labels, BODY.regions)


def test_labels_may_be_a_column_a_row_or_absent_and_lengths_have_a_unit():
    assert Mesh(BODY.nodes, BODY.tets, BODY.regions[:, None]).digest == body().digest
    assert Mesh(BODY.nodes, BODY.tets, BODY.regions[None]).digest == body().digest
    assert Mesh(BODY.nodes, BODY.tets, unit="cm").regions == {1: (None, pytest.approx(1e6))}


@pytest.mark.parametrize("spare_nodes", [0, 1])
def test_corners_counted_from_1_are_called_that(spare_nodes):
    nodes = np.vstack([BODY.nodes, np.full((spare_nodes, 3), 99)])
    with pytest.raises(package.InputError, match="counted from 1; subtract 1"):
        Mesh(nodes, BODY.tets + 1, BODY.regions)


def test_a_cracked_mesh_is_refused_unless_it_is_welded():
    loose = BODY.nodes[BODY.tets].reshape(-1, 3), np.arange(BODY.tets.size).reshape(-1, 4)
    with pytest.raises(package.InputError, match="weld"):
        Mesh(*loose)
    with pytest.warns(package.TetmcWarning, match="welded"):
        assert run(mesh=Mesh(*loose, BODY.regions, weld=True)).summary["lost_photons"] == 0


def test_files_and_configs_give_their_mesh(tmp_path):
    stem = cube().write(tmp_path / "cube")
    config = write_config(tmp_path / "job.ini", {**PLAIN, "mesh": {"file": "cube", "unit": "cm"}})
    assert Mesh.load(stem, unit=10).digest == Mesh.load(config).digest != Mesh.load(stem).digest
    assert len(Mesh.load(ROOT / "meshes/slab.1.ele").tets) > 1000


def test_shapes_give_the_commands_mesh_with_its_names(tetmc):
    path = write_config(tetmc.folder / "shapes.ini", SHAPES)
    tetmc("mesh", path, "-o", "made", "--size", 2, "--size", "tumour=1")
    mesh = Mesh.from_shapes({"mesh": {"element_size": 2}, **SHAPES}, size={"tumour": 1})
    assert mesh.digest == Mesh.load(tetmc.folder / "made").digest
    assert mesh.names == {1: "skin", 2: "fat", 3: "tumour"}
    assert Mesh.from_geometry(path, size=2).regions[3].volume == pytest.approx(4 / 3 * np.pi, rel=1e-3)


@pytest.mark.filterwarnings("ignore::tetmc.TetmcWarning")
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"smoothing": 0, "coarsen": (2, 1, 1)}, ["--smoothing", 0, "--coarsen", "2,1,1"]),
        ({"thresholds": [0.5, 3]}, ["--thresholds", "0.5,3"]),
        ({"size": 4, "merge_islands": 2}, ["--size", 4, "--merge-islands", 2]),
    ],
)
def test_voxels_with_their_affine_give_the_mesh_of_their_file(tetmc, options, flags):
    path = tetmc.folder / "scan.nii"
    nibabel.Nifti1Image(scan(), AFFINE).to_filename(path)
    tetmc("mesh", path, "-o", "made", *flags)
    digest = Mesh.load(tetmc.folder / "made").digest
    assert Mesh.from_geometry(path, **options).digest == digest
    for voxels in (scan(), np.asfortranarray(scan(), ">f4"), scan().tolist()):
        assert Mesh.from_voxels(voxels, AFFINE, **options).digest == digest


def test_shapes_go_into_voxels_from_a_dictionary_or_a_file(tmp_path):
    voxels, path = np.ones((6, 6, 6)), tmp_path / "tumour.ini"
    voxels[0, 0, 0] = 2
    path.write_text("[box.tumour]\nmin = 1 1 1\nmax = 3 4 2.5\n")
    shapes = {"box.tumour": {"min": (1, 1, 1), "max": (3, 4, 2.5)}}
    mesh = Mesh.from_voxels(voxels, size=3, shapes=shapes, merge_islands=1)
    assert list(mesh.regions) == [1, 2] and mesh.regions[2].name == "tumour"
    assert mesh.regions[2].volume == pytest.approx(9, rel=0.01)
    assert Mesh.from_voxels(voxels, size=3, shapes=path, merge_islands=1).digest == mesh.digest


def test_a_mask_with_its_voxels_edges_starts_at_the_origin():
    mesh = Mesh.from_voxels(np.ones((2, 3, 4), bool), (1, 2, 0.5), smoothing=0)
    assert [*mesh.nodes.min(axis=0), *mesh.nodes.max(axis=0)] == [0, 0, 0, 2, 6, 2]


def test_a_surfaces_unit_may_be_a_number(tmp_path):
    path = tmp_path / "tet.off"
    path.write_text("OFF\n4 4 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n")
    assert Mesh.from_geometry(path, unit=6, size=6).regions[1].volume == pytest.approx(36)
