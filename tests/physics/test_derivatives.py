"""run.derivatives against adding-doubling, closed forms and differences of runs."""

import csv
import io

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, assert_same_bits, cube, medium, merged, pencil
from support.stats import assert_standard_normal

from . import beyond
from .bodies import LIGHT_SPEED, phantom, slab
from .slab_solver import Layer

ALL = {"run": {"derivatives": "mua mus g"}}

RINGS = {"type": "rings", "position": (0, 0, 0), "radius": 4, "rings": 3, "time_bins": 3, "time_stop": 0.06}
WATCHED = {"detector.top": {**RINGS, "frequencies": "1 3 GHz"}, "dose": {"exposure": "2 s"}}


def readings_of(node, name=""):
    """Every quantity under a node of the summary, by its dotted name."""
    if isinstance(node, dict) and "error" in node:
        return {name: Estimate(node["value"], node["error"])}
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return {
        k: v for key, child in children for k, v in readings_of(child, f"{name}.{key}".lstrip(".")).items()
    }


def vector_of(result: Result, names, by="") -> Estimate:
    """The named readings and the bins of the curves, or their derivatives by such as "mua.2"."""
    prefix = f"derivatives.{by}." if by else ""
    parts = [result.quantities(prefix + "{}", names)]
    parts += [
        result.map(f"/{prefix.replace('.', '/')}detectors/top/{curve}")
        for curve in ("time_of_flight", "reflectance")
    ]
    return Estimate(np.concatenate([p.value for p in parts]), np.concatenate([p.error for p in parts]))


@pytest.mark.numeric
@pytest.mark.parametrize("name", beyond.names_of("derivatives"))
def test_slabs_agree_with_adding_doubling(simulate, name):
    mesh, config = beyond.slab_of(name)
    result = simulate(mesh, merged(config, ALL), "-n", simulate.photons(1e6))
    labels = sorted(result.summary["regions"])
    for by in ("mua", "mus", "g"):
        for letter, side in (("r", "zmin"), ("t", "zmax")):
            measured = result.quantities(f"derivatives.{by}.{{}}.escaped_by_side.{side}", labels)
            beyond.assert_expected(name, f"d{letter}_d{by}", measured, sees=0.03 if by == "mua" else 0.5)


@pytest.mark.parametrize("mua", [0, 1e-3, 0.04, 0.3, 4])
def test_a_clear_slab_has_the_derivatives_of_beers_law(simulate, mua):
    mesh, config = slab([Layer(1, 0.2, 0, 0, 1), Layer(2, mua, 0, 0, 1)], 5)
    result = simulate(mesh, merged(config, ALL, {"run": {"roulette": 0}}), "-n", 1000)
    arriving, depths = np.exp(-0.2), (np.arange(20000) + 0.5) / 1e4
    weights = arriving * np.exp(-mua * depths) / 1e4
    volume = result.summary["regions"]["2"]["volume"]
    for name, expected in {
        "1.escaped_by_side.zmax": -arriving * np.exp(-2 * mua),
        "2.escaped_by_side.zmax": -2 * arriving * np.exp(-2 * mua),
        "2.regions.2.absorbed": 2 * arriving * np.exp(-2 * mua),
        "1.regions.2.mean_fluence": -weights.sum() / volume,
        "2.regions.2.mean_fluence": -(weights * depths).sum() / volume,
        "2.regions.1.absorbed": 0,
    }.items():
        # The absorption's derivative is a difference of two numbers of about 1 / mua.
        assert_agrees(result.quantity(f"derivatives.mua.{name}"), expected, slack=2e-7)
    assert result.summary["derivatives"]["mus"]["2"]["fractions"]["absorbed"] == {
        "value": None,
        "error": None,
    }


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("by", "step", "more"),
    [
        ("mua.1", 0.004, {}),
        ("mua.2", 0.01, {}),
        ("mus.1", 0.1, {}),
        ("g.1", 0.03, {}),
        ("g.1", 0.04, {"region.1": {"g2": -0.3, "g2_share": 0.3}}),
    ],
)
def test_every_reading_changes_as_its_derivative_says(simulate, by, step, more):
    mesh, config = phantom(simulate.photons(3e5, gpu_factor=1))
    config = merged(config, WATCHED, more)
    key, label = by.split(".")
    result = simulate(mesh, merged(config, ALL))
    names = [
        name for name in readings_of(result.summary["derivatives"][key][label]) if "roulette" not in name
    ]
    assert len(names) == 26
    given = config[f"region.{label}"][key]
    above, below = (
        vector_of(
            simulate(
                mesh, merged(config, {f"region.{label}": {key: given + sign * step}}), "--seed", 5 + sign
            ),
            names,
        )
        for sign in (1, -1)
    )
    slopes = (above - below) / (2 * step)
    derivatives = vector_of(result, names, by)
    # A central difference is off by about (step / value)^2 of itself.
    assert_agrees(derivatives, slopes, slack=0.01 * np.abs(slopes.value))
    assert np.sum(np.abs(slopes.value) > 8 * np.hypot(slopes.error, derivatives.error)) >= 5


