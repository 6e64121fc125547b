#!/usr/bin/env python3
"""Measures how much sooner an `oct` detector's A-scan reaches an error than a plain walk's, whether the two
agree bin by bin, and whether the errors match the spread between seeds. Needs NumPy and h5py.

The probe has a radius of 10 µm and a half angle of 5°, and touches a tissue with mus 6 /mm, g 0.9 and n 1.4.
The bins span its first 0.5 mm. All photons stop at the last bin.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from bench.cases import Array
from bench.sections import heading, row

ROOT = Path(__file__).resolve().parents[1]
BINS = 50
PATH_STOP_MM = 1.4
LIGHT_MM_PER_NS = 299.792458
JOB = f"""
[mesh]
file = {ROOT}/meshes/slab.1
[time]
stop = {PATH_STOP_MM / LIGHT_MM_PER_NS}
[region.1]
mua = 0.1
mus = 6
g = 0.9
n = 1.4
[source]
position = 0 0 0
direction = 0 0 1
[detector.eye]
position = 0 0 0
radius = 10 um
na = {math.sin(math.radians(5))}
"""
AIMED = f"type = oct\npath_stop = {PATH_STOP_MM}\npath_bins = {BINS}\n"
# The ordinary walk is the fastest plain one, and shares no code with the aimed walk.
PLAIN = f"time_bins = {BINS}\n"


@dataclass(frozen=True)
class Scan:
    value: Array
    error: Array
    photons: int
    seconds: float
    device: str


def scan(options: argparse.Namespace, keys: str, *arguments: str) -> Scan:
    """On the CPU the time is the process's CPU time, which other work on the machine does not change."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.ini").write_text(JOB + keys)
        command = [options.tetmc, "job.ini", "--json", "--device", options.device, "--threads=1", *arguments]
        before = os.times().children_user
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        summary, cpu_seconds = json.loads(done.stdout), os.times().children_user - before
        name = "/detectors/eye/" + ("time_of_flight" if keys == PLAIN else "a_scan")
        with h5py.File(Path(folder, "job.hdf")) as file:
            value, relative = file[name][:].astype(float), file[f"{name}_rel_error"][:]
    seconds = cpu_seconds if options.device == "cpu" else summary["seconds"]["transport"]
    return Scan(value, value * relative, summary["photons"], seconds, summary["device_name"])


def print_gain(plain: Scan, aimed: Scan) -> None:
    """A plain bin may hold too few photons to know its own error. They weigh nearly the same, so its variance
    is the power of one, `share`, times the bin's mean, which the aimed run knows."""
    share = (plain.error**2).sum() / plain.value.sum()
    errors = {"plain": np.sqrt(share * aimed.value), "aimed": aimed.error}
    heading(f"On {aimed.device}", "Walk", "Photons", "Seconds", "Median error", "Seconds to 1%")
    costs = []
    for (name, error), run in zip(errors.items(), (plain, aimed), strict=True):
        median = np.median(error / aimed.value)
        costs.append(run.seconds * (median / 0.01) ** 2)
        row(name, f"{run.photons:.3g}", f"{run.seconds:.2f}", f"{median:.3%}", f"{costs[-1]:.3g}")
    scores = (plain.value - aimed.value) / np.hypot(*errors.values())
    print(f"\nGain: {costs[0] / costs[1]:,.0f}")
    print(
        f"Chi-square: {scores @ scores:.1f} for {BINS} bins; the worst is {abs(scores).max():.1f} errors off"
    )
    ratio, error = plain.value.sum() / aimed.value.sum(), math.sqrt(share / aimed.value.sum())
    print(f"Plain over aimed, all bins: {ratio:.4f} ± {error:.4f}")


def print_spread(runs: list[Scan]) -> None:
    values, errors = np.array([run.value for run in runs]), np.array([run.error for run in runs])
    ratios = values.std(axis=0, ddof=1) / np.sqrt((errors**2).mean(axis=0))
    scores = np.abs(values - values.mean(axis=0)) / errors
    print(
        f"\n{len(runs)} seeds of {runs[0].photons:.3g} photons, median error {np.median(errors / values):.1%}"
    )
    print(f"Spread over stated error: {np.median(ratios):.2f}, from {ratios.min():.2f} to {ratios.max():.2f}")
    print(*(f"Within {k} errors: {np.mean(scores < k):.1%}" for k in (1, 2, 3)), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tetmc", type=os.path.abspath, default=ROOT / "build/tetmc", metavar="PATH")
    add("--device", default="cpu", help="cpu (the default) or cuda")
    add("--plain", type=float, default=1e8, metavar="PHOTONS", help="default: 1e8; 0 leaves the gain out")
    add("--aimed", type=float, default=2e6, metavar="PHOTONS", help="default: 2e6")
    add("--seeds", type=int, default=0, help="also part the aimed photons among this many seeds")
    options = parser.parse_args()
    if options.plain:
        plain = scan(options, PLAIN, f"--photons={options.plain:.0f}", "--seed=0")
        print_gain(plain, scan(options, AIMED, f"--photons={options.aimed:.0f}"))
    if options.seeds > 1:
        each = f"--photons={options.aimed / options.seeds:.0f}"
        print_spread([scan(options, AIMED, each, f"--seed={2 + i}") for i in range(options.seeds)])


if __name__ == "__main__":
    main()
