"""`tetmc crop`."""

import h5py
import nibabel
import numpy as np
import pytest
from made_files import noisy_grid, oblique_affine, read_scan, refusal, write_result
from nibabel.affines import apply_affine

GRID = noisy_grid((9, 8, 7), gates=2)


def place(index):
    return apply_affine(oblique_affine(), index)


def at(index):
    return "--at=" + ",".join(map(str, place(index)))


@pytest.fixture(autouse=True)
def result(tmp_path):
    detectors = {"far": place((7.2, 5.9, 3)), "edge": place((0, 4, 3))}
    path = write_result(tmp_path / "run.hdf", GRID, oblique_affine(), gates=2, detectors=detectors)
    with h5py.File(path, "r+") as file:
        camera = file["detectors/far"]
        camera["image"] = np.arange(48.0).reshape(6, 8)
        camera["image_rel_error"] = np.arange(48.0).reshape(6, 8) / 64
        camera.attrs.update(origin=[1.0, 2, 3], column_step=[0, 0.5, 0], row_step=[0, 0, -0.25])


def test_windows_are_stacked_with_their_errors_and_places(tetmc, tmp_path):
    points = (at((2.4, 3.5, 2)), at((6.6, 1.1, 4)))
    tetmc("crop", "run.hdf", "--array", "fluence_gated", "--size", "3,2,5", *points, "-o", "out.hdf")
    with h5py.File(tmp_path / "out.hdf") as file:
        for name, array in {
            "windows": "fluence_gated",
            "windows_rel_error": "fluence_gated_rel_error",
        }.items():
            np.testing.assert_array_equal(
                file[name], [GRID[array][1:4, 3:5, 0:5].T, GRID[array][6:9, 1:3, 2:7].T]
            )
        np.testing.assert_array_equal(file["first_voxel"], [(1, 3, 0), (6, 1, 2)])
        np.testing.assert_allclose(file["origins"], place(file["first_voxel"][()]))
        np.testing.assert_allclose(file["steps"], oblique_affine()[:3, :3].T)


def test_detector_windows_are_padded_on_request(tetmc, tmp_path):
    arguments = ("crop", "run.hdf", "--detectors", "--size", 3, "-o", "out.hdf")
    assert "'edge' is partly outside" in refusal(tetmc, *arguments)
    tetmc(*arguments, "--pad")
    padded = np.pad(GRID["fluence"], 1, constant_values=np.nan)
    with h5py.File(tmp_path / "out.hdf") as file:
        np.testing.assert_array_equal(file["windows"], [padded[0:3, 4:7, 3:6].T, padded[7:10, 6:9, 3:6].T])
        assert list(file["names"]) == [b"edge", b"far"]


@pytest.mark.parametrize("points", [("--at=-50,2.5,2.5",), ("--indices", "--at", "1,2")])
def test_camera_windows(tetmc, tmp_path, points):
    tetmc("crop", "run.hdf", "--camera", "far", "--size", "3,5", *points, "-o", "out.hdf")
    with h5py.File(tmp_path / "out.hdf") as file:
        np.testing.assert_array_equal(file["windows"], [np.arange(48).reshape(6, 8)[0:5, 0:3]])
        np.testing.assert_array_equal(file["windows_rel_error"], file["windows"][()] / 64)


@pytest.mark.parametrize(
    "text", ["x,y,z\n2,3,4\n5,4,3\n", '\ufeffLesions\r\nName;Z;"Y";X\r\na;4;3;2,25\r\n\r\nb;3;4;4,75']
)
def test_listed_points_become_nifti_frames(tetmc, tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    tetmc("crop", "run.hdf", "--points", "points.csv", "--indices", "--size", 3, "-o", "out.nii")
    expected = np.stack([GRID["fluence"][1:4, 2:5, 3:6], GRID["fluence"][4:7, 3:6, 2:5]], axis=-1)
    np.testing.assert_array_equal(read_scan(tmp_path / "out.nii"), expected)
    np.testing.assert_allclose(nibabel.load(tmp_path / "out.nii").affine[:3, 3], place((1, 2, 3)), atol=1e-5)


@pytest.mark.parametrize("text", ["x,y,z\n(50),2.5,2.5\n", "X [cm];Y [cm];Z (mm)\n\u22125;0,25;2,500\n"])
def test_listed_points_keep_their_sign_and_unit(tetmc, tmp_path, text):
    (tmp_path / "points.csv").write_bytes(text.encode())
    tetmc("crop", "run.hdf", "--camera", "far", "--size", "3,5", "--points", "points.csv", "-o", "out.hdf")
    with h5py.File(tmp_path / "out.hdf") as file:
        np.testing.assert_array_equal(file["windows"], [np.arange(48).reshape(6, 8)[0:5, 0:3]])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--size 3 --at 0,0,0 --pad", "wholly outside"),
        ("--size 3 --at 1e300,0,0", "wholly outside"),
        ("--size 3 --at 1,2", "X,Y,Z"),
        ("--size 3", "no points"),
        ("--detectors", "--size"),
        ("--size 2.5 --detectors", "whole numbers"),
        ("--size 30000 --detectors --pad", "TB of host memory"),
        ("--size 3 --detectors --camera edge", "no camera 'edge'"),
        ("--size 3 --detectors --pad --array fluence_gated", "too many dimensions"),
        ("--size 1 --indices --points outside.txt", "outside.txt:3: the window"),
        ("--size 1 --indices --points commas.txt", "commas.txt:2: the row has more"),
        ("--size 1 --indices --points error.txt", "error.txt:2:"),
        ("--size 1 --indices --points bare.txt", "no heading `x`"),
        ("--size 1 --points empty.txt", "no points"),
    ],
)
def test_bad_windows_are_refused(tetmc, tmp_path, arguments, cause):
    rows = {"outside": "1,1,1\n1,8,1", "commas": "1,5,2,3", "error": "#REF!,1,1\n1,1,1", "empty": ""}
    for name, text in rows.items():
        (tmp_path / f"{name}.txt").write_text(f"x,y,z\n{text}\n")
    (tmp_path / "bare.txt").write_text("1,1,1\n")
    assert cause in refusal(tetmc, "crop", "run.hdf", *arguments.split(), "-o", "out.nii")
