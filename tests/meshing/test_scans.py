"""Meshes from labelled and grey-level volumes."""

from math import pi

import nibabel
import numpy as np
import pytest
from nibabel.affines import apply_affine

from .conftest import INPUTS

# Rotated and mirrored, with voxels of 0.5 x 1 x 2 mm.
AFFINE = np.array([[0.3, 0.8, 0, 100], [0.4, -0.6, 0, -50], [0, 0, 2, 7], [0, 0, 0, 1]])


def radii(side):
    return np.linalg.norm(np.indices((side,) * 3) - (side - 1) / 2, axis=0)


def blocks():
    labels = np.zeros((8, 6, 4), dtype=np.int16)
    labels[2:8, 0:4, 0:4] = 5
    labels[4:6, 2:4, 0:2] = 300
    return labels


def test_each_tet_lies_in_a_voxel_of_its_label_in_world_coordinates(mesher):
    mesh = mesher(mesher.save(blocks(), AFFINE), "--smoothing", 0)
    voxels = np.rint(apply_affine(np.linalg.inv(AFFINE), mesh.centres)).astype(int)
    assert np.array_equal(blocks()[tuple(voxels.T)], mesh.regions)
    assert mesher.volumes == pytest.approx({5: 88, 300: 8})


def test_cropping_and_coarsening_keep_the_place(mesher):
    mesh = mesher(mesher.save(blocks(), AFFINE), "--smoothing", 0, "--crop", "4,7,0,3,0,3", "--coarsen", 2)
    assert mesher.volumes == pytest.approx({5: 56, 300: 8}) and len(mesh.tets) <= 8 * 12
    inner = mesh.regions == 300
    centre = np.average(mesh.centres[inner], axis=0, weights=mesh.volumes[inner])
    assert centre == pytest.approx(apply_affine(AFFINE, (4.5, 2.5, 0.5)))


def test_thresholds_on_a_raw_ct(mesher):
    hounsfield = np.select([blocks() == 5, blocks() == 300], [40, 900], -1000).astype("<i2")
    (mesher.folder / "ct.raw").write_bytes(hounsfield.tobytes(order="F"))
    options = "--dimensions 8,6,4 --voxel 0.5 --type int16 --thresholds=-300,400 --smoothing 0"
    mesher("ct.raw", *options.split())
    assert mesher.volumes == pytest.approx({1: 11, 2: 1})


def test_smoothing_rounds_a_ball_and_keeps_its_volume(mesher):
    labels = (radii(20) < 8).astype(np.uint8) + (radii(20) < 5)
    mesh = mesher(mesher.save(labels))
    assert mesher.volumes == pytest.approx({label: np.sum(labels == label) for label in (1, 2)}, rel=1e-3)
    # The staircase has one and a half times the sphere's area.
    assert mesher.report["surface"]["area"] == pytest.approx(4 * pi * 8**2, rel=0.03)
    assert mesh.signed_volumes.min() > 0


def test_smoothing_turns_no_tet_over_in_noise(mesher):
    labels = np.random.default_rng(1).integers(0, 4, (9, 9, 9), dtype=np.uint8)
    mesh = mesher(mesher.save(labels, AFFINE), "--smoothing", 200)
    assert mesh.signed_volumes.min() > 1e-3 and mesher.report["valid"]


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        (np.zeros((3, 3, 3), np.uint8), [], "scan.nii.gz"),
        (radii(4).astype(np.float32), [], "--thresholds"),
        (np.ones((3, 3, 3), np.complex64), [], "type"),
        (blocks(), ["--crop", "0,99,0,1,0,1"], "--crop"),
        (blocks(), ["--quality", "2"], "--quality does not apply"),
    ],
)
def test_faults_are_named(mesher, values, options, words):
    assert words in mesher.refusal(mesher.save(values), *options)


def test_a_raw_volume_of_the_wrong_size(mesher):
    (mesher.folder / "short.raw").write_bytes(bytes(100))
    assert "take 125 bytes" in mesher.refusal("short.raw", "--dimensions", "5,5,5", "--voxel", 1)


def test_labels_that_nibabel_scaled(mesher):
    mesher(INPUTS / "scaled_labels.nii", "--smoothing", 0)
    assert mesher.volumes == pytest.approx({1: 68 * 6, 2: 4 * 6})


@pytest.mark.parametrize("stored", [np.uint8, np.int16, np.float32])
def test_labels_scaled_into_any_type(mesher, stored):
    labels = np.array([0, 1, 2, 7, 41, 100.0]).repeat(4).reshape(6, 2, 2)
    image = nibabel.Nifti1Image(labels * (1 + 1e-5), np.eye(4))
    image.set_data_dtype(stored)
    nibabel.save(image, mesher.folder / "scaled.nii")
    mesher("scaled.nii", "--smoothing", 0)
    assert mesher.volumes == pytest.approx(dict.fromkeys([1, 2, 7, 41, 100], 4))


def test_scaled_grey_levels_are_not_taken_for_labels(mesher):
    image = nibabel.Nifti1Image(radii(4), np.eye(4))
    image.set_data_dtype(np.uint8)
    nibabel.save(image, mesher.folder / "grey.nii")
    assert "--thresholds" in mesher.refusal("grey.nii")
