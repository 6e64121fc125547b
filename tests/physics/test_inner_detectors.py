"""Detectors inside the body, mostly in an endless medium that glows evenly, whose light is known."""

import csv
import json

import numpy as np
import pytest
from scipy import integrate
from support import (
    Estimate,
    Result,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    block,
    box,
    medium,
    merged,
    pencil,
    rectilinear,
)
from support.stats import assert_standard_normal

from .bodies import LIGHT_SPEED, cubic_shells, unit
from .test_outer_walls import fresnel

MUA, N = 0.2, 1.4
FLUENCE = 1 / (MUA * 64)  # Of 1 W in a cell of 4 mm.
DETECTORS = {
    "detector.ball": {"type": "isotropic", "position": (0.3, -0.2, 0.5), "radius": 0.8},
    "detector.bare": {"type": "fiber", "position": (0, 0.1, -0.4), "direction": (1, 2, 3), "radius": 1},
    "detector.narrow": {
        "type": "fiber",
        "position": (0, 0, 0),
        "direction": (0, 0, -1),
        "radius": 1.5,
        "na": 0.7,
    },
    "detector.layer": {
        "position": (0, 0, 0.3),
        "snap": True,
        "radius": 1.2,
        "inner_radius": 0.4,
        "region": 2,
    },
}
NAMES = [name.removeprefix("detector.") for name in DETECTORS]
AREAS = np.pi * np.array([0.8**2, 1 / 4, (1.5 * 0.7 / N) ** 2 / 4, (1.2**2 - 0.4**2) / 4])


def endless(photons, **each):
    """Region 2 is the half above z = 0, and scatters otherwise."""
    mesh = box(-2, 2, 2, lambda at: 1 + (at[:, 2] > 0))
    return mesh, {
        "run": {"photons": photons},
        "ambient": {"boundary": "periodic"},
        "region.1": medium(MUA, 1, 0.5, N),
        "region.2": medium(MUA, 0.3, 0, N),
        "source.lower": {"type": "volume", "region": 1, "power": 0.5},
        "source.upper": {"type": "volume", "region": 2, "power": 0.5},
        **{name: {**keys, **each} for name, keys in DETECTORS.items()},
    }


def read(result, what="power"):
    return result.quantities(f"detectors.{{}}.{what}", NAMES)


@pytest.mark.numeric
def test_every_reading_in_even_light(simulate):
    mesh, config = endless(simulate.photons(2e4), frequencies="3 GHz", time_stop=0.05, time_bins=4)
    result = simulate(mesh, merged(config, {"run": {"derivatives": "mua mus"}, "grid": {"spacing": 1}}))
    assert_ledger_closes(result)
    lifetime, power = N / LIGHT_SPEED / MUA, FLUENCE * AREAS
    assert_agrees(read(result), power, sees=0.15)
    assert_agrees(result.quantity("detectors.ball.mean_fluence"), FLUENCE)
    assert_agrees(read(result, "mean_time"), lifetime)
    assert_agrees(read(result, "frequencies.0.phase"), np.degrees(np.arctan(6 * np.pi * lifetime)))
    curve = -np.diff(np.exp(-np.linspace(0, 0.05, 5) / lifetime))
    assert_agrees(result.map("/detectors/ball/time_of_flight"), power[0] * curve)
    assert_agrees(result.quantities("derivatives.mus.1.detectors.{}.power", NAMES), 0)
    for name, own in zip(NAMES, power, strict=True):
        parts = result.quantities(f"derivatives.mua.{{}}.detectors.{name}.power", [1, 2])
        assert_agrees(Estimate(parts.value.sum(), parts.error.sum()), -own / MUA)
    grid = result.map("/grid/PointData/fluence")
    assert_agrees(Estimate(grid.value, np.sqrt(np.mean(grid.error**2))), FLUENCE)


@pytest.mark.study
def test_errors_are_honest_though_a_photon_is_read_many_times(simulate):
    mesh, config = endless(simulate.photons(500, 20))
    table = simulate.run(
        simulate.prepare(mesh, config), "--device", simulate.device, "--sweep", "run.seed=1:200:200"
    )
    rows = list(csv.DictReader(table.stdout.splitlines()))
    for name, exact in zip(NAMES, FLUENCE * AREAS, strict=True):
        values, errors = (
            np.array([float(row[f"detectors.{name}.power{end}"]) for row in rows]) for end in ("", ".error")
        )
        assert_standard_normal((values - exact) / np.sqrt(np.mean(errors**2)))


