"""Fits to data in memory."""

import json

import numpy as np
import pytest
from fit.problems import REFLECTANCE, TRANSMITTANCE, Slab, varying, write_table
from support import Estimate, assert_agrees
from support.package import package

MEASURED = Slab(mua=0.2, mus=2, g=0.5).measure()
VARY = {"region.2.mua": (0, 1), "region.2.mus": "1:100/cm"}
QUICK = {"photons": 1e4, "device": "cpu", "threads": 1}


@pytest.fixture
def job(tmp_path):
    return Slab(mua=0.1, mus=3, g=0.5).write_job(tmp_path)


def test_a_table_in_memory_gives_what_the_program_does(tetmc, job):
    write_table(tetmc.folder / "data.csv", MEASURED)
    bounds = varying("region.2.mua=0:1", "region.2.mus=0.1:10")
    printed = json.loads(
        tetmc("fit", job, "--data", "data.csv", *bounds, "-n", 1e4, "--device", "cpu", "--json").stdout
    )
    records = np.array([tuple(MEASURED.values())], dtype=[(name, float) for name in MEASURED])
    for data in (MEASURED, records, tetmc.folder / "data.csv"):
        found = package.fit(job, data, VARY, **QUICK)
        assert found.converged and found.report["parameters"] == printed["parameters"]
    assert found.correlations.tolist() == printed["correlations"]
    again = package.run(job, set=found.values, summary_only=True, **QUICK).summary["escaped_by_side"]["zmax"]
    assert_agrees(Estimate(again["value"], np.sqrt(2) * again["error"]), MEASURED[TRANSMITTANCE])


def test_each_row_gives_arrays(job):
    rows = [MEASURED, Slab(mua=0.4, mus=2, g=0.5).measure()]
    data = {"run.seed": range(2)} | {name: np.array([row[name] for row in rows]) for name in MEASURED}
    found = package.fit(job, data, VARY, each_row=True, **QUICK)
    assert_agrees(Estimate(found.values["region.2.mua"], found.errors["region.2.mua"]), [0.2, 0.4], sees=0.2)
    assert found.correlations.shape == (2, 2, 2)


def test_doubts_are_warnings_and_bad_data_is_an_error(job):
    with pytest.warns(package.TetmcWarning, match="did not converge"):
        assert not package.fit(job, MEASURED, VARY, max_iterations=1, **QUICK).converged
    with pytest.raises(package.InputError, match="fewer data"):
        package.fit(job, {REFLECTANCE: [0.2], TRANSMITTANCE: [np.nan]}, VARY, **QUICK)
    with pytest.raises(package.InputError, match="has 2 of 3 rows"):
        package.fit(job, {REFLECTANCE: [0.2] * 3, TRANSMITTANCE: [0.4] * 2}, VARY, **QUICK)


def test_an_exception_in_the_progress_function_stops_the_fit(job):
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), pytest.warns(package.TetmcWarning, match="interrupted"):
        package.fit(job, MEASURED, VARY, photons=1e13, device="cpu", progress=stop)
