"""The measurements. Each prints one Markdown table, a row at a time."""

import math
import statistics
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cases import Block, Case, write_case
from .programs import Programs, Timing, Timings

BLANK = "-"


@dataclass(frozen=True)
class Bench:
    programs: Programs
    cases: list[Case]
    photons: float
    mesh_sizes: list[float]
    seconds: float  # Of a run that goes by time.
    detectors: list[str]  # To aim at singly; none for all.


def number(value: float, style: str = ",.0f") -> str:
    return BLANK if math.isnan(value) else format(value, style)


def ratio(value: float) -> str:
    return number(value, ".2f")


def rate(timings: Timings) -> str:
    return number(timings.rate, ",.1f" if timings.rate < 1000 else ",.0f")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def absorbed(ours: Timings) -> str:
    error = ours.median(lambda run: run.get("fractions.absorbed.error"))
    return f"{number(ours.absorbed, '.5f')} ± {number(error, '.5f')}"


def lost(ours: Timings) -> str:
    return number(max((run.get("lost_photons") for run in ours.runs), default=math.nan))


def rates(bench: Bench) -> None:
    """photons per ms of transport, beside MMC and the yardstick"""
    programs, photons = bench.programs, bench.photons
    columns = ["Case", "tetmc", "MMC", "Ratio", "Absorbed", "MMC's", "Lost"]
    if programs.yardstick_path:
        columns += ["Yardstick's best", "Ratio", "Its flat", "Ratio", "Its absorbed"]
    heading(f"Photons per ms of transport, {photons:g} photons", *columns)
    ratios: list[tuple[float, float, float]] = []
    for case in [case for case in bench.cases if not case.names("detector")] or bench.cases:
        variants = programs.yardstick(case, photons)
        ours, mmc, *others = programs.repeat(
            programs.tetmc(case, photons), programs.mmc(case, photons), *variants.values()
        )
        timed = {name: timings for name, timings in zip(variants, others, strict=True) if timings.runs}
        name = max(timed, key=lambda name: timed[name].rate, default="none")
        best, flat = (timed.get(each, Timings([])) for each in (name, "flat"))
        ratios.append((ours.rate / mmc.rate, ours.rate / best.rate, ours.rate / flat.rate))
        to_mmc, to_best, to_flat = map(ratio, ratios[-1])
        cells = [
            case.name,
            rate(ours),
            rate(mmc),
            to_mmc,
            absorbed(ours),
            number(mmc.absorbed, ".5f"),
            lost(ours),
        ]
        cells += [f"{rate(best)} ({name})", to_best, rate(flat), to_flat, number(best.absorbed, ".5f")]
        row(*cells[: len(columns)])
    to_mmc, to_best, to_flat = (ratio(statistics.geometric_mean(each)) for each in zip(*ratios, strict=True))
    row(*["Geometric mean", "", "", to_mmc, "", "", "", "", to_best, "", to_flat, ""][: len(columns)])


def process(bench: Bench) -> None:
    """the whole process beside MMC's, with a tenth of the photons"""
    programs, photons = bench.programs, bench.photons / 10
    parts = ("load", "transport", "write")
    columns = ["Case", "tetmc", *(f"Its {part}" for part in parts), "MMC", "Ratio", "Peak MB", "MMC's"]
    heading(f"Seconds for the whole process, {photons:g} photons", *columns)
    for case in bench.cases:
        ours, mmc = programs.repeat(programs.tetmc(case, photons), programs.mmc(case, photons))
        seconds = [
            ours.seconds,
            *(phase(ours, part) for part in parts),
            mmc.seconds,
            mmc.seconds / ours.seconds,
        ]
        row(case.name, *map(ratio, seconds), number(ours.peak_mb), number(mmc.peak_mb))


def phase(ours: Timings, part: str) -> float:
    return ours.median(lambda run: run.get(f"seconds.{part}"))


