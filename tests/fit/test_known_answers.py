"""Fits find the values behind their data, within the errors that they state."""

import functools
import operator

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, assert_standard_normal

from . import problems
from .problems import PULSE_TRUTH, Slab, estimates, fit, read_table, varying, write_table

pytestmark = pytest.mark.numeric

THIN = Slab(mua=0.2, mus=2, g=0.5)
MUA_AND_MUS = varying("region.sample.mua=1e-3:10", "region.sample.mus=0.1:100")


def fit_slab(tetmc, start, data, *arguments, photons=1e5):
    write_table(tetmc.folder / "slab.csv", data)
    return fit(tetmc, start.write_job(tetmc.folder), "--data", "slab.csv", "-n", photons, *arguments)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_slab_between_glass_from_a_far_start(tetmc, device, seed):
    truth, report = problems.fit_random_slab(tetmc, seed, "-n", 2e5, "--device", device)
    assert_agrees(estimates(report), truth, sees=0.03)
    assert report["runs"] <= 10 and not report["warnings"]


@pytest.mark.study
def test_the_stated_errors_match_the_spread(tetmc):
    """The data are about as noisy as the photons, which reflectance and transmittance share."""
    rng, exact, scores = np.random.default_rng(1), THIN.measure(), []
    for seed in range(100):
        data = {}
        for name, value in exact.items():
            data |= {name: value + 0.003 * rng.standard_normal(), f"{name}.error": 0.003}
        found = estimates(
            fit_slab(tetmc, THIN, data, *MUA_AND_MUS, "--seed", seed, "--threads", 1, photons=1e4)
        )
        scores.append((found.value - [THIN.mua, THIN.mus]) / found.error)
    for each in np.transpose(scores):
        assert_standard_normal(each)


def test_the_skin_example(tetmc, device):
    data = problems.SKIN.with_suffix(".csv")
    report = problems.fit_skin(tetmc, data, "-n", 8000 if device == "cpu" else 1e6, "--device", device)
    assert_agrees(estimates(report), problems.SKIN_TRUTH, sees=0.25)
    assert report["degrees_of_freedom"] == 32 and not report["warnings"]
    row = report["residuals"][10]
    tetmc("skin.fit.ini", "-n", 2e4, "--set", f"run.wavelength={row['run.wavelength']}", "--device", device)
    again = Result(tetmc.folder / "skin.fit.hdf").quantity("escaped_by_side.zmin")
    assert_agrees(again, Estimate(row["fitted"], row["fitted_error"]))


@pytest.fixture(scope="module")
def pulse(tmp_path_factory):
    return problems.true_pulse(problems.Program(tmp_path_factory.mktemp("pulse")), 1.5e6)


def test_counts_in_time_behind_an_instrument(tetmc, device, pulse):
    report = problems.fit_counted_pulse(tetmc, pulse, 1, "-n", 1e5, "--device", device)
    assert_agrees(estimates(report), PULSE_TRUTH, sees=0.25)
    peak = max(each["measured"] for each in report["residuals"])
    assert report["scatter"] == pytest.approx(peak**-0.5, rel=0.5)


def test_a_tail_that_few_photons_reach_does_not_pull_the_fit(tetmc, pulse):
    curve = pulse["/detectors/back/time_of_flight"]
    write_table(tetmc.folder / "tail.csv", {"detectors.back.time_of_flight": curve})
    job = problems.write_pulse_job(tetmc.folder, *PULSE_TRUTH)
    options = (
        "--set",
        "detector.back.time_bins=120",
        "--free-scale",
        "--error",
        "1%",
        "-n",
        1e4,
        "--threads",
        1,
    )
    reports = [
        fit(tetmc, job, "--data", "tail.csv", "--vary", "region.1.mua=0:1", *options, "--seed", seed)
        for seed in range(8)
    ]
    assert_agrees(functools.reduce(operator.add, map(estimates, reports)) / 8, PULSE_TRUTH[0], sees=0.06)
    assert "too few photons fed" in reports[0]["warnings"][0]


def test_a_response_on_the_grid_of_the_bins_gives_the_discrete_convolution(tetmc):
    """With mua fixed by its bounds, the fitted values are those of the same photons with and without it."""
    job = problems.write_pulse_job(tetmc.folder, *PULSE_TRUTH)
    response = np.array([1, 5, 3, 1]) / 10
    write_table(tetmc.folder / "response.csv", {"time (ps)": 20 * np.arange(4), "level": 7 * response})
    write_table(
        tetmc.folder / "flat.csv", {"detectors.back.time_of_flight": np.ones(60), "error": np.full(60, 1e9)}
    )
    options = ("--data", "flat.csv", "--vary", "region.1.mua=0.02:0.020001", "-n", 2e4, "--max-iterations", 1)
    sharp, blurred = (
        np.array(
            [each["fitted"] for each in fit(tetmc, job, *options, *more, status=None)["residuals"]],
            dtype=float,
        )
        for more in ((), ("--response", "response.csv"))
    )
    expected = np.convolve(sharp, response)[:60]
    known = np.isfinite(expected)
    assert known.sum() >= 5 and blurred[known] == pytest.approx(expected[known], rel=1e-4)


