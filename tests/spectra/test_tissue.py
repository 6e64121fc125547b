"""Regions that are given as tissue."""

import csv
import io

import numpy as np
import pytest
from support import Result, assert_same_bits, cube, pencil

# Arithmetic on spot values, each of which was read from two copies of its table.
SPECTRUM_SKIN = {
    "wavelengths": [450, 550, 700, 800, 900],
    "mua": [0.7439244, 0.459268, 0.02548808, 0.02139828, 0.02403462],
    "mua_rounding": [1e-06, 1e-06, 1e-07, 1e-07, 1e-07],
    "mus": [53.42927, 40.17342, 28.5174, 23.58866, 19.95334],
    "mus_rounding": 1e-4,
}
ABSORBERS = {"hbt": "40 uM", "so2": "75%", "water": 0.65, "lipid": 0.15, "melanin": 0.001}
SKIN = {**ABSORBERS, "musp_500": 4.6, "scatter_power": 1.421, "g": 0.9, "n": 1.4}
PLAIN = {"mus": 1, "g": 0, "n": 1}


def job(region, wavelength=700):
    return {"run": {"photons": 100, "wavelength": wavelength}, "region.1": region, "source": pencil()}


def sweep(simulate, config, *arguments):
    path = simulate.prepare(cube(), config)
    done = simulate.run(path.name, "--device", simulate.device, "--no-output", *arguments)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def test_spectrum_skin(simulate):
    case = SPECTRUM_SKIN
    rows = sweep(simulate, job(SKIN), "--sweep", "run.wavelength=" + ",".join(map(str, case["wavelengths"])))
    assert (abs(column(rows, "regions.1.mua") - case["mua"]) <= case["mua_rounding"]).all()
    assert (abs(column(rows, "regions.1.mus") - case["mus"]) <= case["mus_rounding"]).all()


def test_the_walk_uses_what_the_summary_shows_and_the_config_repeats_it(simulate):
    tissue = simulate(cube(), job({**SKIN, "mua": 0.01}, "0.7 um"))
    used = tissue.summary["regions"]["1"]
    assert used["mua"] == pytest.approx(SPECTRUM_SKIN["mua"][2] + 0.01, abs=1e-7)
    plain = {"mua": used["mua"], "mus": used["mus"], "g": 0.9, "n": 1.4}
    assert_same_bits(tissue, simulate(cube(), job(plain, None)))
    (simulate.folder / "again.ini").write_text(tissue.text("/config"))
    simulate.run("again.ini", "--device", simulate.device)
    assert_same_bits(tissue, Result(simulate.folder / "again.hdf"))


@pytest.mark.parametrize(
    ("region", "wavelength", "mua"),
    [
        ({"blood": 1, "so2": 1}, 800, np.log(10) * 81.6 * 150 / 64500),
        ({"hbt": "1 mM", "so2": 0}, 701, np.log(10) * (179.428 + 174.1) / 2 * 1e-3),
        ({"water": 1, "lipid": 0, "blood": 0}, 200, 4 * np.pi * 1.1e-7 / 200e-6),
        ({"water": 1}, 1009, 4 * np.pi * 2.688e-6 / 1009e-6),
    ],
)
@pytest.mark.numeric
def test_one_absorber_alone(simulate_cpu, region, wavelength, mua):
    result = simulate_cpu(cube(), job(region | PLAIN, wavelength))
    assert result.summary["regions"]["1"]["mua"] == pytest.approx(mua, rel=1e-9)


def test_points_that_differ_only_in_absorption_share_a_walk(simulate_cpu):
    """Roulette is played for all the points of a walk together, so it shows whether they shared one."""
    config = job(ABSORBERS | PLAIN)
    rows = sweep(simulate_cpu, config, "--sweep", "run.wavelength=450,700", "--sweep", "region.1.so2=0,1")
    listed = "region.1.mua=" + ",".join(row["regions.1.mua"] for row in rows)
    plain = sweep(simulate_cpu, job(PLAIN | {"mua": 1}, None), "--sweep", listed)
    for name in ("fractions.absorbed", "fractions.roulette"):
        assert column(rows, name) == pytest.approx(column(plain, name), rel=1e-12)


def test_an_override_replaces_its_alternatives(simulate_cpu):
    changes = ("--set", "region.1.mus=3", "--set", "region.1.blood=0")
    used = simulate_cpu(cube(), job(SKIN), *changes).summary["regions"]["1"]
    assert used["mus"] == 3
    assert used["mua"] == pytest.approx(0.65 * 6.01391e-4 + 0.15 * 3.23e-4 + 0.001 * 18.914, rel=1e-5)


@pytest.mark.parametrize("change", ["run.wavelength=710", "region.1.water=0.5"])
@pytest.mark.numeric
def test_another_tissue_is_not_resumed_or_merged(simulate_cpu, change):
    first = simulate_cpu(cube(), job(SKIN)).path
    other = simulate_cpu(cube(), job(SKIN), "--set", change, "--seed", 2).path
    key = change.split("=")[0]
    assert key in simulate_cpu.run("merge", first, other, "-o", "all.hdf", status=2).stderr
    resume = (first.with_suffix(".ini"), "--device", "cpu", "--resume", "-n", 200)
    assert key in simulate_cpu.run(*resume, "--set", change, status=2).stderr
    simulate_cpu.run(*resume)
    assert_same_bits(Result(first), simulate_cpu(cube(), job(SKIN), "-n", 200))


@pytest.mark.parametrize(
    ("change", "wavelength", "words"),
    [
        ({}, None, "needs a wavelength"),
        ({}, 0.7, "out of range"),
        ({}, 1001, "`hbt` in [region.1] runs from 250 to 1000 nm"),
        ({}, 428, "`lipid` in [region.1] runs from 429 to 1098 nm"),
        ({"so2": 75}, 700, "a percentage with %"),
        ({"lipid": "40%"}, 700, "add up to 105.1%"),
        ({"so2": None}, 700, "lacks `so2`"),
        ({"hbt": None}, 700, "lacks `blood` or `hbt`"),
        ({"blood": 0.01}, 700, "both `hbt` and `blood`"),
        ({"mus": 10}, 700, "both `musp_500` and `mus`"),
        ({"scatter_power": None}, 700, "lacks `scatter_power`"),
        ({"g": None}, 700, "lacks `g`"),
        ({"absorber_amount": 1}, 700, "lacks `absorber`"),
        (dict.fromkeys(ABSORBERS), 700, "lacks `mua`"),
    ],
)
@pytest.mark.numeric
def test_bad_tissue_is_refused(simulate_cpu, change, wavelength, words):
    assert words in simulate_cpu.refusal(cube(), job(SKIN | change, wavelength))


def test_a_sweep_beyond_a_table_is_refused_before_its_first_point(simulate_cpu):
    message = simulate_cpu.refusal(cube(), job(SKIN), "--sweep", "run.wavelength=900:1100:3", "--no-output")
    assert "run.wavelength=1100" in message


def test_a_wavelength_without_tissue_is_pointed_out(simulate_cpu):
    assert "no effect" in simulate_cpu(cube(), job(PLAIN | {"mua": 1})).warnings
