"""Fluorescence with spectra, long runs, sweeps and fits, and its bad input."""

import json

import numpy as np
import pytest
from fit.problems import estimates, fit, read_table, varying, write_table
from support import BINARY, Result, assert_agrees, assert_same_bits, merged
from sweep.test_scale_out import launch, needs_mpi

from .dyes import assert_emission_closes, dyed_phantom

TISSUE = {"blood": 0.01, "so2": 0.7, "musp_500": 1.2, "scatter_power": 1.1, "absorber": "ink.txt"}
NO_NUMBERS = dict.fromkeys(("mus", "emission_mua", "emission_mus"))
SPHERES = {"sphere_diameter": "0.5 um", "sphere_n": 1.6, "sphere_density": 4e6, "g": None, "emission_g": None}


def with_spectra(folder, photons, *changes):
    (folder / "ink.txt").write_text("wavelength (nm),mua (1/mm)\n500,0.03\n800,0.06\n")
    regions = {
        "region.1": {**NO_NUMBERS, **TISSUE},
        "region.2": {"mus": None, "emission_mus": None, **SPHERES},
    }
    return dyed_phantom(photons, regions, *changes)


def test_tissue_and_spheres_give_the_properties_at_the_emission(simulate_cpu):
    mesh, config = with_spectra(simulate_cpu.folder, 100)
    emission = simulate_cpu(mesh, config).summary["emission"]["regions"]
    no_dye = dict.fromkeys(("dye_mua", "quantum_yield", "lifetime", "emission_mua"))
    at_750 = {
        "run": {"wavelength": 750},
        "region.1": {**no_dye, "mua": 0.027},
        "region.2": {**no_dye, "mua": 0.02},
    }
    plain = {name: keys for name, keys in merged(config, at_750).items() if name != "fluorescence"}
    for label, region in simulate_cpu(mesh, plain).summary["regions"].items():
        assert [emission[label][key] for key in ("mua", "mus")] == pytest.approx(
            [region["mua"], region["mus"]]
        )


@pytest.mark.parametrize("importance", ["off", pytest.param("detectors", marks=pytest.mark.study)])
def test_threads_and_breaks_change_no_bit(simulate, importance):
    dark = {
        "region.1": {"mua": 0.6, "emission_mua": 0.5},
        "detector.top": {"position": (4, 0, 0), "radius": 0.7, "save_photons": True},
    }
    job = simulate.prepare(*dyed_phantom(2000, dark, {"run": {"importance": importance}}))
    device = ("--device", simulate.device)
    simulate.run(job, *device, "--threads", 1, "-o", "whole.hdf")
    simulate.run(job, *device, "--threads", 3, "-n", 777, "-o", "parts.hdf")
    simulate.run(job, *device, "--threads", 2, "--resume", "-o", "parts.hdf")
    assert (Result(simulate.folder / "whole.hdf").summary["detectors"]["top"]["count"] > 20) == (
        importance != "off"
    )
    assert_same_bits(Result(simulate.folder / "parts.hdf"), Result(simulate.folder / "whole.hdf"))
    changed = simulate.run(job, "--resume", "-o", "parts.hdf", "--set", "region.2.lifetime=1", status=2)
    assert "region.2.lifetime" in changed.stderr


@needs_mpi
def test_ranks_change_no_bit(simulate_cpu):
    alone = simulate_cpu(*dyed_phantom(1001))
    done = launch(
        simulate_cpu, "-n", 2, BINARY, alone.path.with_suffix(".ini"), "--device", "cpu", "-o", "two.hdf"
    )
    assert done.returncode == 0, done.stderr
    assert_same_bits(Result(simulate_cpu.folder / "two.hdf"), alone)