def fit_rings(tetmc, pulse, factor, start, *arguments):
    """The data lie between the centres of the job's rings."""
    rings, edges = pulse.map("/detectors/front/reflectance") * factor, pulse["/detectors/front/ring_edges"]
    data = {
        "radius (cm)": (edges[1:] + edges[:-1]) / 20,
        "detectors.front.reflectance": rings.value,
        "error": rings.error,
    }
    write_table(tetmc.folder / "rings.csv", {name: column[4:] for name, column in data.items()})
    return fit(
        tetmc, problems.write_pulse_job(tetmc.folder, *start), "--data", "rings.csv", "-n", 1e5, *arguments
    )


def test_reflectance_against_distance(tetmc, pulse):
    assert_agrees(
        estimates(fit_rings(tetmc, pulse, 1, (0.1, 3), *problems.PULSE_BOUNDS)), PULSE_TRUTH, sees=0.3
    )


def test_reflectance_in_arbitrary_units(tetmc, pulse):
    report = fit_rings(tetmc, pulse, 37, (0.1, 1), "--free-scale", "--vary", "region.1.mua=0:1")
    assert_agrees(estimates(report), PULSE_TRUTH[0], sees=0.2)
    assert_agrees(Estimate(report["scales"][0]["value"], report["scales"][0]["error"]), 37, sees=0.1)


def test_flow_from_a_correlation_curve(tetmc):
    job = problems.write_pulse_job(tetmc.folder, *PULSE_TRUTH)
    lags = ("--set", "detector.back.lags=0.1:1000 us:24:log", "--set", "run.wavelength=785", "-n", 4e4)
    tetmc(job, *lags, "--set", "region.1.brownian=2e-6", "--seed", 1000, "-n", 2e5)
    truth = Result(tetmc.folder / "pulse.hdf")
    noisy = truth["/detectors/back/g1"] + 0.01 * np.random.default_rng(1).standard_normal(24)
    write_table(
        tetmc.folder / "flow.csv", {"lag (s)": truth["/detectors/back/lags"], "detectors.back.g1": noisy}
    )
    report = fit(tetmc, job, *lags, "--data", "flow.csv", "--vary", "region.1.brownian=1e-7:1e-3")
    assert_agrees(estimates(report), 2e-6, sees=0.15)


@pytest.mark.parametrize("importance", ["off", "detector.back"])
def test_amplitude_and_phase(tetmc, pulse, importance):
    """The phase is given a turn lower, and the amplitude in another unit."""
    name = "detectors.back.frequencies.0"
    amplitude, phase = (
        pulse.summary["detectors"]["back"]["frequencies"][0][key] for key in ("amplitude", "phase")
    )
    data = {
        f"{name}.amplitude (mW)": 1e3 * amplitude["value"],
        f"{name}.amplitude.error": 1e3 * amplitude["error"],
    }
    data |= {f"{name}.phase": phase["value"] - 360, f"{name}.phase.error": phase["error"]}
    write_table(tetmc.folder / "wave.csv", data)
    job = problems.write_pulse_job(tetmc.folder, 0.03, 0.7)
    more = ("-n", 4e4, "--set", f"run.importance={importance}")
    assert_agrees(
        estimates(fit(tetmc, job, "--data", "wave.csv", *problems.PULSE_BOUNDS, *more)), PULSE_TRUTH, sees=0.2
    )


def test_a_key_without_derivatives_is_differenced(tetmc):
    truth, start = Slab(mua=0.2, mus=2, g=0.5, n=1.8), Slab(mua=0.1, mus=2, g=0.5, n=1.5)
    report = fit_slab(tetmc, start, truth.measure(), *varying("region.2.mua=0:1", "region.2.n=1.5:2.5"))
    assert_agrees(estimates(report), [truth.mua, truth.n], sees=0.2)
    assert report["runs"] > 2 * report["iterations"]


def test_a_start_that_lets_no_light_through(tetmc):
    report = fit_slab(tetmc, Slab(mua=10, mus=100, g=0.5), THIN.measure(), *MUA_AND_MUS, photons=3e4)
    assert_agrees(estimates(report), [THIN.mua, THIN.mus], sees=0.1)


def test_each_row_by_itself(tetmc):
    slabs = [THIN, Slab(mua=0.6, mus=1, g=0.5), Slab(mua=0.05, mus=4, g=0.5)]
    rows = [slab.measure() for slab in slabs]
    data = {"run.wavelength": [500, 600, 700]} | {name: [row[name] for row in rows] for name in rows[0]}
    fit_slab(tetmc, THIN, data, *MUA_AND_MUS, "--each-row", photons=3e4)
    table = read_table((tetmc.folder / "slab.fit.csv").read_text())
    assert list(table["run.wavelength"]) == ["500", "600", "700"] and set(table["converged"]) == {"true"}
    for key in ("mua", "mus"):
        found = Estimate(*(table[f"region.sample.{key}{end}"].astype(float) for end in ("", ".error")))
        assert_agrees(found, [getattr(slab, key) for slab in slabs], sees=0.1)
