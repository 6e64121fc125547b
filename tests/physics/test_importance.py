"""Aimed runs: the same means as the plain walk, with honest errors, far sooner."""

import json

import numpy as np
import pytest
from support import (
    Result,
    Simulator,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    assert_standard_normal,
    box,
    cube,
    medium,
    merged,
    pencil,
)

from .bodies import camera, core_label, slab
from .slab_solver import Layer, solve


def aimed(at, **run):
    return {"run": {"importance": at, **run}}


def variance(result, key):
    """Relative, of one photon."""
    reading = result.quantity(key)
    return result.summary["photons"] * (reading.error / reading.value) ** 2


def dark_slab(layers):
    mesh, config = slab(layers, 3000)
    depth = sum(layer.thickness for layer in layers)
    return mesh, merged(config, {"detector.far": {"position": (0, 0, depth), "radius": 2000}})


SLABS = {
    "1e-15": [Layer(19, 0.7, 1, 0, 1.4)],
    "clear layer": [Layer(4, 0.5, 3, 0.5, 1.4), Layer(2, 0.01, 0, 0, 1.33), Layer(4, 0.6, 2, 0, 1.5)],
}


@pytest.mark.parametrize("name", SLABS)
@pytest.mark.numeric
def test_a_dark_slab_transmits_what_the_solver_says(simulate, name):
    mesh, config = dark_slab(SLABS[name])
    result = simulate(mesh, merged(config, aimed("detectors", photons=simulate.photons(4e4))))
    expected = solve(SLABS[name], order=24).t_total
    assert expected < (1e-11 if name == "1e-15" else 1e-5)
    assert_agrees(result.quantity("detectors.far.power"), expected, sees=0.25)
    assert_ledger_closes(result)
    assert result.summary["detectors"]["far"]["reliable"] and result.warnings == ""
    on_far_side = result.triangles[:, :, 2].min(axis=1) > 1
    exitance = result["/surface/CellData/exitance"][on_far_side] @ result.triangle_areas[on_far_side]
    assert exitance == pytest.approx(result.quantity("detectors.far.power").value, rel=1e-4, abs=0)


def instrumented(photons):
    """A detector that one photon in some thousands reaches, with every kind of tally."""
    notched = cube(4, lambda at: core_label(at) * ~((at[:, 0] > 2.5) & (np.abs(at[:, 2] - 5) < 2.5)))
    return notched, {
        "run": {"photons": photons, "batches": 256},
        "ambient": {"reentry": True},
        "time": {"stop": 0.3, "gates": 2},
        "grid": {"spacing": 5},
        "region.1": medium(0.1, 1.5, 0.6, 1.37),
        "region.2": medium(0.2, 2, 0.8, 1.5, g2=-0.3, g2_share=0.1),
        "source.beam": {"type": "gaussian", "waist": 1, "position": (-2, 0, -1), "direction": (0, 0, 1)},
        "detector.d": {
            "position": (2, 2, 10),
            "radius": 1,
            "frequencies": "2 GHz",
            "time_bins": 2,
            "save_photons": True,
            "jacobian": "mua mus",
        },
        **camera((0, 0, -1), (0, 0, 1), 10, 2),
    }


