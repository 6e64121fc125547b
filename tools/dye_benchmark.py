#!/usr/bin/env python3
"""Measures what a faint dye's emitted reflectance costs, for the table of docs/fluorescence.md.

python3 tools/dye_benchmark.py --device cpu --photons 2e5

The dye is 1e-4 of the absorption. Each time is that of a longer run, scaled to an error of 1%.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# The thickness in mm, then mua and mus in 1/mm, and g. Both colours have the same.
SLABS = ((5, 0.05, 5, 0.8), (60, 0.01, 5, 0.8), (60, 0.1, 10, 0.9), (60, 1, 20, 0.9))
JOB = """
[run]
batches = 256
[mesh]
file = slab
[region.1]
mua = {mua}
mus = {mus}
g = {g}
n = 1.4
[source]
position = 0 0 -1
direction = 0 0 1
"""
DYE = """
[run]
wavelength = 780 nm
[fluorescence]
wavelength = 830 nm
[region.1]
dye_mua = {dye}
quantum_yield = 10%
emission_mua = {mua}
emission_mus = {mus}
"""


def run(job: Path, options: argparse.Namespace) -> tuple[dict[str, Any], float]:
    """The summary, and the seconds: of the processor on a CPU, and of the transport on a GPU."""
    command = ["tetmc", str(job), "--device", options.device, "-n", options.photons, "--no-output", "--json"]
    before = os.times().children_user
    summary = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    used = os.times().children_user - before
    return summary, used if options.device == "cpu" else summary["seconds"]["transport"]


def seconds_to_one_percent(readings: dict[str, Any], seconds: float) -> float:
    reflectance = readings["escaped_by_side"]["zmin"]
    return float(seconds * (100 * reflectance["error"] / reflectance["value"]) ** 2)


def measure(folder: Path, slab: tuple[float, float, float, float], options: argparse.Namespace) -> str:
    thickness, mua, mus, g = slab
    shapes, job = folder / "slab.shapes.ini", folder / "job.ini"
    shapes.write_text(f"[box.slab]\nsize = 120 120 {thickness}\nelement_size = 15\n")
    mesher = ["tetmc", "mesh", str(shapes), "-o", str(folder / "slab"), "--no-config"]
    subprocess.run(mesher, check=True, stdout=subprocess.DEVNULL)
    plain = JOB.format(mua=mua, mus=mus, g=g)
    job.write_text(plain)
    alone = seconds_to_one_percent(*run(job, options))
    job.write_text(plain + DYE.format(dye=1e-4 * mua, mua=mua, mus=mus))
    summary, seconds = run(job, options)
    excited, emitted = (seconds_to_one_percent(part, seconds) for part in (summary, summary["emission"]))
    cells = [f"{each:g}" for each in slab] + [f"{1e3 * each:.3g}" for each in (alone, excited, emitted)]
    return f"| {' | '.join(cells)} | {emitted / excited:.1f} | {emitted / alone:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    parser.add_argument("--photons", default="2e5")
    options = parser.parse_args()
    print(
        "| mm | mua | mus | g | No dye, ms | Excitation, ms | Emission, ms | Over excitation | Over no dye |"
    )
    for slab in SLABS:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(Path(folder), slab, options), flush=True)


if __name__ == "__main__":
    main()
