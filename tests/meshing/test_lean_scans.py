"""With --size a scan gives few tets, which still follow its voxels."""

import os
from math import pi

import numpy as np
import pytest
from nibabel.affines import apply_affine
from scipy import ndimage, spatial
from support.program import EFFORT

from .contacts import contacts, surface_of
from .random_scans import random_scan, voxel_contacts
from .test_scan_volumes import ball
from .test_scans import AFFINE


def voxel_counts(labels):
    return {int(label): np.sum(labels == label) for label in np.unique(labels[labels > 0])}


def edges_of(mesh, label):
    corners = mesh.nodes[mesh.tets[mesh.regions == label]]
    first, second = np.triu_indices(4, 1)
    return np.linalg.norm(corners[:, first] - corners[:, second], axis=-1)


def distances_to_voxels(points, mask):
    """To the nearest of the voxels' cubes, from points in voxel indices."""
    centres = np.argwhere(mask)
    _, near = spatial.KDTree(centres).query(points, k=range(1, min(8, len(centres)) + 1))
    return np.linalg.norm(np.maximum(np.abs(points[:, None] - centres[near]) - 0.5, 0), axis=-1).min(axis=1)


@pytest.mark.parametrize("seed", range(int(3 * EFFORT)))
def test_random_scans_keep_their_volumes_places_and_nesting(mesher, seed):
    labels, affine = random_scan(seed), [np.eye(4), AFFINE][seed % 2]
    mesh = mesher(mesher.save(labels, affine), "--size", 8)
    assert mesher.report["valid"] and not mesher.warnings
    assert len(mesh.tets) < np.count_nonzero(labels)
    assert mesher.volumes == pytest.approx(voxel_counts(labels), rel=0.02)
    assert contacts(mesh) <= voxel_contacts(labels)
    mesh = mesh.with_nodes(apply_affine(np.linalg.inv(affine), mesh.nodes))
    for label in mesher.volumes:
        triangles = mesh.nodes[surface_of(mesh, label)]
        points = np.concatenate([triangles.mean(axis=1), *triangles.swapaxes(0, 1)])
        # The mesher tests points about a voxel apart, and these lie between them.
        assert distances_to_voxels(points, labels == label).max() < 1.3
        assert distances_to_voxels(points + 1, np.pad(labels != label, 1, constant_values=True)).max() < 1.3


@pytest.mark.parametrize("size", [1.5, 8])
def test_surfaces_and_interfaces_lose_their_staircase(mesher, size):
    labels = ball(12).astype(np.uint8) + np.pad(ball(7), 5)
    mesh = mesher(mesher.save(labels), "--size", size)
    triangles = mesh.nodes[surface_of(mesh, 1)] - 13.5
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
    # The staircase has one and a half times the spheres' area.
    assert np.linalg.norm(areas, axis=1).sum() == pytest.approx(4 * pi * (12**2 + 7**2), rel=0.02)


def test_a_slanted_layer_one_voxel_thick_stays_closed_and_as_thick_everywhere(mesher):
    i, j, k = np.indices((20, 20, 20))
    labels = (1 + np.digitize(i + 2 * j + 4 * k, [65, 69])).astype(np.uint8)
    mesh = mesher(mesher.save(labels), "--size", 10)
    assert (1, 3) not in contacts(mesh)
    # Each of 36 lines along k has one voxel of the layer. It enters and leaves by one triangle each.
    triangles = mesh.nodes[surface_of(mesh, 2)]
    triangles = triangles[np.abs(np.linalg.det(triangles[:, 1:, :2] - triangles[:, :1, :2])) > 1e-9]
    to_weights = np.linalg.inv(np.concatenate([triangles[:, :, :2], np.ones((len(triangles), 3, 1))], axis=2))
    thicknesses = []
    for line in np.indices((6, 6)).reshape(2, -1).T * 3 + (2.1, 2.2):
        weights = np.append(line, 1) @ to_weights
        thicknesses.append(np.ptp(np.sum(weights * triangles[:, :, 2], axis=1)[weights.min(axis=1) > 0]))
    assert np.mean(thicknesses) == pytest.approx(1, abs=0.1) and min(thicknesses) > 0.4