@pytest.mark.parametrize("importance", ["off", pytest.param("detectors", marks=pytest.mark.numeric)])
def test_jacobians_and_saved_photons_hold_what_was_read(simulate, importance):
    mesh, config = endless(simulate.photons(1000, 20), jacobian="mua", save_photons=True)
    result = simulate(mesh, merged(config, {"run": {"importance": importance}}))
    assert_ledger_closes(result)
    assert_agrees(read(result), FLUENCE * AREAS)
    for name, power in zip(NAMES, read(result).value, strict=True):
        paths = result.quantities(f"detectors.{name}.mean_path.{{}}", [1, 2]).value
        by_region = np.bincount(mesh.regions, result[f"/VTKHDF/CellData/jacobian_mua.{name}"])[1:]
        assert by_region == pytest.approx(-power * paths, rel=1e-4)
        assert result.photons(name)["weight"].sum() / result.summary["photons"] == pytest.approx(
            power, rel=1e-4
        )


@pytest.mark.numeric
def test_in_a_medium_that_varies_by_tet(simulate):
    mesh, config = endless(simulate.photons(1e4))
    np.savetxt(simulate.folder / "mus.txt", np.random.default_rng(1).uniform(0, 3, len(mesh.tets)))
    result = simulate(mesh, merged(config, {"per_tet": {"mus": "mus.txt"}}))
    assert_agrees(read(result), FLUENCE * AREAS, sees=0.2)


@pytest.mark.study
def test_in_the_fine_walk(simulate):
    """A thin film that only scatters leaves the light as it is."""
    planes = (-2, 0, 1.5, 1.5005, 2)
    mesh = rectilinear(
        (-2, 2), (-2, 2), planes, lambda at: np.array([0, 1, 2, 3, 2])[np.searchsorted(planes, at[:, 2])]
    )
    result = simulate(mesh, merged(endless(simulate.photons(1e4))[1], {"region.3": medium(0, 3000, 0, N)}))
    assert_ledger_closes(result)
    assert_agrees(read(result), FLUENCE * AREAS / (1 - 0.0005 / 4), sees=0.2)


@pytest.mark.study
def test_emitted_light_is_read_apart(simulate):
    mesh, config = endless(simulate.photons(1e4))
    dye = {"dye_mua": MUA / 2, "quantum_yield": 0.5, "emission_mua": 2 * MUA, "emission_mus": 0.5}
    colours = {
        "run": {"wavelength": 600},
        "fluorescence": {"wavelength": 800},
        "region.1": dye,
        "region.2": dye,
    }
    result = simulate(mesh, merged(config, colours))
    assert_agrees(read(result), FLUENCE * AREAS, sees=0.2)
    assert_agrees(
        result.quantities("emission.detectors.{}.power", NAMES), FLUENCE * AREAS * 0.25 * 0.75 / 2, sees=0.25
    )


@pytest.mark.numeric
def test_indices_of_the_regions_and_of_the_fiber(simulate):
    """In equilibrium radiance goes with n². `narrow` lies on the border and looks into region 1."""
    mesh, config = endless(simulate.photons(2e4))
    powers = {"source.lower": {"power": 0.5}, "source.upper": {"power": 0.5 / N**2}}
    result = simulate(mesh, merged(config, powers, {"region.2": {"n": 1}, "detector.narrow": {"n": 3.5}}))

    def admitted(near, far, sine=1.0):
        return (
            integrate.quad(lambda square: 1 - fresnel(np.sqrt(1 - square), near, far), 0, sine**2)[0]
            / sine**2
        )

    expected = FLUENCE * AREAS[2:] * [admitted(N, 3.5, 0.5), admitted(1, N) / N**2]
    assert_agrees(read(result)[2:], expected, sees=0.15)


@pytest.mark.parametrize("distance", [0, 3])
def test_probe_near_a_point_in_an_absorber(simulate, distance):
    probe = {"type": "isotropic", "position": distance * unit((1, 2, 3)), "radius": 1}
    config = {
        "region.1": medium(0.3),
        "source": {"type": "isotropic", "position": (0, 0, 0)},
        "detector.ball": probe,
    }
    result = simulate(box(-5, 5, 3), config, "-n", simulate.photons(4e4))

    def share_of_sphere(r):
        return (1 - (r - distance) ** 2) / (4 * r * distance) if distance else 1

    track = integrate.quad(
        lambda r: np.exp(-0.3 * r) * share_of_sphere(r), max(distance - 1, 0), distance + 1
    )[0]
    assert_agrees(result.quantity("detectors.ball.mean_fluence"), track / (4 / 3 * np.pi), sees=0.15)