READINGS = [
    f"detectors.d.{key}"
    for key in (
        "power",
        "mean_time",
        "mean_path.1",
        "mean_path.2",
        "frequencies.0.amplitude",
        "frequencies.0.phase",
    )
]


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def plain(request, tmp_path_factory):
    """Made when first asked for, so that a test without its device is skipped first."""
    made = []

    def result():
        simulate = Simulator(tmp_path_factory.mktemp("plain"), request.param)
        made[:] = made or [simulate(*instrumented(simulate.photons(6e5)), "--seed", 9)]
        return made[0]

    result.device = request.param
    return result


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize("aim", ["detector.d", "detectors", "map"])
@pytest.mark.numeric
def test_every_mean_is_the_plain_walks(plain, tmp_path, aim):
    simulate = Simulator(tmp_path, plain.device)
    mesh, config = instrumented(simulate.photons(7e4, 300))
    result, reference = simulate(mesh, merged(config, aimed(aim))), plain()
    assert_ledger_closes(result)
    keys = [*READINGS, "detectors.camera.power", "fractions.absorbed", "regions.2.mean_fluence"]
    assert_agrees(result.quantities("{}", keys), reference.quantities("{}", keys))
    for path in "/detectors/d/time_of_flight", "/grid/PointData/fluence", "/detectors/camera/image":
        assert_agrees(result.map(path), reference.map(path))
    if aim != "map":
        assert variance(result, "detectors.d.power") < variance(reference, "detectors.d.power") / 10

    # Each saved copy is replayed along its own lineage.
    saved, scale = result.photons("d"), 1 / result.summary["photons"]
    assert np.all(np.diff(saved["number"].astype(np.int64)) >= 0)
    assert scale * saved["weight"].astype(float).sum() == pytest.approx(
        result.quantity(READINGS[0]).value, rel=1e-5
    )
    paths, scatters = (scale * saved["weight"].astype(float) @ saved[key] for key in ("path", "scatters"))
    for name, expected in ("mua", -paths), ("mus", scatters / (1.5, 2) - paths):
        sums = np.bincount(result.mesh.regions, result.cells(f"jacobian_{name}.d").value)[1:]
        assert sums == pytest.approx(expected, abs=1e-4 * paths.max())


@pytest.mark.numeric
def test_a_hidden_region_under_wide_and_several_sources(simulate):
    mesh = box((-9, -9, 0), (9, 9, 9), (9, 9, 9), lambda at: 1 + (np.abs(at - (6, 0, 7.5)).max(axis=1) < 0.6))
    config = {
        "run": {"photons": simulate.photons(5e4)},
        "region.1": medium(0.15, 1, 0, 1.4),
        "region.2": medium(0.3, 1, 0, 1.4, name="tumour"),
        "source.flood": {"type": "disk", "radius": 8, "position": (0, 0, -1), "direction": (0, 0, 1)},
        "source.side": pencil((-10, 0, 4), (1, 0, 0), power=5),
    }
    result = simulate(mesh, merged(config, aimed("region.tumour")))
    reference = simulate(mesh, config, "-n", simulate.photons(1e6), "--seed", 2)
    key = "regions.2.mean_fluence"
    assert_agrees(result.quantity(key), reference.quantity(key))
    assert variance(result, key) < variance(reference, key) / 20
    assert result.summary["importance"] == {
        "aimed_at": ["regions.2"],
        "not_aimed_at": ["maps", "fractions", "escaped_by_side", "regions.1"],
    }