def test_runs_merge(simulate_cpu):
    job = with_spectra(simulate_cpu.folder, 500)
    parts = [simulate_cpu(*job, "--seed", seed) for seed in (1, 2)]
    (simulate_cpu.folder / "ink.txt").unlink()
    simulate_cpu.run("merge", *(part.path for part in parts), "-o", "all.hdf")
    whole = Result(simulate_cpu.folder / "all.hdf")
    assert_emission_closes(whole.summary["emission"])
    for path in ("/VTKHDF/CellData/absorbed.emission", "/detectors/top/time_of_flight.emission"):
        assert whole[path].any() and whole[path] == pytest.approx(
            (parts[0][path] + parts[1][path]) / 2, rel=1e-5
        )


def test_a_sweep_gives_each_point_its_emission(simulate):
    job = simulate.prepare(*dyed_phantom(500, {"region.1": {"dye_mua": 0}}))
    sweeps = ("--sweep", "region.2.dye_mua=0,0.01,0.04", "--sweep", "fluorescence.wavelength=600,1200")
    simulate.run(job, "--device", simulate.device, *sweeps, "-o", "table.csv")
    table = read_table((simulate.folder / "table.csv").read_text())
    power = table["emission.detectors.top.power"].astype(float)
    expected = table["region.2.dye_mua"].astype(float) / table["fluorescence.wavelength"].astype(float)
    assert power.any() and power / power.max() == pytest.approx(expected / expected.max(), rel=0.02)


@pytest.mark.parametrize(
    ("target", "reading"),
    [
        ("Emission.Escaped", "fractions.escaped"),
        ("emission.region.2", "regions.2.mean_fluence"),
        ("emission.detector.top", "detectors.top.power"),
        ("detectors", "detectors.top.power"),
    ],
)
def test_a_precision_target_may_be_an_emitted_reading(simulate_cpu, target, reading):
    run = {"run": {"precision": "4%", "precision_of": target}, "region.1": {"dye_mua": 0}}
    result = simulate_cpu(*dyed_phantom(10**6, run))
    own, reached = result.quantity(f"emission.{reading}"), result.summary["precision"]["reached"]
    assert result.summary["ended_by"] == "precision" and own.error / own.value <= reached * (1 + 1e-9) <= 0.04
    assert target == "detectors" or reached == pytest.approx(own.error / own.value)


@pytest.mark.study
def test_a_fit_finds_the_dye_and_its_lifetime(simulate):
    mesh, config = dyed_phantom(simulate.photons(1e6, 10), {"detector.top": {"frequencies": "200 MHz"}})
    truth, data = simulate(mesh, config, "--seed", 9), {}
    for reading in ("power", "frequencies.0.phase"):
        name = f"emission.detectors.top.{reading}"
        data |= {name: truth.quantity(name).value, f"{name}.error": truth.quantity(name).error}
    write_table(simulate.folder / "data.csv", data)
    job = simulate.prepare(mesh, merged(config, {"region.2": {"dye_mua": 0.01, "lifetime": 1.5}}))
    bounds = varying("region.2.dye_mua=0.001:0.1", "region.2.lifetime=0.05:5")
    report = fit(simulate.run, job, "--data", "data.csv", *bounds, "--device", simulate.device, "-n", 2e5)
    assert_agrees(estimates(report), [0.06, 0.4], sees=0.1)