def test_the_readings_stay_as_they_are_and_the_ledger_stays_closed(simulate):
    mesh, config = phantom(5000)
    plain, derived = simulate(mesh, merged(config, WATCHED)), simulate(mesh, merged(config, WATCHED, ALL))
    found = derived.summary.pop("derivatives")
    derived.arrays = {
        path: data for path, data in derived.arrays.items() if not path.startswith("/derivatives")
    }
    assert_same_bits(plain, derived)
    for label in "12":
        assert set(readings_of(found["g"][label])) == {
            name for name in readings_of(plain.summary) if "d90" not in name
        }
        assert abs(sum(part["value"] for part in found["mua"][label]["fractions"].values())) < 1e-5


def test_the_mean_path_is_the_derivative_of_the_power_by_mua(simulate):
    mesh, config = phantom(5000)
    result = simulate(mesh, merged(config, WATCHED, {"run": {"derivatives": "mua"}}))
    assert list(result.summary["derivatives"]) == ["mua"]
    for label in "12":
        path = result.quantity(f"detectors.top.mean_path.{label}").value
        slope = result.quantity(f"derivatives.mua.{label}.detectors.top.power").value
        assert slope == pytest.approx(-path * result.quantity("detectors.top.power").value, rel=1e-5)
    assert result.attributes["/derivatives/mua/1/detectors/top/time_of_flight"]["units"] == b"W mm"


@pytest.mark.numeric
def test_the_errors_match_the_spread_over_seeds(simulate):
    mesh, config = phantom(10_000)
    job = simulate.prepare(mesh, merged(config, WATCHED, ALL))
    table = simulate.run(job, "--device", simulate.device, "--sweep", "run.seed=1:100:100").stdout
    rows = list(csv.DictReader(io.StringIO(table)))
    for name in (
        "mua.2.regions.1.absorbed",
        "mus.1.escaped_by_side.zmin",
        "mus.1.detectors.top.mean_time",
        "g.2.detectors.top.frequencies.1.phase",
        "g.1.detectors.top.frequencies.0.amplitude",
    ):
        values, errors = (
            np.array([float(row[f"derivatives.{name}{end}"]) for row in rows]) for end in ("", ".error")
        )
        assert_standard_normal((values - values.mean()) / errors)


@pytest.mark.numeric
def test_an_aimed_run_gives_the_same_derivatives(simulate):
    mesh = cube(4, lambda centres: 1 + (centres[:, 2] > 5))
    config = {
        "region.1": medium(0.1, 3, 0.5, 1.4),
        "region.2": medium(0.15, 2, 0, 1.3),
        "source": pencil(),
        "detector.far": {"position": (0, 0, 10), "radius": 3},
    }
    plain = simulate(mesh, merged(config, ALL), "-n", simulate.photons(1e6, gpu_factor=20))
    aimed = simulate(
        mesh,
        merged(config, ALL, {"run": {"importance": "detectors", "seed": 2}}),
        "-n",
        simulate.photons(1e5, gpu_factor=20),
    )
    assert "plain walk" not in aimed.warnings
    names = [
        f"{by}.{label}.detectors.far.{what}"
        for by in ("mua", "mus", "g")
        for label in "12"
        for what in ("power", "mean_time")
    ]
    assert_agrees(aimed.quantities("derivatives.{}", names), plain.quantities("derivatives.{}", names))
    slopes = aimed.quantities("derivatives.{}", names[::2])
    assert np.all(slopes.error < 0.2 * np.abs(slopes.value))