def grid(bench: Bench) -> None:
    """a tally on 1 mm voxels, beside MMC's dual-grid mode"""
    programs, photons = bench.programs, bench.photons
    columns = [
        "Case",
        "Tets alone",
        "With voxels",
        "Share",
        "MMC's voxels",
        "Ratio",
        "Absorbed",
        "MMC's",
        "Lost",
    ]
    heading(f"Photons per ms with 1 mm voxels, {photons:g} photons", *columns)
    for case in bench.cases:
        plain, ours, mmc = programs.repeat(
            programs.tetmc(case, photons),
            programs.tetmc(case, photons, "grid.spacing=1"),
            programs.mmc(case, photons, "G"),
        )
        cells = [
            rate(plain),
            rate(ours),
            ratio(ours.rate / plain.rate),
            rate(mmc),
            ratio(ours.rate / mmc.rate),
        ]
        row(case.name, *cells, absorbed(ours), number(mmc.absorbed, ".5f"), lost(ours))


def detector_settings(case: Case) -> list[str]:
    """Four disks of radius 2 mm, on the surface nearest to points 10 to 25 mm around the beam."""
    _, source = case.section("source")
    position, direction = (
        np.array(source[key].replace(",", " ").split(), float) for key in ("position", "direction")
    )
    sideways = np.linalg.svd(direction[None])[2][1:]
    settings = []
    for index, way in enumerate([*sideways, *-sideways]):
        centre = " ".join(map(str, position + (10 + 5 * index) * way))
        settings += [f"detector.d{index}.{each}" for each in (f"position={centre}", "radius=2", "snap=true")]
    return settings


def detected(run: Timing) -> float:
    return float(sum(run.get(f"detectors.d{index}.count") for index in range(4)))


def detectors(bench: Bench) -> None:
    """the cost of four detectors"""
    programs, photons = bench.programs, bench.photons
    heading(
        f"Photons per ms with four detectors, {photons:g} photons",
        "Case",
        "Without",
        "With",
        "Loss",
        "Detected",
    )
    for case in bench.cases:
        plain, ours = programs.repeat(
            programs.tetmc(case, photons), programs.tetmc(case, photons, *detector_settings(case))
        )
        loss = number(1 - ours.rate / plain.rate, ".1%")
        row(case.name, rate(plain), rate(ours), loss, number(ours.median(detected)))


def tabulated_twin(case: Case, folder: Path) -> Case:
    """Each region's Henyey-Greenstein function as a table, so that the photons do the same work."""
    angles = np.linspace(0, 180, 721)
    lines = []
    for line in case.config.read_text().splitlines():
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "g":
            g, table = float(value), folder / f"phase-{value}.csv"
            density = (1 + g * g - 2 * g * np.cos(np.radians(angles))) ** -1.5
            np.savetxt(table, np.column_stack([angles, density]), delimiter=",")
        replaced = {
            "g": f"phase_function = phase-{value}.csv",
            "file": f"file = {case.config.parent / value}",
        }
        lines.append(replaced.get(key, line))
    twin = folder / f"{case.name}-tabulated.ini"
    twin.write_text("\n".join(lines) + "\n")
    return Case(twin)


def features(bench: Bench) -> None:
    """the cost of re-entry, a second term and tabulated phase functions"""
    programs, photons = bench.programs, bench.photons
    heading(
        f"Loss of rate with one feature on, {photons:g} photons",
        "Case",
        "Plain",
        "Re-entry",
        "Second term",
        "Tables",
    )
    for case in bench.cases:
        region, _ = case.section("region")
        plain, *others = programs.repeat(
            programs.tetmc(case, photons),
            programs.tetmc(case, photons, "ambient.reentry=true"),
            programs.tetmc(case, photons, f"{region}.g2=-0.5", f"{region}.g2_share=1e-6"),
            programs.tetmc(tabulated_twin(case, programs.scratch), photons),
        )
        row(case.name, rate(plain), *(number(1 - each.rate / plain.rate, ".1%") for each in others))