def test_the_summary_shows_the_emission(simulate_cpu):
    job = simulate_cpu.prepare(*dyed_phantom(200))
    shown = simulate_cpu.run(job, "--device", "cpu").stdout
    generated = json.loads(simulate_cpu.run("info", job.with_suffix(".hdf"), "--json").stdout)["emission"][
        "generated"
    ]
    first = shown.split("Emission at 750 nm")[1].split("Generated")[1].split()[0]
    assert float(first) == pytest.approx(generated["value"], abs=generated["error"])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"region.2": {"dye_mua": 0.11}}, "`dye_mua` of [region.2] is 0.11 /mm, which is more than"),
        ({"region.2": {"quantum_yield": 1.2}}, "quantum_yield"),
        ({"region.2": {"quantum_yield": None}}, "[region.2] lacks `quantum_yield`"),
        ({"region.1": {"emission_mua": None}}, "[region.1] lacks `emission_mua`"),
        ({"region.1": {"emission_mus": None}}, "[region.1] lacks `emission_mus`"),
        ({"region.1": {"mus": 0, "g": None}}, "[region.1] lacks `emission_g`"),
        ({"region.1": {"emission_musp": 1}}, "both `emission_mus` and `emission_musp`"),
        ({"run": {"wavelength": None}}, "needs that of the excitation"),
        ({"fluorescence": {"wavelength": 500}}, "500 nm, is shorter than"),
        ({"fluorescence": {"wavelength": None}}, "[fluorescence] lacks `wavelength`"),
        ({"per_tet": {"dye_mua": "strong.txt"}}, "`dye_mua` of tet 0"),
        ({"region.1": {"dye_mua": 0}, "region.2": {"dye_mua": 1e-40}}, "too little to trace"),
        ({"run": {"derivatives": "mua"}}, "`derivatives` of [run] cannot be used with [fluorescence]"),
        ({"detector.top": {"jacobian": "mua"}}, "`jacobian` of [detector.top] cannot be used"),
        ({"run": {"precision": "1%", "precision_of": "emission.dose"}}, "not a known quantity"),
    ],
)
def test_bad_dyes_are_named(simulate_cpu, change, words):
    mesh, config = dyed_phantom(100, change)
    np.savetxt(simulate_cpu.folder / "strong.txt", np.full(len(mesh.tets), 0.05))
    assert words in simulate_cpu.refusal(mesh, config)


def test_a_dye_is_not_ignored_without_its_section(simulate_cpu):
    mesh, config = dyed_phantom(100)
    bare = {name: keys for name, keys in config.items() if name != "fluorescence"}
    assert "add a section [fluorescence]" in simulate_cpu.refusal(mesh, bare)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"region.1": {**NO_NUMBERS, **TISSUE, "absorber": None, "mua": None, "blood": 0.05}},
            "set `mua = 0.003` there",
        ),
        ({"per_tet": {"mus": "ones.txt"}}, "add per_tet.emission_mus"),
        ({"per_tet": {"mua": "ones.txt"}}, "add per_tet.emission_mua"),
        ({"per_tet": {"dye_mua": "zeros.txt"}}, "no tet has both"),
        ({"region.2": {"lifetime": "1 us"}}, "37% of the emission of [region.2] comes after time.stop"),
    ],
)
def test_likely_slips_get_a_warning(simulate_cpu, change, words):
    mesh, config = dyed_phantom(20, change)
    np.savetxt(simulate_cpu.folder / "ones.txt", np.ones(len(mesh.tets)))
    np.savetxt(simulate_cpu.folder / "zeros.txt", np.zeros(len(mesh.tets)))
    assert words in simulate_cpu(mesh, config).warnings


def test_a_map_of_the_dye_may_come_from_a_result_and_be_merged(simulate_cpu):
    mesh, config = dyed_phantom(500)
    first = simulate_cpu(mesh, config)
    mapped = {"per_tet": {"dye_mua": str(first.path)}, "region.1": {"dye_mua": 0}, "region.2": {"dye_mua": 0}}
    parts = [simulate_cpu(mesh, merged(config, mapped), "--seed", seed) for seed in (1, 2)]
    name = "/VTKHDF/CellData/fluence.emission"
    assert parts[0][name].any() and np.array_equal(parts[0][name], first[name])
    first.path.unlink()
    simulate_cpu.run("merge", *(part.path for part in parts), "-o", "all.hdf")
    whole = Result(simulate_cpu.folder / "all.hdf")
    for path in (name, "/VTKHDF/CellData/generated.emission"):
        assert whole[path] == pytest.approx((parts[0][path] + parts[1][path]) / 2, rel=1e-5)
