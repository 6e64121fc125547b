"""Every shipped config runs, and shows what it is there to show."""

import json
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, Estimate, Result, assert_agrees, assert_ledger_closes

CONFIGS = sorted((ROOT / "configs").glob("*.ini"))


def check_tissue(result):
    names = [region["name"] for region in result.summary["regions"].values()]
    assert names == ["epidermis", "dermis", "fat", "blood", "tumour"]
    assert_agrees(result.quantity("fractions.specular"), (0.4 / 2.4) ** 2)
    assert (result.by_region("absorbed").value > 0).all()


def check_interstitial(result):
    muscle, margin, tumour, _ = result.by_region("mean_dose").value
    assert tumour > margin > muscle > 0
    shares, dose = result["/dose/volume_fraction"], result["/VTKHDF/CellData/dose"]
    inside, volumes = result.mesh.regions == 3, result.mesh.volumes
    expected = [
        volumes[inside & (dose >= level)].sum() / volumes[inside].sum() for level in result["/dose/levels"]
    ]
    assert shares[2] == pytest.approx(expected, abs=2e-3)


def check_three_diffusers(result):
    assert result.summary["power"] == pytest.approx(3 * 0.07)
    muscle, margin, tumour, _ = result.by_region("d90").value
    assert tumour > margin > muscle


def check_brain(result):
    """The Jacobian's sum over a region is minus the power times the mean path there."""
    power = result.quantity("detectors.channel.power").value
    paths = result.quantities("detectors.channel.mean_path.{}", range(1, 6)).value
    sums = np.bincount(result.mesh.regions, result.cells("jacobian_mua.channel").value)[1:]
    assert power > 0 and paths[3] > 0
    assert sums == pytest.approx(-power * paths, rel=1e-4, abs=1e-6 * power)


def check_fluorescence(result):
    """Looking along z, the camera has the tumour to the left of its centre."""
    image = result["/detectors/camera/radiance.emission"]
    assert image[18:30, 12:24].mean() > 2 * image[:, 36:].mean() > 0


def check_reflectance(result):
    rings = result.map("/detectors/rings/reflectance").value
    areas = np.pi * np.diff(result["/detectors/rings/ring_edges"] ** 2)
    assert (np.diff(rings[:8]) < 0).all()
    assert_agrees(Estimate(rings @ areas, 0), result.quantity("detectors.rings.power").value)


def check_crossed_polarisers(result):
    """The crossed polariser passes (I - Q) / 2, which is the lesser half."""
    power, q = result.quantities("detectors.open.{}", ["power", "stokes.q"]).value
    assert_agrees(result.quantity("detectors.crossed.power"), (power - q) / 2)
    assert q > power / 4


def check_skin(result):
    """At 550 nm, melanin absorbs more than blood, and blood more than fat."""
    epidermis, dermis, fat = (region["mua"] for region in result.summary["regions"].values())
    assert epidermis > dermis > fat > 0


def check_oct(result):
    """Each body is brighter than the slab beside it, at the optical depth of its upper half."""
    scan, edges = result["/detectors/eye/b_scan"], result["/detectors/eye/path_edges"]
    x, depth = result["/detectors/eye/scan_positions"][:, 0], (edges[1:] + edges[:-1]) / (4 * 1.35)
    for middle, top in (0, 0.15), (-0.42, 0.39), (0.42, 0.39):
        band = scan[(depth > top) & (depth < top + 0.08)]
        assert band[:, abs(x - middle) < 0.06].mean() > 2 * np.median(band[:, abs(x) > 0.6].mean(axis=0))


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
@pytest.mark.numeric
def test_it_runs(tetmc, device, config):
    photons = 400 if config.stem == "oct" else 2e4  # Each line of a scan gets as many.
    done = tetmc(config, "-n", photons * (1 if device == "cpu" else 100), "--device", device)
    result = Result(tetmc.folder / f"{config.stem}.hdf", done.stderr)
    assert_ledger_closes(result)
    globals()[f"check_{config.stem}"](result)


@pytest.mark.parametrize("shapes", sorted((ROOT / "meshes").glob("*.shapes.ini")), ids=lambda path: path.name)
@pytest.mark.numeric
def test_each_mesh_is_what_its_source_gives(tetmc, shapes):
    """By volumes, since another release of TetGen makes other tets."""
    tetmc("mesh", shapes, "-o", "again", "--no-config")
    shipped = shapes.with_name(shapes.name.replace(".shapes.ini", ".1"))
    again, stored = (
        {
            label: region["volume"]
            for label, region in json.loads(tetmc("check", stem, "--json").stdout)["mesh"]["regions"].items()
        }
        for stem in ("again", shipped)
    )
    assert again == pytest.approx(stored, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "curve", "status"),
    [
        ("interstitial", "dose", 0),
        ("reflectance", "reflectance", 0),
        ("reflectance", "time_of_flight", 0),
        ("reflectance", "dose", 2),
    ],
)
@pytest.mark.numeric
def test_the_curves_are_plotted(tetmc, name, curve, status):
    tetmc(ROOT / f"configs/{name}.ini", "-n", 2000, "--device", "cpu")
    command = [sys.executable, ROOT / "tools/plot_result.py", f"{name}.hdf", curve, "-o", "curve.svg"]
    assert subprocess.run(command, cwd=tetmc.folder, check=False).returncode == status
    assert [path.name for path in tetmc.folder.glob("*.svg")] == ["curve.svg"] * (status == 0)