def extras(bench: Bench) -> None:
    """the cost of derivatives, properties by tet and modulated light"""
    programs, photons = bench.programs, bench.photons
    heading(
        f"Time with one feature on, over that without, {photons:g} photons",
        "Case",
        "Plain",
        "Derivatives",
        "By tet",
        "A frequency",
    )
    for case in bench.cases:
        # Every tet but the first keeps its region's value, so the photons do the same work.
        values = programs.scratch / "mua.txt"
        values.write_text("0.01\n" + "nan\n" * (case.tet_count - 1))
        plain, *others = programs.repeat(
            programs.tetmc(case, photons),
            programs.tetmc(case, photons, "run.derivatives=mua mus g"),
            programs.tetmc(case, photons, f"per_tet.mua={values}"),
            programs.tetmc(case, photons, "time.frequencies=100 MHz"),
        )
        row(case.name, rate(plain), *(number(plain.rate / each.rate, ".2f") for each in others))


def sweeps(bench: Bench) -> None:
    """1,000 small points, and 32 values of mua, over one run"""
    programs, photons = bench.programs, bench.photons
    columns = ["Case", "Sweep", "One run", "The sweep", "Ratio", "Ratio less start-up"]
    heading(f"Seconds for the whole process; one run has {photons:g} photons", *columns)
    for case in bench.cases:
        region, keys = case.section("region")
        scattering = "mus" if "mus" in keys else "musp"
        mus, mua = float(keys[scattering]), float(keys["mua"])
        single, small, shared = programs.repeat(
            programs.tetmc(case, photons),
            programs.sweep(case, photons / 1000, f"{region}.{scattering}", 0.9 * mus, 1.1 * mus, 1000),
            programs.sweep(case, photons, f"{region}.mua", 0.5 * mua, 2 * mua, 32),
        )
        transport = phase(single, "transport")
        start_up = single.seconds - transport - phase(single, "write")
        for name, sweep in (
            (f"1,000 of {scattering}, {photons / 1000:g} each", small),
            (f"32 of mua, {photons:g} each", shared),
        ):
            figures = (
                single.seconds,
                sweep.seconds,
                sweep.seconds / single.seconds,
                (sweep.seconds - start_up) / transport,
            )
            row(case.name, name, *map(ratio, figures))


def glowing_twin(case: Case) -> Case:
    """The body glows between mirrors: all tets are visited, and a photon's work is the same at any size."""
    text = case.config.read_text()
    lines = [line for line in text.splitlines() if not line.startswith(("position", "direction"))]
    lines.insert(lines.index("[source]") + 1, "type = volume\nregion = 1")
    twin = case.config.with_stem(f"{case.name}-glowing")
    twin.write_text("\n".join([*lines, "[ambient]", "boundary = mirror\n"]))
    return Case(twin)


def generate(blocks: list[Block], folder: Path, for_mmc: bool) -> list[Case]:
    """In other processes: a child's peak memory, as the kernel reports it, starts from its parent's."""
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(4) as pool:
        return list(pool.map(write_case, blocks, [folder] * len(blocks), [for_mmc] * len(blocks)))


def meshes(bench: Bench) -> None:
    """load time, memory and rate on large generated meshes, in order and shuffled"""
    programs, photons = bench.programs, bench.photons / 10
    blocks = [
        Block(
            f"{size:.0f}-{order}",
            math.ceil((size / 6) ** (1 / 3)),
            1.0,
            ((0, 0.1, 5, 0.9, 1.37),),
            1,
            order == "shuffled",
        )
        for size in bench.mesh_sizes
        for order in ("ordered", "shuffled")
    ]
    columns = ["Tets", "Order", "Load s", "Write s", "Process s", "Host MB", "B a tet", "GPU MB", "B a tet"]
    heading(
        f"Large meshes, one gate, {photons:g} photons", *columns, "Pencil's rate", "Glowing body's", "Lost"
    )
    for block, case in zip(blocks, generate(blocks, programs.scratch / "large", False), strict=True):
        ours, glowing, check = programs.repeat(
            programs.tetmc(case, photons), programs.tetmc(glowing_twin(case), photons), programs.check(case)
        )
        cells = [number(block.tet_count), "shuffled" if block.shuffled else "ordered"]
        cells += map(ratio, (phase(ours, "load"), phase(ours, "write"), ours.seconds))
        for megabytes in ours.peak_mb, check.median(lambda run: run.get("memory.gpu")) / 1e6:
            cells += [number(megabytes), number(megabytes * 1e6 / block.tet_count)]
        row(*cells, rate(ours), rate(glowing), lost(Timings(ours.runs + glowing.runs)))
