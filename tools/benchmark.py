#!/usr/bin/env python3
"""Times tetmc, optionally beside MMC and a bare yardstick kernel, and prints medians as Markdown tables.

A folder of cases holds NAME.ini with its mesh, and for the other programs mmc/MESH.json with MMC's
files and NAME.case. Without a folder, four cases are generated. Needs NumPy and h5py.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import aimed, sections
from bench.cases import GENERATED, Case, find_cases
from bench.programs import Programs

# Each section, and the cases that it takes unless --cases names others or the folder has none of them.
SECTIONS = {
    "rates": (sections.rates, ["cube", "layers", "skin"]),
    "process": (sections.process, ["head", "layers"]),
    "grid": (sections.grid, ["sphshells", "head", "layers"]),
    "detectors": (sections.detectors, ["head", "layers"]),
    "features": (sections.features, ["head", "layers"]),
    "extras": (sections.extras, ["head", "layers", "probe", "skin", "strata"]),
    "aimed": (aimed.aimed_detectors, ["head_probe", "probe"]),
    "map": (aimed.aimed_map, ["head", "layers"]),
    "to-error": (aimed.time_to_error, ["head_probe", "probe"]),
    "sweeps": (sections.sweeps, ["head", "layers"]),
    "meshes": (sections.meshes, []),
}


def program(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return Path(text).resolve()


def positive(text: str) -> float:
    if not 1 <= float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not a number of at least 1")
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {name:10} {run.__doc__}" for name, (run, _) in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="the cases")
    add(
        "--sections",
        nargs="+",
        choices=[*SECTIONS, "all"],
        default=["rates"],
        metavar="NAME",
        help="default: rates",
    )
    add("--cases", nargs="+", metavar="NAME", help="only these cases")
    add("--tetmc", type=program, default=str(Path(__file__).parents[1] / "build/tetmc"), metavar="PATH")
    add("--mmc", type=program, metavar="PATH")
    add("--yardstick", type=program, metavar="PATH", help="run as `yardstick CASE PHOTONS [VARIANT]`")
    add("--device", default="cpu", help="cpu (the default) or cuda")
    add("--threads", type=positive, default=len(os.sched_getaffinity(0)), help="default: all")
    add("--photons", type=positive, help="default: 1e8 on a GPU, 1e5 a thread on the CPU")
    add("--seconds", type=positive, help="for `aimed` and `map`; default: 10 on a GPU, 20 on the CPU")
    add("--detectors", nargs="+", default=[], metavar="NAME", help="aim singly at only these")
    add("--repeats", type=positive, default=3, help="runs behind each median; default: 3")
    add("--time-limit", type=positive, default=120, metavar="SECONDS", help="for each run; default: 120")
    add(
        "--tets", type=positive, nargs="+", default=[1e5, 1e6, 1e7], help="for `meshes`; default: 1e5 1e6 1e7"
    )
    return parser


def chosen(cases: list[Case], names: list[str]) -> list[Case]:
    return [case for case in cases if case.name in names] or cases


def main(scratch: Path) -> int:
    parser = make_parser()
    options = parser.parse_args()
    if options.device != "cpu" and not options.device.startswith("cuda"):
        parser.error("--device is cpu or cuda")
    if options.folder:
        cases = find_cases(options.folder)
    else:
        cases = sections.generate(list(GENERATED), scratch / "cases", bool(options.mmc))
    if not cases:
        parser.error(f"{options.folder} holds no .ini file")
    if unknown := set(options.cases or []) - {case.name for case in cases}:
        parser.error(
            f"no case {', '.join(sorted(unknown))}; there are {', '.join(case.name for case in cases)}"
        )

    threads, repeats = int(options.threads), int(options.repeats)
    photons = options.photons or (1e5 * threads if options.device == "cpu" else 1e8)
    programs = Programs(
        options.tetmc,
        options.mmc,
        options.yardstick,
        options.device,
        threads,
        repeats,
        options.time_limit,
        scratch,
    )
    seconds = options.seconds or (20 if options.device == "cpu" else 10)
    for name in SECTIONS if "all" in options.sections else options.sections:
        run, usual_cases = SECTIONS[name]
        taken = chosen(cases, options.cases or usual_cases)
        run(sections.Bench(programs, taken, photons, options.tets, seconds, options.detectors))
    print(f"\nMedians of {repeats} on {programs.device_name or options.device}; {threads} host threads.")
    return 1 if programs.failures else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tetmc-benchmark-") as folder:
        sys.exit(main(Path(folder)))