def test_sources_apart_have_their_own(simulate):
    mesh, config = slab([Layer(2, 0.3, 0, 0, 1)], 5)
    slanted = {"source.slanted": pencil((0, 0, 0), (3, 0, 4), power=1e-3), "run": {"separate_sources": True}}
    result = simulate(
        mesh, merged(config, ALL, slanted, {"detector.top": {"position": (0, 0, 2), "radius": 3}}), "-n", 2000
    )
    for source, path in (("source", 2), ("slanted", 2.5)):
        slope = result.quantity(f"derivatives.mua.1.sources.{source}.escaped_by_side.zmax")
        assert_agrees(slope, -path * np.exp(-0.3 * path))
        curve = result[f"/derivatives/mua/1/detectors/top/time_of_flight.{source}"]
        assert np.flatnonzero(curve) == int(path / LIGHT_SPEED / 0.05)
        assert curve.sum() == pytest.approx(
            -path * result[f"/detectors/top/time_of_flight.{source}"].sum(), rel=1e-5
        )


def test_what_a_run_cannot_tell_is_null_and_what_no_light_reached_is_not_exact(simulate, tmp_path):
    (tmp_path / "even.txt").write_text("0 1\n90 1\n180 1\n")
    mesh, config = slab([Layer(1, 0.1, 1e-7, 0, 1), Layer(30, 5, 5, 0, 1), Layer(1, 0.1, 1, 0, 1)], 5)
    config = merged(config, ALL, {"region.2": {"g": None, "phase_function": "even.txt"}})
    found = simulate(mesh, config, "-n", 2000).summary["derivatives"]
    assert found["mus"]["1"]["escaped_by_side"]["zmin"]["value"] is None
    assert found["g"]["2"]["escaped_by_side"]["zmin"]["value"] is None
    assert found["mus"]["2"]["escaped_by_side"]["zmin"]["value"] > 0
    for by in ("mua", "mus", "g"):
        unfed = found[by]["3"]["escaped_by_side"]["zmax"]
        assert unfed["value"] == 0 and unfed["error"] > 0


def test_a_film_in_which_no_photon_happens_to_scatter_has_an_honest_error(simulate):
    mesh, config = slab([Layer(1e-3, 0, 0.05, 0, 1)], 100)
    result = simulate(mesh, merged(config, ALL), "-n", 4000)
    # Half of what scatters out of the beam goes on through the film.
    assert_agrees(result.quantity("derivatives.mus.1.escaped_by_side.zmax"), -0.5e-3)


def test_people_get_a_table_of_the_main_ones(simulate_cpu):
    mesh, config = slab([Layer(2, 0.5, 0, 0, 1)], 5)
    more = {"detector.back": {"position": (0, 0, 2), "radius": 1}, "time": {"frequencies": "10 GHz"}}
    lines = simulate_cpu.run(
        simulate_cpu.prepare(mesh, merged(config, ALL, more)), "-n", 500
    ).stdout.splitlines()
    for title, expected in (("fractions.absorbed", 2 / np.e), ("detectors.back.power", -2 / np.e)):
        row = lines[lines.index(f"Derivatives of {title}") + 2].split()
        assert float(row[1]) == pytest.approx(expected, rel=1e-5) and "-" in row
    assert any(line.startswith("Fluence at 10000 MHz") for line in lines)


def test_a_resumed_run_repeats_them_and_a_merge_pools_them(simulate):
    mesh, config = phantom(4000)
    config = merged(config, WATCHED, ALL)
    whole, other = simulate(mesh, config), simulate(mesh, config, "--seed", 2)
    half = simulate(mesh, config, "-n", 1500)
    simulate.run(half.path.with_suffix(".ini"), "--device", simulate.device, "--resume")
    assert_same_bits(whole, Result(half.path))
    simulate.run("merge", whole.path, other.path, "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    names = ["fractions.absorbed", "detectors.top.power"]
    mean = (vector_of(whole, names, "g.2") + vector_of(other, names, "g.2")) / 2
    assert vector_of(both, names, "g.2").value == pytest.approx(mean.value, rel=1e-9)


def test_too_many_regions_are_refused(simulate_cpu):
    mesh, config = slab([Layer(1, 0.1, 1, 0, 1)] * 129, 5)
    assert "up to 128 regions" in simulate_cpu.refusal(mesh, merged(config, ALL))
