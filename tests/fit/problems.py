"""Fits with known answers, whose data come from adding-doubling or from a long run.

tools/fit_study.py runs many of each.
"""

import csv
import io
import json
from dataclasses import dataclass

import numpy as np
from physics.slab_solver import Layer, solve
from support import ROOT, Estimate, Program, Result, medium, pencil, rectilinear, write_config

REFLECTANCE = "fractions.specular + escaped_by_side.zmin"
TRANSMITTANCE = "escaped_by_side.zmax"


def write_table(path, columns):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*map(np.atleast_1d, columns.values()), strict=True)])


def read_table(text):
    """The columns, as text."""
    rows = list(csv.DictReader(io.StringIO(text)))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def varying(*bounds):
    return [word for each in bounds for word in ("--vary", each)]


def fit(tetmc: Program, job, *arguments, status=0):
    return json.loads(tetmc("fit", job, "--json", *arguments, status=status).stdout)


def estimates(report, error="error"):
    values, errors = ([each[name] for each in report["parameters"]] for name in ("value", error))
    return Estimate(np.array(values), np.array(errors, dtype=float))


@dataclass(frozen=True)
class Slab:
    """A sample between two glass slides, each 1 mm thick."""

    mua: float = 0.1
    mus: float = 8
    g: float = 0.8
    n: float = 1.4
    thickness: float = 1

    def measure(self):
        glass = Layer(1, 0, 0, 0, 1.5)
        result = solve([glass, Layer(self.thickness, self.mua, self.mus, self.g, self.n), glass], order=32)
        return {REFLECTANCE: result.r_total, TRANSMITTANCE: result.t_total}

    def write_job(self, folder):
        """As slab.ini."""
        planes = [0, 1, 1 + self.thickness, 2 + self.thickness]
        inside = lambda centres: np.where((centres[:, 2] > 1) & (centres[:, 2] < planes[2]), 2, 1)  # noqa: E731
        rectilinear([-3000, 2000], [-2000, 3500], planes, inside).write(folder / "slab")
        sample = medium(self.mua, self.mus, self.g, self.n, name="sample")
        job = {"mesh": {"file": "slab"}, "region.1": medium(n=1.5), "region.2": sample, "source": pencil()}
        return write_config(folder / "slab.ini", job)


def fit_random_slab(tetmc: Program, seed, *arguments):
    """The true mua and mus, and the report of a fit that starts with each five times too high or too low."""
    rng = np.random.default_rng(seed)
    mua, musp, thickness = np.exp(rng.uniform(np.log([0.01, 0.3, 0.5]), np.log([0.5, 3, 2])))
    g, n = rng.uniform([0, 1.33], [0.9, 1.5])
    truth = np.array([mua, musp / (1 - g)])
    write_table(tetmc.folder / "slab.csv", Slab(*truth, g, n, thickness).measure())
    job = Slab(*truth * 5.0 ** rng.choice([-1, 1], 2), g, n, thickness).write_job(tetmc.folder)
    bounds = varying("region.2.mua=1e-4:10", "region.2.mus=0.01:300")
    return truth, fit(tetmc, job, "--data", "slab.csv", *bounds, "--seed", seed, *arguments)


SKIN = ROOT / "configs/skin.ini"
SKIN_KEYS = {
    "region.dermis.blood": (0.02, "0:10%"),
    "region.dermis.so2": (0.75, "0:100%"),
    "region.epidermis.melanin": (0.02, "0:20%"),
    "region.epidermis.musp_500,region.dermis.musp_500": (3.5, "1:10"),
}
SKIN_TRUTH = np.array([value for value, _ in SKIN_KEYS.values()])


def skin_spectrum(tetmc: Program, count=36):
    """The wavelengths, and the diffuse reflectance of the example's skin with the true values."""
    truth = [f"--set={key}={value}" for keys, (value, _) in SKIN_KEYS.items() for key in keys.split(",")]
    sweep = ("--sweep", f"run.wavelength=450:800:{count}", "-n", 1, "--no-output", "--device", "cpu")
    table = read_table(tetmc(SKIN, *truth, *sweep).stdout)
    reflectance = []
    for row in range(count):
        layers = [
            Layer(
                thickness, *(float(table[f"regions.{label}.{key}"][row]) for key in ("mua", "mus")), 0.8, 1.4
            )
            for label, thickness in enumerate((0.1, 1.9, 2), 1)
        ]
        result = solve(layers, n_below=1.4, order=24)
        reflectance.append(result.r_total - result.r_specular)
    return table["run.wavelength"], np.array(reflectance)


def noisy_skin_table(spectrum, seed):
    wavelengths, clean = spectrum
    noisy = clean * (1 + 0.01 * np.random.default_rng(seed).standard_normal(clean.size))
    name = "escaped_by_side.zmin"
    return {"run.wavelength": wavelengths, name: noisy.round(5), f"{name}.error": (0.01 * clean).round(5)}


def fit_skin(tetmc: Program, data, *arguments):
    bounds = varying(*(f"{keys}={bounds}" for keys, (_, bounds) in SKIN_KEYS.items()))
    return fit(tetmc, SKIN, "--data", data, *bounds, *arguments)


PULSE_TRUTH = np.array([0.02, 1.0])
PULSE_BOUNDS = varying("region.1.mua=0:1", "region.1.mus=0.1:10")


def write_pulse_job(folder, mua, mus):
    """As pulse.ini: a block 12 mm thick, with rings in front and a detector behind."""
    rectilinear([-60, 50], [-50, 70], [0, 12]).write(folder / "block")
    job = {
        "mesh": {"file": "block"},
        "region.1": medium(mua, mus, 0, 1.4),
        "source": pencil(),
        "detector.front": {
            "type": "rings",
            "position": (0, 0, 0),
            "radius": 11,
            "inner_radius": 1,
            "rings": 20,
        },
        "detector.back": {
            "position": (0, 0, 12),
            "radius": 11,
            "time_stop": 1.2,
            "time_bins": 60,
            "frequencies": "200 MHz",
        },
    }
    return write_config(folder / "pulse.ini", job)


def true_pulse(tetmc: Program, photons, *arguments):
    """The curves of the true block, from a run with bins half as wide as those that the fits use."""
    finer = ("--set", "detector.back.time_bins=120", "--set", "detector.front.rings=40")
    tetmc(write_pulse_job(tetmc.folder, *PULSE_TRUTH), "-n", photons, "--seed", 1000, *finer, *arguments)
    return Result(tetmc.folder / "pulse.hdf")


def fit_counted_pulse(tetmc: Program, truth: Result, seed, *arguments):
    """Fits 30,000 counts, blurred by a lopsided response, from a start three times off."""
    times = 10.0 * np.arange(30)
    response = times**2 * np.exp(-times / 25)
    blurred = np.convolve(truth["/detectors/back/time_of_flight"], response)[:120]
    counts = np.random.default_rng(seed).poisson(3e4 * blurred / blurred.sum())
    write_table(tetmc.folder / "response.csv", {"time (ps)": times, "counts": response})
    data = {"time (ps)": 5 + 10 * np.arange(120), "detectors.back.time_of_flight (counts)": counts}
    write_table(tetmc.folder / "pulse.csv", data)
    job = write_pulse_job(tetmc.folder, *PULSE_TRUTH * [3, 1 / 3])
    curve = ("--data", "pulse.csv", "--response", "response.csv", "--free-scale")
    return fit(tetmc, job, *curve, *PULSE_BOUNDS, "--seed", seed, *arguments)
