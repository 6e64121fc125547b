#!/usr/bin/env python3
"""Fits many seeded problems with known answers, and compares the stated errors with the true ones.

`slabs` are samples between glass, from adding-doubling's reflectance and transmittance. `skin` is the
example, with fresh noise on its spectrum for each seed. `pulse` is a time-of-flight curve in counts, blurred
by an instrument. The program is $TETMC, or build/tetmc.
"""

import argparse
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from fit import problems
from support import Program


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(tetmc: Program) -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `tetmc fit`.")
    parser.add_argument("problem", choices=["slabs", "skin", "pulse"])
    parser.add_argument("--seeds", type=int, default=20, help="how many (default 20)")
    options, more = parser.parse_known_args()
    spectrum = problems.skin_spectrum(tetmc) if options.problem == "skin" else None
    pulse = problems.true_pulse(tetmc, 2e7) if options.problem == "pulse" else None
    costs, misses, errors = [], [], []
    print("seed  runs  CPU s   each parameter's miss and stated error, in percent")
    for seed in range(1, options.seeds + 1):
        began = children_seconds()
        if spectrum:
            problems.write_table(tetmc.folder / "skin.csv", problems.noisy_skin_table(spectrum, seed))
            truth, report = problems.SKIN_TRUTH, problems.fit_skin(tetmc, "skin.csv", "--seed", seed, *more)
        elif pulse:
            truth, report = problems.PULSE_TRUTH, problems.fit_counted_pulse(tetmc, pulse, seed, *more)
        else:
            truth, report = problems.fit_random_slab(tetmc, seed, *more)
        found = problems.estimates(report)
        costs.append((report["runs"], children_seconds() - began, report["seconds"]))
        misses.append(100 * (found.value / truth - 1))
        errors.append(100 * found.error / truth)
        cells = (f"{miss:+7.2f} ± {error:5.2f}" for miss, error in zip(misses[-1], errors[-1], strict=True))
        print(f"{seed:4} {costs[-1][0]:5} {costs[-1][1]:6.1f}", *cells, *report["warnings"], flush=True)
    for name, (runs, cpu, wall) in {
        "median": np.median(costs, axis=0),
        "most": np.max(costs, axis=0),
    }.items():
        print(f"{name}: {runs:g} runs, {cpu:.1f} CPU seconds, {wall:.1f} s by the clock")
    for parameter, miss, error in zip(
        report["parameters"], np.transpose(misses), np.transpose(errors), strict=True
    ):
        miss_rms, error_rms, score_rms = (np.sqrt(np.mean(each**2)) for each in (miss, error, miss / error))
        print(
            f"{parameter['key']}: rms miss {miss_rms:.2f}%, rms error {error_rms:.2f}%, "
            f"largest miss {np.abs(miss).max():.2f}%; in errors, the misses have a mean of "
            f"{np.mean(miss / error):+.2f}, an rms of {score_rms:.2f} "
            f"and reach {np.abs(miss / error).max():.1f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Program(Path(folder)))