def test_rings_at_a_depth_take_a_beam_once_and_from_the_front(simulate):
    face = {"type": "fiber", "position": (0, 0, 5), "radius": 4, "rings": 4}
    config = {
        "region.1": medium(0.1),
        "source": pencil((0, 0, 0), (1, 0, 2)),
        "detector.front": {**face, "direction": (0, 0, -1)},
        "detector.plane": {**face, "direction": (0, 0, -1), "radius": 1e9},
        "detector.twin": {**face, "direction": (0, 0, -1), "na": 0.45},
        "detector.narrow": {**face, "direction": (0, 0, -1), "na": 0.44},
        "detector.back": {**face, "direction": (0, 0, 1)},
    }
    result = simulate(box((-9, -9, 0), (9, 9, 10), 2), config, "-n", 256)
    through = np.exp(-0.1 * np.hypot(2.5, 5))
    powers = result.quantities("detectors.{}.power", ["front", "plane", "twin", "narrow", "back"]).value
    assert powers == pytest.approx([through, through, through, 0, 0], rel=1e-5)
    assert result["/detectors/front/reflectance"] == pytest.approx([0, 0, through / (5 * np.pi), 0], rel=1e-5)


@pytest.mark.study
def test_importance_reaches_a_deep_probe(simulate):
    """Far from a point in an isotropic scatterer, only the discrete mode of Case and Zweifel is left."""
    mua, mus, distance = 0.2, 0.8, 14
    decay = 0.7104118  # In 1/mm: the root of artanh(k) / k = 1 / albedo.
    strength = 2 * decay**2 * (1 - decay**2) / (mus * (decay**2 - mua))
    config = {
        "run": {"importance": "detector.ball", "precision": "3%", "precision_of": "detector.ball"},
        "region.1": medium(mua, mus),
        "source": {"type": "isotropic", "position": (-7, 0, 0)},
        "detector.ball": {"type": "isotropic", "position": (7, 0, 0), "radius": 1},
    }
    result = simulate(cubic_shells([0, 20]), config)
    over_ball = 3 * (decay * np.cosh(decay) - np.sinh(decay)) / decay**3
    expected = strength * np.exp(-decay * distance) / (4 * np.pi * distance) * over_ball
    assert result.summary["ended_by"] == "precision"
    assert_agrees(result.quantity("detectors.ball.mean_fluence"), expected, slack=0.002 * expected, sees=0.15)


@pytest.mark.numeric
def test_sweeps_resuming_and_threads(simulate_cpu):
    mesh, config = endless(3000)
    whole = simulate_cpu(mesh, config, "--threads", 1)
    job = simulate_cpu.prepare(mesh, config)
    simulate_cpu.run(job, "--device", "cpu", "-n", 1000)
    simulate_cpu.run(job, "--device", "cpu", "--resume")
    assert_same_bits(Result(job.with_suffix(".hdf")), whole)
    table = simulate_cpu.run(job, "--device", "cpu", "--sweep", "region.*.mua=0.2,0.6").stdout
    for row, mua in zip(csv.DictReader(table.splitlines()), (0.2, 0.6), strict=True):
        reading = Estimate(*(float(row[f"detectors.ball.mean_fluence{end}"]) for end in ("", ".error")))
        assert_agrees(reading, FLUENCE * MUA / mua)
    report = json.loads(simulate_cpu.run("check", job, "--json").stdout)["detectors"]
    assert [report[name]["region"] for name in NAMES] == [2, 1, 1, 2]
    assert report["layer"]["moved"] == pytest.approx(0.3) and report["layer"]["direction"] == [0, 0, -1]


def test_a_detector_on_an_inner_surface_is_not_taken_for_a_buried_one(simulate_cpu):
    mesh = box((-5, -5, 0), (5, 5, 10), (8, 8, 2), lambda at: 1 + (at[:, 2] > 5))
    layer = {"position": (0, 0, 5), "radius": 9, "region": 2}
    job = simulate_cpu.prepare(mesh, merged(block()[1], {"region.2": medium(), "detector.layer": layer}))
    assert simulate_cpu.run("check", job).stderr == ""


@pytest.mark.parametrize(
    ("detector", "message"),
    [
        ({"type": "isotropic", "position": (0, 0, -2)}, "lies outside the mesh, 2 mm"),
        ({"type": "isotropic", "na": 0.2}, "does not apply to type `isotropic`"),
        ({"type": "fiber", "position": (0, 0, 0), "direction": (0, 0, -1)}, "looks at a place outside"),
        ({"type": "fiber", "direction": (0, 0, 1), "snap": True}, "out of the tissue"),
        ({"type": "isotropic", "position": (0, 0, 3), "radius": 1e-9}, "too small for single precision"),
        ({"region": 1}, "borders on no other region"),
        ({"region": 7}, "no region `7`"),
    ],
)
def test_refusals(simulate_cpu, detector, message):
    mesh, config = block()
    config = merged(config, {"detector.a": {"position": (0, 0, 5), "radius": 1, **detector}})
    assert message in simulate_cpu.refusal(mesh, config)
