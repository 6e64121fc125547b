"""The time to a given error: aimed runs beside plain ones, and beside MMC with its own detectors."""

import json
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from .cases import Array, Case
from .programs import Job, Programs, Reader, Timing, Timings
from .sections import Bench, detector_settings, heading, number, row

FAINT_FLUENCE = (1e-9, 1e-8)  # In 1/mm², for each unit of launched power.
ENDLESS = 1e15


def detectors_of(case: Case) -> tuple[list[str], list[str]]:
    """The names of the case's detectors, and the settings that give it some if it has none."""
    own = case.names("detector")
    return (own, []) if own else ([f"d{index}" for index in range(4)], detector_settings(case))


def power_error(run: Timing, names: list[str]) -> float:
    """The worst relative one."""
    readings = [[run.get(f"detectors.{name}.power.{part}") for part in ("value", "error")] for name in names]
    return float(max(error / value if value else math.inf for value, error in readings))


def timed(bench: Bench, case: Case, aim: str, *settings: str, reader: Reader | None = None) -> Job:
    limit = f"run.time_limit={bench.seconds:g} s"
    return bench.programs.tetmc(case, ENDLESS, f"run.importance={aim}", limit, *settings, reader=reader)


def gain_cells(names: list[str], plain: Timings, aimed: Timings) -> list[str]:
    cells, costs = [], []
    for runs in plain, aimed:
        costs.append(runs.median(lambda run: power_error(run, names) ** 2 * run.get("seconds.total")))
        error = runs.median(lambda run: power_error(run, names))
        cells += [number(error, ".3%"), number(runs.median(lambda run: run.get("seconds.total")), ".1f")]
    pilots = aimed.median(lambda run: run.get("seconds.pilot"))
    return [*cells, number(pilots, ".1f"), number(costs[0] / costs[1])]


def aimed_detectors(bench: Bench) -> None:
    """the gain of aiming at a detector, and at all"""
    columns = [
        "Case",
        "Aimed at",
        "Plain: error",
        "Seconds",
        "Aimed: error",
        "Seconds",
        "Of them pilots",
        "Gain",
    ]
    heading("Error² × time of the plain walk over that of the aimed one", *columns)
    for case in bench.cases:
        names, settings = detectors_of(case)
        aims = {
            f"detector.{name}": [name] for name in names if name in bench.detectors or not bench.detectors
        }
        aims |= {"detectors": names} if len(names) > 1 else {}
        plain, *aimed = bench.programs.repeat(*(timed(bench, case, aim, *settings) for aim in ["off", *aims]))
        for (aim, judged), runs in zip(aims.items(), aimed, strict=True):
            row(case.name, aim, *gain_cells(judged, plain, runs))


def keep_map(maps: dict[str, tuple[Array, Array]], name: str, path: Path) -> None:
    """The fluence and its relative error; that of a tet without light is taken as 100%."""
    with h5py.File(path) as file:
        fluence, error = (file[f"/VTKHDF/CellData/fluence{part}"][:] for part in ("", "_rel_error"))
    maps[name] = fluence, np.where(fluence > 0, error, 1)


def aimed_map(bench: Bench) -> None:
    """the gain of aiming at the map, in the median error of the faint tets"""
    columns = ["Case", "Tets", "Plain: error", "Seconds", "Aimed: error", "Seconds", "Gain"]
    heading("Tets with a fluence of {:g} to {:g} /mm²".format(*FAINT_FLUENCE), *columns)
    for case in bench.cases:
        maps: dict[str, tuple[Array, Array]] = {}
        jobs = (timed(bench, case, aim, reader=partial(keep_map, maps, aim)) for aim in ("off", "map"))
        plain, aimed = bench.programs.repeat(*jobs)
        if len(maps) < 2:
            continue
        fluence = maps["map"][0] / case.power
        faint = (fluence >= FAINT_FLUENCE[0]) & (fluence <= FAINT_FLUENCE[1])
        errors = [
            float(np.median(maps[aim][1][faint])) if faint.any() else math.nan for aim in ("off", "map")
        ]
        times = [runs.median(lambda run: run.get("seconds.total")) for runs in (plain, aimed)]
        cells = [
            number(errors[0], ".2%"),
            number(times[0], ".1f"),
            number(errors[1], ".2%"),
            number(times[1], ".1f"),
        ]
        gain = (errors[0] / errors[1]) ** 2 * times[0] / times[1]
        row(case.name, number(float(faint.sum())), *cells, number(gain))