def test_a_skin_one_voxel_thick_stays_closed(mesher):
    labels = ball(10).astype(np.uint8) + ndimage.binary_erosion(ball(10))
    assert contacts(mesher(mesher.save(labels), "--size", 10)) == {(0, 1), (1, 2)} and not mesher.warnings


@pytest.mark.parametrize("slices", [1, 2])
def test_the_skin_of_a_scan_of_few_slices_keeps_its_volume(mesher, slices):
    radii = np.hypot(*np.indices((80, 80, slices))[:2] - 39.5)
    labels = (3 - np.digitize(radii, [20, 35, 36])).astype(np.uint8)
    mesher(mesher.save(labels), "--size", 8)
    assert mesher.volumes == pytest.approx(voxel_counts(labels), rel=0.005)


def test_whiskers_stay_on_the_body(mesher):
    labels = np.zeros((26, 26, 12), np.uint8)
    labels[:, :, :3] = labels[2::4, 2::4, :8] = labels[2::4, 3::4, 7:10] = 1
    mesher(mesher.save(labels), "--size", 10)
    assert mesher.report["pieces"] == 1


def test_labels_of_single_voxels_keep_their_volumes_and_places(mesher):
    labels = np.ones((16, 16, 16), np.uint8)
    places = np.random.default_rng(0).permutation(np.argwhere(labels))[:20]
    labels[tuple(places.T)] = np.arange(2, 22)
    mesh = mesher(mesher.save(labels), "--size", 8)
    assert mesher.volumes == pytest.approx(voxel_counts(labels), rel=0.02)
    for label, place in enumerate(places, 2):
        own = mesh.regions == label
        assert np.linalg.norm(np.average(mesh.centres[own], axis=0, weights=mesh.volumes[own]) - place) < 1


def test_a_region_has_its_own_size_and_a_cut_stays_flat(mesher):
    grey = np.full((24, 16, 16), 100, np.int16)
    grey[12:] = 200
    options = "--thresholds 50,150 --crop 2,21,0,15,0,15 --size 6 --size 2=2"
    mesh = mesher(mesher.save(grey), *options.split())
    for label, size in {1: 6, 2: 2}.items():
        assert size / 2 < edges_of(mesh, label).mean() and edges_of(mesh, label).max() <= 1.8 * size
    assert [*mesh.nodes.min(axis=0), *mesh.nodes.max(axis=0)] == [1.5, -0.5, -0.5, 21.5, 15.5, 15.5]
    assert mesher.report["surface"]["area"] == pytest.approx(2 * 16 * 16 + 4 * 20 * 16, rel=1e-3)


@pytest.mark.parametrize(
    "labels",
    [
        np.random.default_rng(1).integers(0, 4, (8, 8, 8), dtype=np.uint8),
        (np.indices((6, 6, 6)).sum(axis=0) % 2 + 1).astype(np.uint8),
        np.ones((1, 1, 1), np.uint8),
        np.ones((9, 1, 9), np.uint8),
    ],
    ids=["noise", "checkerboard", "one voxel", "one slice"],
)
def test_any_scan_gives_a_mesh_that_loses_no_photons(mesher, labels):
    mesher(mesher.save(labels, AFFINE), "--size", 1e6)
    assert mesher.volumes == pytest.approx(voxel_counts(labels), rel=0.02)
    assert mesher.lost_photons() == 0


def test_a_size_below_the_voxels_is_not_kept_in_silence(mesher):
    mesher(mesher.save(ball(3).astype(np.uint8)), "--size", 1e-3)
    assert "smaller than the voxels" in mesher.warnings


def test_the_threads_do_not_change_the_mesh(mesher):
    """The scan is long enough to be cut into several patches."""
    scan, made = mesher.save(np.tile(ball(3).astype(np.uint8), (12, 1, 1))), set()
    for threads in "13":
        mesher(scan, "--size", 4, env={**os.environ, "OMP_NUM_THREADS": threads})
        made.add(tuple((mesher.folder / name).read_bytes() for name in ("made.node", "made.ele")))
    assert len(made) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--size 2 --coarsen 2", "--coarsen does not go with --size"),
        ("--size 2 --smoothing 0", "--smoothing does not go with --size"),
        ("--size 7=2", "the region `7`"),
        ("--size 0", "out of range"),
    ],
)
def test_faults_are_named(mesher, options, words):
    assert words in mesher.refusal(mesher.save(np.ones((3, 3, 3), np.uint8)), *options.split())
