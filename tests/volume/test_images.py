"""Drawing and exporting a detector's arrays of rows and columns."""

import importlib
import shutil

import h5py
import nibabel
import numpy as np
import pytest
from PIL import Image
from support import Simulator, medium
from support.meshes import cube

EYE = {"type": "lens", "position": (0, 0, -10), "size": (12, 8), "pixels": (6, 4), "aperture": 4}
JOB = {
    "run": {"photons": 5000},
    "region.1": medium(0.01, 0.5),
    "source": {"type": "isotropic", "position": (3, 3, 0.3)},
    "detector.eye": EYE | {"estimate": "diffuse"},
    "detector.flat": EYE | {"type": "camera", "aperture": None},
}
SIGNED = np.array([[[-2.0, 0, 1]] * 2, [[2, 2, 2]] * 2])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """With two frames of signed values on axes of their own, besides."""
    result = Simulator(tmp_path_factory.mktemp("images"), "cpu")(cube(), JOB)
    with h5py.File(result.path, "r+") as file:
        scan = file.create_group("detectors/scan")
        scan["frames"], scan["signed"] = SIGNED, SIGNED[0]
        scan.attrs.update(column_range=[0.0, 3], row_range=[5.0, 7], row_axis=np.bytes_("time (ns)"))
    return result


@pytest.fixture
def run(made, tetmc):
    shutil.copy(made.path, tetmc.folder / "a.hdf")
    return lambda command, output, *more, **options: tetmc(command, "a.hdf", "-o", output, *more, **options)


def plot_of(path, shape):
    """The colours at the centres of an image's pixels, within the picture's first black frame."""
    picture = np.asarray(Image.open(path)).astype(int)
    black = picture.sum(axis=2) == 0
    top = np.argmax(black.sum(axis=1) > 100)
    left = np.argmax(black.sum(axis=0) > 60)
    width, height = np.argmin(black[top, left:]), np.argmin(black[top:, left])
    rows, columns = ((np.arange(count) + 0.5) / count for count in shape)
    return picture[np.ix_(top + (rows * height).astype(int), left + (columns * width).astype(int))]


def test_a_picture_shows_each_pixel_in_its_place(made, run, tmp_path):
    run("slice", "a.png", "--camera", "eye", "--size", 240)
    values, lightness = made["/detectors/eye/radiance"], plot_of(tmp_path / "a.png", (4, 6)).sum(axis=2)
    assert np.argmax(lightness) == np.argmax(values) == 1  # +x is to the left, and +y on top.
    assert np.corrcoef(lightness.ravel(), values.ravel())[0, 1] > 0.95
    run("slice", "b.png", "--array", "radiance", "--size", 240)
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_signed_values_are_blue_below_zero_and_frames_are_numbered(run, tmp_path):
    done = run("slice", "s.png", "--camera", "scan", "--array", "frames", "--gates", "--size", 240)
    assert done.stdout.split() == ["s-gate1.png", "s-gate2.png"]
    below, zero, above = plot_of(tmp_path / "s-gate1.png", (2, 3))[0]
    assert below[2] > below[0] and above[0] > above[2] and zero.sum() < min(below.sum(), above.sum())


def test_exports_keep_the_numbers(made, run, tmp_path):
    values = made["/detectors/eye/radiance"]
    for name in ("a.csv", "a.nii.gz", "a.png"):
        run("export", name, "--camera", "eye")
    assert np.array_equal(np.loadtxt(tmp_path / "a.csv", np.float32, delimiter=","), values)
    scan, place = nibabel.load(tmp_path / "a.nii.gz"), made.attributes["/detectors/eye"]
    assert (
        np.array_equal(scan.dataobj[..., 0].T, values) and b"[W/(mm^2 sr)]" in scan.header["descrip"].item()
    )
    assert (scan.affine @ (1, 0, 0, 1))[:3] == pytest.approx(place["origin"] + place["column_step"])
    assert np.asarray(Image.open(tmp_path / "a.png")) == pytest.approx(
        65535 * values / values.max(), abs=0.51
    )
    run("export", "s.png", "--array", "detectors/scan/signed")
    assert np.asarray(Image.open(tmp_path / "s.png"))[0].tolist() == [0, 32768, 49151]


def test_python_draws_and_exports_the_same(made, run, tmp_path):
    package = importlib.import_module(
        "support.package"
    ).package  # It skips where Python cannot load the library.
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    result = package.Result.load(made.path)
    run("export", "a.png", "--camera", "eye")
    result.export_image(tmp_path / "b.png", "radiance")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    ax = result.plot("detectors/eye/radiance")
    assert (ax.get_title(), ax.images[0].get_extent()) == (
        "estimate = diffuse",
        pytest.approx((-6, 6, -4, 4)),
    )
    ax = result.plot("detectors/scan/frames", gate=0)
    assert (ax.get_ylabel(), ax.get_ylim(), ax.images[0].norm(0)) == ("time (ns)", (7, 5), 0.5)
    pyplot.close("all")
    with pytest.raises(package.InputError, match="several detectors"):
        result.export_image(tmp_path / "c.png")


def test_a_window_is_where_the_lens_sees_the_point(made, run, tmp_path):
    run("crop", "w.hdf", "--camera", "eye", "--array", "radiance", "--size", 1, "--at", "6,6,10")
    with h5py.File(tmp_path / "w.hdf") as file:
        assert file["windows"][0, 0, 0] == made["/detectors/eye/radiance"][0, 1]
    done = run("crop", "w.hdf", "--camera", "eye", "--size", 1, "--at", "0,0,-11", status=2)
    assert "not in front" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("slice x.png --array image", "detectors/eye/image, detectors/flat/image"),
        ("slice x.png --camera ear", "choose from detectors/"),
        ("slice x.png --camera flat --array radiance", "choose from detectors/flat/image"),
        ("slice x.png --camera eye --plane z", "no planes"),
        ("slice x.png --camera eye --view 7:9,0:1", "outside the data"),
        ("export x.png", "several detectors"),
        ("export x.tif --camera eye", ".png, .csv, .nii"),
        ("export x.csv --array frames", "2 frames"),
    ],
)
def test_a_wrong_request_says_what_there_is(run, tmp_path, arguments, words):
    assert words in run(*arguments.split(), status=2).stderr
    assert not list(tmp_path.glob("x.*"))