@pytest.mark.numeric
def test_a_map_has_even_errors_over_twelve_decades(simulate):
    """Between mirrors a wide beam makes the body an endless slab, whose layers the solver knows."""
    layers = [Layer(2, 0.7, 1, 0, 1)] * 9
    mesh = box((-1, -1, 0), (1, 1, 18), (1, 1, 9), lambda at: 1 + at[:, 2] // 2)
    config = {
        "ambient": {f"boundary_{side}": "mirror" for side in ("xmin", "xmax", "ymin", "ymax")},
        "source": pencil((0.1, 0.2, -1)),
        **{f"region.{label}": medium(0.7, 1) for label in range(1, 10)},
    }
    result = simulate(mesh, merged(config, aimed("map", photons=simulate.photons(4e4))))
    expected = np.array(solve(layers, order=24).absorbed)
    assert expected[-1] < 1e-10 * expected[0]
    assert_agrees(result.by_region("absorbed"), expected, sees=0.25)
    assert result["/VTKHDF/CellData/fluence_rel_error"].max() < 0.1


def small_job(photons):
    config = {
        "region.1": medium(0.3, 1, 0, 1.4),
        "source": pencil(),
        "detector.d": {"position": (3, 0, 10), "radius": 1},
    }
    return cube(1), merged(config, aimed("detectors", photons=photons))


@pytest.mark.study
def test_the_spread_over_seeds_matches_the_errors(simulate):
    path = simulate.prepare(*small_job(simulate.photons(4000, 30)))
    table = simulate.run(
        path, "--device", simulate.device, "--sweep", "run.seed=1:100:100", "--no-output"
    ).stdout
    header, *rows = (line.split(",") for line in table.splitlines())
    for key in "detectors.d.power", "detectors.d.mean_time":
        values, errors = (
            np.array([row[header.index(name)] for row in rows], float) for name in (key, f"{key}.error")
        )
        assert_standard_normal((values - values.mean()) / np.sqrt(np.mean(errors**2)))


def test_the_bits_depend_on_neither_threads_nor_interruptions(simulate):
    """The run goes into its second stage, and is resumed from its first."""
    photons = 17_000_003 if simulate.device == "cuda" else 70_003
    mesh, config = small_job(photons)
    config = merged(config, {"detector.d": {"jacobian": "mua", "save_photons": simulate.device == "cpu"}})
    whole = simulate(mesh, config, "--threads", 1)
    part = simulate(mesh, config, "--threads", 5, "-n", 10_001)
    device = "cuda:0,0" if simulate.device == "cuda" else "cpu"
    simulate.run(part.path.with_suffix(".ini"), "--device", device, "--threads", 3, "--resume")
    assert_same_bits(whole, Result(part.path))
    seconds = whole.summary["seconds"]
    assert seconds["pilot"] > 0 and seconds.pop("total") == pytest.approx(sum(seconds.values()))


def test_runs_merge_and_reach_a_precision(simulate):
    mesh, config = small_job(1e9)
    target = {"run": {"precision": "5%", "precision_of": "detector.d"}}
    runs = [simulate(mesh, merged(config, target), "--seed", seed) for seed in (1, 2)]
    for run in runs:
        reading = run.summary["detectors"]["d"]
        assert run.summary["ended_by"] == "precision" and run.summary["photons"] < 1e6
        error = reading["power"]["error"] / reading["power"]["value"]
        assert error <= 0.05
        assert reading["effective_photons"] == pytest.approx(1 / (error**2 + 1 / run.summary["photons"]))
        assert reading["effective_photons"] < reading["count"]
    both = json.loads(simulate.run("merge", *(run.path for run in runs), "-o", "both.hdf", "--json").stdout)
    photons = [run.summary["photons"] for run in runs]
    powers = [run.quantity("detectors.d.power").value for run in runs]
    assert both["detectors"]["d"]["power"]["value"] == pytest.approx(
        np.average(powers, weights=photons), rel=1e-9
    )


def test_copies_of_a_few_photons_are_not_reliable(simulate):
    result = simulate(*small_job(600))
    reading = result.summary["detectors"]["d"]
    assert reading["count"] > 100 > reading["effective_photons"] and not reading["reliable"]


def test_where_aiming_gains_nothing_the_plain_walk_is_used(simulate):
    mesh, config = small_job(20_000)
    result = simulate(mesh, merged(config, aimed("region.1")))
    assert "plain walk" in result.warnings
    unaimed = simulate(mesh, merged(config, aimed("off")))
    assert result.summary["fractions"] == unaimed.summary["fractions"]
    assert "run.importance" in unaimed.warnings and "importance" not in unaimed.summary


SHARP_EDGES = {
    "time.stop": {"time": {"stop": 0.03}},
    "a beam": {"region.1": medium(1, 0, 0, 1.4), "source": pencil((0, 0, 1), (1, 0, 0))},
}


@pytest.mark.parametrize("aim", ["detectors", "map"])
@pytest.mark.parametrize("edge", SHARP_EDGES)
@pytest.mark.numeric
def test_light_that_ends_short_of_the_detector_does_not_multiply_without_end(simulate, edge, aim):
    mesh, config = small_job(1000)
    result = simulate(mesh, merged(config, SHARP_EDGES[edge], aimed(aim)))
    assert result.summary["detectors"]["d"]["count"] == 0 and "too few photons" in result.warnings
    assert_ledger_closes(result)


def test_a_time_limit_counts_the_pilots(simulate):
    mesh, config = dark_slab([Layer(70, 0.03, 10, 0.9, 1.4)])
    result = simulate(mesh, merged(config, aimed("detectors", photons=1e12, time_limit="1 ms")))
    assert result.summary["ended_by"] == "time_limit" and "before its pilots" in result.warnings
    assert_ledger_closes(result)


@pytest.mark.parametrize(
    ("aim", "named"),
    [("detector.e", "use one of: d"), ("region.7", "no region `7`"), ("all", "cannot aim at `all`")],
)
def test_an_aim_that_does_not_exist_is_refused(simulate_cpu, aim, named):
    mesh, config = small_job(10)
    assert named in simulate_cpu.refusal(mesh, merged(config, aimed(aim)))