def mmc_reading(history: Path, index: int, photons: float) -> dict[str, float]:
    """From MMC's list of detected photons: 16 words, of which the third and fifth count the media and the
    columns, and then rows of a detector, the scatters and the paths in each medium, and a weight."""
    _, _, media, _, columns = np.fromfile(history, np.uint32, 5)
    rows = np.fromfile(history, np.float32, offset=64).reshape(-1, columns).astype(float)
    rows = rows[rows[:, 0] == index + 1]
    mua = np.loadtxt(next(history.parent.glob("prop_*.dat")), skiprows=1, ndmin=2)[:, 1]
    weights = rows[:, -1] * np.exp(-rows[:, 1 + media : 1 + 2 * media] @ mua)
    return {"value": weights.sum() / photons, "error": math.sqrt(weights @ weights) / photons}


def mmc_with_detector(programs: Programs, case: Case, name: str, photons: float) -> Job | None:
    """Only MMC's GPU back end writes the list."""
    names = case.names("detector")
    detectors = [
        {"Pos": [float(each) for each in keys["position"].split()], "R": float(keys["radius"])}
        for _, keys in (case.section(f"detector.{each}") for each in names)
    ]
    run = programs.mmc(case, photons, "S", "-d", "1", "-S", "0") if programs.device != "cpu" else None
    if not run:
        return None
    path = programs.mmc_folder(case) / f"{case.mesh}.json"

    def job() -> Timing:
        plain = path.read_text()
        described = json.loads(plain)
        described["Optode"]["Detector"] = detectors
        path.write_text(json.dumps(described))
        try:
            timing = run()
        finally:
            path.write_text(plain)
        reading = mmc_reading(path.with_suffix(".mch"), names.index(name), photons)
        return replace(timing, summary={"detectors": {name: {"power": reading}}})

    return job


def time_to_error(bench: Bench) -> None:
    """seconds for the whole process to a detector's reading within 1% and 0.1%, beside MMC"""
    programs = bench.programs
    columns = ["Case", "Detector", "Program", "Reading", "Error", "Seconds", "Scaled to 1%", "To 0.1%"]
    heading("The whole process, without maps", *columns)
    for case in bench.cases:
        for name in [
            name for name in case.names("detector") if name in bench.detectors or not bench.detectors
        ]:
            aim = [f"run.importance=detector.{name}", f"run.precision_of=detector.{name}"]
            jobs = {
                f"tetmc to {goal}": programs.tetmc(case, ENDLESS, *aim, f"run.precision={goal}", maps=False)
                for goal in ("1%", "0.1%")[: 1 if programs.device == "cpu" else 2]
            }
            mmc = mmc_with_detector(programs, case, name, bench.photons)
            for program, runs in zip([*jobs, "MMC"], programs.repeat(*jobs.values(), mmc), strict=True):
                if runs.runs:
                    row(case.name, name, program, *reading_cells(runs, name, scaled=program == "MMC"))


def reading_cells(runs: Timings, name: str, scaled: bool) -> list[str]:
    value = runs.median(lambda run: run.get(f"detectors.{name}.power.value"))
    error = runs.median(lambda run: power_error(run, [name]))
    times = [runs.seconds * (error / goal) ** 2 if scaled else math.nan for goal in (0.01, 0.001)]
    return [number(value, ".4e"), number(error, ".3%"), number(runs.seconds, ".2f"), *map(number, times)]
