"""Readings that few photons feed, or that are far below the weight of one."""

import numpy as np
import pytest
from support import (
    Result,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    box,
    cube,
    mean_of,
    medium,
    merged,
    pencil,
)

from .bodies import LIGHT_SPEED, camera

TWO_SOURCES = {
    "run": {"separate_sources": True, "photons": 100_000},
    "region.1": medium(0.01, 1, 0, 1.4),
    "source.laser": pencil((1, 2, -1)),
    "source.weak": pencil((-4, -3, -1), power="1 uW"),
    "detector.near": {"position": (-1.5, -0.5, 0), "radius": 3, "save_photons": True},
}


def test_a_weak_source_that_is_tallied_apart_gets_its_own_photons(simulate):
    both = simulate(cube(), TWO_SOURCES)
    assert both.warnings == ""
    assert_ledger_closes(both)
    keys = ["fractions.absorbed", "regions.1.mean_fluence", "detectors.near.power"]
    for name, other in ("weak", "laser"), ("laser", "weak"):
        config = {key: section for key, section in TWO_SOURCES.items() if key != f"source.{other}"}
        alone = simulate(cube(), config, "--seed", 2)
        assert_agrees(both.quantities(f"sources.{name}.{{}}", keys), alone.quantities("{}", keys), sees=0.25)
        in_map = both.cells(f"fluence.{name}").value @ both.mesh.volumes / 1000
        assert in_map == pytest.approx(
            both.quantity(f"sources.{name}.regions.1.mean_fluence").value, rel=1e-5
        )
    saved = both.photons("near")["weight"].astype(float).sum() * both.summary["power"] / 100_000
    assert saved == pytest.approx(both.quantity("detectors.near.power").value, rel=1e-5)


def test_such_runs_resume_and_merge(simulate):
    whole, other = simulate(cube(), TWO_SOURCES), simulate(cube(), TWO_SOURCES, "--seed", 2)
    part = simulate(cube(), TWO_SOURCES, "-n", 9001)
    simulate.run(part.path.with_suffix(".ini"), "--device", simulate.device, "--resume")
    assert_same_bits(whole, Result(part.path))
    simulate.run("merge", whole.path, other.path, "-o", "both.hdf")
    key = "sources.weak.regions.1.mean_fluence"
    expected = mean_of([whole.quantity(key).value, other.quantity(key).value]).value
    assert Result(simulate.folder / "both.hdf").quantity(key).value == pytest.approx(expected, rel=1e-9)


def test_a_source_that_gets_too_few_is_named(simulate_cpu):
    warnings = simulate_cpu(cube(), merged(TWO_SOURCES, {"run": {"separate_sources": False}})).warnings
    assert "source `weak` can expect fewer than 100 photons" in warnings and "separate_sources" in warnings


def test_photons_that_slip_past_roulette_are_named(simulate_cpu):
    """Each tet takes many decades of their weight, and they play one round in each."""
    config = {
        "region.1": medium(2, 0),
        "source": {"type": "isotropic", "position": (0, 0, 0.5)},
        "detector.d": {"position": (0, 0, 10), "radius": 2},
    }
    assert "fainter than run.roulette" in simulate_cpu(cube(1), config, "-n", 1e5).warnings
    assert simulate_cpu(cube(1), config, "-n", 1e5, "--set", "run.roulette=0").warnings == ""


def test_what_no_photon_reached_is_not_exact(simulate):
    mesh = cube((1, 1, 2), lambda at: 1 + (at[:, 2] > 5))
    config = {
        "ambient": {"boundary_xmin": "mirror"},
        "region.1": medium(10, 100),
        "region.2": medium(0.1, 1),
        "source": pencil(),
    }
    result = simulate(mesh, config, "-n", 1000)
    for key in "regions.2.absorbed", "escaped_by_side.zmax", "regions.2.mean_fluence":
        assert result.quantity(key).value == 0 < result.quantity(key).error
    assert result.quantity("escaped_by_side.zmax").error == pytest.approx(1e-3)
    assert result.quantity("escaped_by_side.xmin").error == 0


