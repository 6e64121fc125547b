"""`tetmc smooth` against double-precision references."""

import h5py
import nibabel
import numpy as np
import pytest
from made_files import OUTSIDE, noisy_grid, oblique_affine, read_scan, refusal, write_result, write_scan
from scipy.ndimage import uniform_filter

# Sides of 1, sides that are no multiple of 4, and sides just past a GPU block's 128 x 16 x 32 voxels.
SHAPES = [(1, 1, 1), (7, 1, 3), (2, 3, 1), (13, 11, 9), (128, 4, 2), (131, 18, 35)]


def diffused(values, noise, labels, spacing, passes, strength):
    """The filter of docs/volumes.md, as flows through faces."""
    state = np.array([values, noise], dtype=float)
    finest = min((step for step, side in zip(spacing, values.shape, strict=False) if side > 1), default=1)
    for _ in range(passes):
        change = np.zeros_like(state)
        for axis in range(3):
            old, gain = np.moveaxis(state, axis + 1, 1), np.moveaxis(change, axis + 1, 1)
            label = np.moveaxis(labels, axis, 0)
            step = old[:, 1:] - old[:, :-1]
            ratio = step[0] / (strength * (old[1, 1:] + old[1, :-1]) / np.sqrt(2))
            is_open = (label[1:] == label[:-1]) & (label[1:] != OUTSIDE) & (np.abs(ratio) < 1)
            flow = is_open * (1 - ratio**2) ** 2 * step * (finest / spacing[axis]) ** 2 / 8
            gain[:, :-1] += flow
            gain[:, 1:] -= flow
        state += change
    return state[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_box_matches_the_reference(tetmc, tmp_path, device, shape):
    values = noisy_grid(shape)["fluence"]
    write_scan(tmp_path / "in.nii", values, oblique_affine())
    done = tetmc("smooth", "in.nii", "--filter", "box", "--device", device, "-o", "out.nii")
    assert device in done.stdout
    image = nibabel.load(tmp_path / "out.nii")
    np.testing.assert_allclose(
        image.dataobj, uniform_filter(values.astype(float), 3, mode="nearest"), rtol=5e-7
    )
    np.testing.assert_allclose(image.affine, oblique_affine(), atol=1e-6)
    assert b"smoothed by box x1" in image.header["descrip"].item()


@pytest.mark.parametrize("shape", SHAPES)
def test_diffusion_matches_the_reference(tetmc, tmp_path, device, shape):
    grid = noisy_grid(shape)
    write_result(tmp_path / "run.hdf", grid, oblique_affine())
    tetmc("smooth", "run.hdf", "--passes", 5, "--strength", 2.5, "--device", device, "-o", "out.nii")
    values, smoothed = grid["fluence"], read_scan(tmp_path / "out.nii")
    expected = diffused(values, values * grid["fluence_rel_error"], grid["region"], (0.5, 0.75, 1.25), 5, 2.5)
    np.testing.assert_allclose(smoothed, expected, rtol=1e-5)
    for label in np.unique(grid["region"]):
        inside = grid["region"] == label
        assert smoothed[inside].sum(dtype=float) == pytest.approx(values[inside].sum(dtype=float), rel=1e-6)


@pytest.mark.parametrize("kind", ["box", "diffusion"])
def test_gates_are_smoothed_one_by_one(tetmc, tmp_path, device, kind):
    grid = noisy_grid((7, 6, 5), gates=3)
    write_result(tmp_path / "run.hdf", grid, gates=3)
    options = ("--filter", kind, "--passes", 2, "--device", device)
    tetmc("smooth", "run.hdf", "--array", "fluence_gated", *options, "-o", "out.hdf")
    tetmc("export", "out.hdf", "-o", "out.nii")
    image = nibabel.load(tmp_path / "out.nii")
    assert image.header.get_zooms()[3] == pytest.approx(0.25e-3)
    for gate in range(3):
        values = grid["fluence_gated"][..., gate].astype(float)
        if kind == "box":
            expected = uniform_filter(uniform_filter(values, 3, mode="nearest"), 3, mode="nearest")
        else:
            noise = values * grid["fluence_gated_rel_error"][..., gate]
            expected = diffused(values, noise, grid["region"], (1, 1, 1), 2, 4)
        np.testing.assert_allclose(image.dataobj[..., gate], expected, rtol=1e-5)


def test_diffusion_removes_noise_but_keeps_an_edge_and_a_mask(tetmc, tmp_path, device):
    truth = np.where(np.indices((20, 20, 20))[0] < 10, 100.0, 120.0)
    values = (truth + np.random.default_rng(3).normal(size=truth.shape)).astype("f4")
    values[5, 5, 5] = np.nan
    write_scan(tmp_path / "in.nii", values)
    warning = tetmc("smooth", "in.nii", "--device", device, "-o", "out.nii").stderr
    assert float(warning.split("taken as ")[1].split()[0]) == pytest.approx(1, rel=0.2)
    residual = read_scan(tmp_path / "out.nii") - truth
    np.testing.assert_array_equal(np.isnan(residual), np.isnan(values))
    assert np.nanstd(residual) < 0.3 and np.abs(residual[9:11].mean(axis=(1, 2))).max() < 0.2


def test_exported_maps_smooth_as_the_result_does_on_any_threads(tetmc, tmp_path):
    write_result(tmp_path / "run.hdf", noisy_grid((9, 8, 7)))
    for array in ("fluence", "fluence_rel_error", "region"):
        tetmc("export", "run.hdf", "--array", array, "-o", f"{array}.nii")
    guides = ("--errors", "fluence_rel_error.nii", "--regions", "region.nii")
    tetmc("smooth", "fluence.nii", *guides, "--device", "cpu", "--threads", 3, "-o", "a.nii")
    tetmc("smooth", "run.hdf", "--device", "cpu", "--threads", 1, "-o", "b.nii")
    assert (tmp_path / "a.nii").read_bytes() == (tmp_path / "b.nii").read_bytes()


def test_smoothed_data_is_marked_and_stays_marked(tetmc, tmp_path):
    raw = write_result(tmp_path / "run.hdf", noisy_grid((9, 8, 7)), detectors={"a": (4, 4, 4)}).read_bytes()
    for _ in range(2):
        tetmc("smooth", "run.hdf", "--passes", 3, "--device", "cpu", "-o", "out.hdf")
    tetmc("crop", "out.hdf", "--detectors", "--size", 3, "-o", "crop.hdf")
    assert (tmp_path / "run.hdf").read_bytes() == raw
    with h5py.File(tmp_path / "out.hdf") as file, h5py.File(tmp_path / "crop.hdf") as crop:
        assert set(file["VTKHDF/PointData"]) == {"fluence_smoothed", "region"}
        assert file["grid/PointData/fluence_smoothed"].attrs["smoothed"] == b"diffusion 4 x3"
        assert crop["windows"].attrs["smoothed"] == b"diffusion 4 x3"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run.hdf -o ./run.hdf", "never overwritten"),
        ("in.nii -o run.hdf", "raw tallies"),
        ("in.nii -o in.nii", "never overwritten"),
        ("run.hdf -o in.nii --errors in.nii", "never overwritten"),
        ("run.hdf -o out.txt", ".hdf, .nii or .nii.gz"),
        ("run.hdf -o out.nii --array region", "cannot be smoothed"),
        ("run.hdf -o out.nii --array fluence_rel_error", "cannot be smoothed"),
        ("run.hdf -o out.nii --filter median", "box or diffusion"),
        ("run.hdf -o out.nii --passes 0", "whole number"),
        ("run.hdf -o out.nii --passes 1e9", "outside 1..1000"),
        ("run.hdf -o out.nii --strength nan", "positive number"),
        ("run.hdf -o out.nii --filter box --noise 1", "takes no"),
        ("run.hdf -o out.nii --device tpu", "`tpu` is not a device"),
        ("run.hdf -o out.nii --errors moved.nii", "do not lie on"),
        ("run.hdf -o out.nii --errors negative.nii", "a relative error is -"),
        ("run.hdf -o out.nii --regions in.nii", "whole number"),
        ("masked.nii -o out.nii --filter box", "would spread"),
    ],
)
def test_bad_requests_are_refused(tetmc, tmp_path, arguments, cause):
    grid = noisy_grid((5, 4, 3))
    write_result(tmp_path / "run.hdf", grid)
    write_scan(tmp_path / "in.nii", grid["fluence"])
    write_scan(tmp_path / "moved.nii", grid["fluence"], oblique_affine())
    write_scan(tmp_path / "negative.nii", -grid["fluence"])
    write_scan(tmp_path / "masked.nii", np.where(grid["region"] == 1, np.nan, 1.0))
    assert cause in refusal(tetmc, "smooth", "--device", "cpu", *arguments.split())


def test_a_missing_gpu_is_a_failure_and_no_fallback(tetmc, tmp_path):
    write_result(tmp_path / "run.hdf", noisy_grid((5, 4, 3)))
    assert "GPU" in tetmc("smooth", "run.hdf", "--device", "cuda:99", "-o", "a.nii", status=1).stderr
    assert not (tmp_path / "a.nii").exists()