def test_many_dark_detectors_give_one_warning(simulate_cpu):
    detectors = {f"detector.d{i}": {"position": (i / 10, 4, 10), "radius": 0.01} for i in range(40)}
    warnings = simulate_cpu(
        cube(), {"region.1": medium(1), "source": pencil(), **detectors}, "-n", 10
    ).warnings
    assert len(warnings.splitlines()) == 1 and "40 detectors" in warnings


def test_a_detector_that_is_dark_for_several_sources_counts_once(simulate_cpu):
    detectors = {f"detector.d{x}": {"position": (x, 0, 10), "radius": 0.5} for x in (-4, -2, 0, 2)}
    sources = {"source.a": pencil(), "source.b": pencil((4, 4, -1))}
    config = {"run": {"separate_sources": True}, "region.1": medium(), **sources, **detectors}
    assert "4 detectors" in simulate_cpu(cube(), config, "-n", 1000).warnings


def absorber(mua, layers=4):
    """Each quarter of the way through is a region."""
    mesh = box((-10, -10, 0), (10, 10, 10), (1, 1, layers), lambda at: 1 + at[:, 2] // 2.5)
    detector = {
        "position": (1, 2, 10),
        "radius": 1,
        "frequencies": "1 GHz",
        "jacobian": "mua",
        "time_stop": 0.1,
    }
    return mesh, {
        **{f"region.{label}": medium(mua) for label in range(1, 5)},
        "run": {"roulette": 0, "photons": 1000},
        "grid": {"spacing": (20, 20, 2.5)},
        "source": pencil((1, 2, -1)),
        "detector.d": detector,
        **camera((1, 2, 11), (0, 0, -1), 3),
    }


@pytest.mark.parametrize("mua", [3, 4, 6.5])
def test_every_reading_keeps_its_digits_however_faint(simulate, mua):
    result = simulate(*absorber(mua))
    power, by_region = np.exp(-10 * mua), -np.diff(np.exp(-2.5 * mua * np.arange(5))) / mua
    close = {"rel": 1e-4, "abs": 0}
    assert result.warnings == "" and result.summary["detectors"]["d"]["reliable"]
    assert result.quantity("detectors.d.mean_time").value == pytest.approx(11 / LIGHT_SPEED, **close)
    assert result.quantity("detectors.d.mean_path.3").value == pytest.approx(2.5, **close)
    assert result.quantity("detectors.d.frequencies.0.phase").value == pytest.approx(
        360 * 11 / LIGHT_SPEED, **close
    )
    powers = [
        *result.quantities(
            "{}", ["detectors.d.power", "detectors.d.frequencies.0.amplitude", "escaped_by_side.zmax"]
        ).value,
        result["/detectors/d/time_of_flight"].sum(),
        result["/detectors/camera/image"].sum(),
        result["/surface/CellData/exitance"] @ result.triangle_areas,
        -result.cells("jacobian_mua.d").value.sum() / 10,
    ]
    assert powers == pytest.approx([power] * 7, **close)
    assert result.paths.value == pytest.approx(by_region, **close)
    in_tets = np.bincount(result.mesh.regions, result.cells().value * result["/VTKHDF/CellData/volume"])[1:]
    assert in_tets == pytest.approx(by_region, **close)
    assert 1000 * result["/grid/PointData/fluence"].ravel() == pytest.approx(by_region, **close)


def test_faint_light_resumes_to_the_same_bits(simulate):
    whole, part = simulate(*absorber(4)), simulate(*absorber(4), "-n", 333)
    simulate.run(part.path.with_suffix(".ini"), "--device", simulate.device, "--resume")
    assert_same_bits(whole, Result(part.path))


def test_maps_too_large_for_faint_light_say_so(simulate_cpu):
    mesh, config = absorber(4)
    result = simulate_cpu(mesh, merged(config, {"time": {"gates": 3000}, "run": {"batches": 256}}))
    assert "too faint for maps" in result.warnings and "region 4" in result.warnings
    assert result.quantity("detectors.d.power").value == pytest.approx(np.exp(-40), rel=1e-4, abs=0)
