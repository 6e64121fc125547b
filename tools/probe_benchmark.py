#!/usr/bin/env python3
"""Lays a high-density probe on a head, times its sensitivity matrix, and compares rows with exact replay.

HEAD.ini gives the mesh and the regions; its sources, detectors and [run] are not used. The sources lie on a
square lattice of 19 mm with the detectors between them, which gives channels of 13, 30 and 40 mm. Needs NumPy
and h5py.
"""

import argparse
import configparser
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, TypeAlias

import h5py
import numpy as np
from bench.programs import Programs
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

PITCH = 19.0  # mm
HEAD_RADIUS = 85.0  # Of the sphere on which the lattice is laid before it is snapped.
MOST_SENSITIVE = 200
NEAR_OPTODE = 5.0  # mm


def words(vector: Array) -> str:
    return " ".join(f"{number:.6f}" for number in vector)


def head_text(path: Path) -> str:
    """The config's tissue, with a path that works from anywhere."""
    config = configparser.ConfigParser(inline_comment_prefixes=";", interpolation=None)
    config.read(path, encoding="utf-8")
    config["mesh"]["file"] = str(path.resolve().parent / config["mesh"]["file"])
    if config.has_section("time"):
        config.remove_option("time", "gates")
    kept = [name for name in config.sections() if name.split(".")[0] in ("mesh", "ambient", "time", "region")]
    return "".join(
        f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in config[name].items()) for name in kept
    )


class Head:
    def __init__(self, programs: Programs, config: Path) -> None:
        self.programs = programs
        self.tissue = head_text(config)

    def job(self, name: str, text: str) -> Path:
        path = self.programs.scratch / f"{name}.ini"
        path.write_text(self.tissue + text, encoding="utf-8")
        return path

    def run(self, job: Path, *settings: str) -> tuple[float, float]:
        """Writes the result beside the job, and gives the seconds and the peak bytes of the whole process."""
        where = ["--device", self.programs.device, "--threads", self.programs.threads, "-n", "1e13", "-q"]
        changes = [f"--set={each}" for each in settings]
        timing, _ = self.programs.run([self.programs.tetmc_path, job, *where, *changes])
        return timing.seconds, timing.peak_bytes

    def crown(self, near: Array) -> tuple[Array, Array]:
        """The point of the scalp nearest to `near`, and the mean inward normal around it."""
        points = [near, *(near + 8 * step for step in np.vstack([np.eye(3), -np.eye(3)]))]
        text = "".join(f"[source.{i}]\nsnap = true\nposition = {words(at)}\n" for i, at in enumerate(points))
        _, report = self.programs.run([self.programs.tetmc_path, "check", self.job("crown", text), "--json"])
        sources = list(json.loads(report)["sources"].values())
        inward = np.sum([source["direction"] for source in sources], axis=0)
        return np.array(sources[0]["position"]), inward / np.linalg.norm(inward)

    def probe(self, near: Array, columns: int, rows: int) -> Path:
        top, inward = self.crown(near)
        across = np.eye(3)[np.argmin(np.abs(inward[:2]).round(1))]
        across -= inward * (across @ inward)
        axes = np.array([across, np.cross(inward, across)]) / np.linalg.norm(across)
        lattice = np.indices((rows, columns))[::-1].reshape(2, -1).T - [(columns - 1) / 2, (rows - 1) / 2]
        lines = ["name,x,y,z"]
        for letter, shift in (("S", -0.25), ("D", 0.25)):
            for number, flat in enumerate((lattice + shift) * PITCH @ axes, start=1):
                angle = np.linalg.norm(flat) / HEAD_RADIUS
                at = top + flat * np.sinc(angle / np.pi) + inward * HEAD_RADIUS * (1 - np.cos(angle))
                lines.append(f"{letter}{number}," + words(at).replace(" ", ","))
        (self.programs.scratch / "optodes.csv").write_text("\n".join(lines), encoding="utf-8")
        return self.job("probe", "[probe]\nfile = optodes.csv\nmax_separation = 45\njacobian = mua\n")


class GpuWatch(threading.Thread):
    """The most memory that the first GPU has had in use."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0.0
        query = [
            "nvidia-smi",
            "-i",
            "0",
            "--query-gpu=memory.used",
            "--format=csv,noheader,nounits",
            "-lms",
            "100",
        ]
        self.child = subprocess.Popen(query, stdout=subprocess.PIPE, text=True)
        self.start()

    def run(self) -> None:
        for line in self.child.stdout or ():
            self.peak_bytes = max(self.peak_bytes, float(line) * 2**20)

    def stop(self) -> float:
        self.child.terminate()
        self.child.wait()
        return self.peak_bytes


def dense_row(file: h5py.File, row: int, matrix: str = "jacobian_mua") -> tuple[Array, Array]:
    """Its values and their relative errors."""
    group = file["probe"][matrix]
    part = slice(*group["indptr"][row : row + 2])
    values, errors = np.zeros((2, group.attrs["shape"][1]))
    values[group["indices"][part]] = group["data"][part]
    errors[group["indices"][part]] = group["data_rel_error"][part]
    return values, errors


def report_errors(file: h5py.File, brain: list[int], on_grid: bool) -> None:
    table = file["probe/channels"]
    labels = file["grid/PointData/region" if on_grid else "VTKHDF/CellData/region"][()].ravel()
    separations, medians = table["separation"][()], []
    for row in np.flatnonzero(np.abs(separations - 30) < 3):
        values, errors = (each[np.isin(labels, brain)] for each in dense_row(file, row))
        medians.append(np.median(errors[np.argsort(values)[:MOST_SENSITIVE]]))
    print(f"{len(separations)} channels; the worst power's error is {table['power_rel_error'][()].max():.2%}")
    if medians:
        print(
            f"Median error of the {MOST_SENSITIVE} most sensitive brain cells, {len(medians)} channels of "
            f"30 mm: {np.median(medians):.2%} in the median channel, {np.max(medians):.2%} in the worst"
        )
    if on_grid:
        return
    in_brain = np.isin(file["regions/label"][()], brain)
    ratios = table["matrix_path"][()][:, in_brain].sum(axis=1) / table["mean_path"][()][:, in_brain].sum(
        axis=1
    )
    for low, high in ((0, 20), (20, 35), (35, 45)):
        chosen = ratios[(separations >= low) & (separations < high)]
        if chosen.size:
            print(
                f"Row's sum over the brain by its partial path, {chosen.size} channels under {high} mm: "
                f"mean {chosen.mean():.3f}, from {chosen.min():.3f} to {chosen.max():.3f}"
            )


def time_probe(head: Head, job: Path, options: argparse.Namespace) -> None:
    grid = ["probe.basis=grid", f"grid.spacing={options.grid}"] if options.grid else []
    watch = GpuWatch() if options.device != "cpu" and shutil.which("nvidia-smi") else None
    try:
        seconds, host_bytes = head.run(job, f"run.precision={options.precision}", *grid, *options.set)
    finally:
        gpu_bytes = watch.stop() if watch else 0
    with h5py.File(job.with_suffix(".hdf")) as file:
        summary = json.loads(file["summary"][()])
        parts = ", ".join(f"{name} {value:.1f}" for name, value in summary["seconds"].items())
        print(f"{summary['device_name']}: {seconds:.1f} s in all ({parts}), {summary['photons']:.3g} photons")
        print(f"Memory: host {host_bytes / 1e9:.2f} GB, GPU {gpu_bytes / 1e9:.2f} GB; ", end="")
        megabytes = job.with_suffix(".hdf").stat().st_size / 1e6
        print(f"{summary['matrix']['entries']:,} entries, in a file of {megabytes:.0f} MB")
        report_errors(file, options.brain, bool(grid))


def residual(values: Array, errors: Array, exact: Array, exact_errors: Array) -> str:
    """The ratio of the sums, and the root mean square difference without the noise, over the exact one's."""
    noise = np.sum((values * errors) ** 2 + (exact * exact_errors) ** 2)
    excess = max(np.sum((values - exact) ** 2) - noise, 0)
    size = np.sum(exact**2 * (1 - exact_errors**2))
    if noise > size:
        return "too noisy | | "
    return f"{values.sum() / exact.sum():.3f} | {np.sqrt(excess / size):.1%} | {np.sqrt(noise / size):.1%}"


def compare_with_replay(head: Head, job: Path, separation: float, precision: str) -> None:
    with h5py.File(job.with_suffix(".hdf")) as file:
        table = file["probe/channels"]
        row = np.argmin(np.abs(table["separation"][()] - separation))
        ends = [table[f"{kind}_position"][row] for kind in ("source", "detector")]
    pair = f"[source]\nsnap = true\nposition = {words(ends[0])}\n"
    pair += f"[detector]\nsnap = true\nradius = 1.5\nposition = {words(ends[1])}\n"
    pair += f"[run]\nimportance = detectors\nprecision_of = detectors\nprecision = {precision}\n"
    jobs = head.job("pair", pair + "[probe]\njacobian = mua musp\ncutoff = 0\n"), head.job("replay", pair)
    head.run(jobs[0])
    head.run(jobs[1], "detector.jacobian=mua mus")
    with h5py.File(jobs[0].with_suffix(".hdf")) as file, h5py.File(jobs[1].with_suffix(".hdf")) as replay:
        cells, regions = replay["VTKHDF/CellData"], json.loads(replay["summary"][()])["regions"]
        labels = cells["region"][()]
        centres = file["VTKHDF/Points"][()][file["VTKHDF/Connectivity"][()].reshape(-1, 4)].mean(axis=1)
        is_near = np.min([np.linalg.norm(centres - end, axis=1) for end in ends], axis=0) < NEAR_OPTODE
        places = {f"within {NEAR_OPTODE:g} mm of an optode": is_near}
        places |= {
            f"rest of {each['name']}": (labels == int(label)) & ~is_near for label, each in regions.items()
        }
        config = configparser.ConfigParser(interpolation=None)
        config.read_string(replay["config"][()].decode())
        reduction = np.ones(len(labels))  # musp over mus
        for label in regions:
            reduction[labels == int(label)] = 1 - config.getfloat(f"region.{label}", "g", fallback=np.nan)
        print(f"\nChannel of {np.linalg.norm(ends[0] - ends[1]):.1f} mm against replay")
        print("| Tets | mua: sum | Residual | Noise | musp: sum | Residual | Noise |\n" + "|---" * 7 + "|")
        for name, chosen in places.items():
            columns = []
            for own, exact, factor in (("mua", "mua", np.ones(len(labels))), ("musp", "mus", reduction)):
                path = f"jacobian_{exact}.detector"
                arrays = (
                    *dense_row(file, 0, f"jacobian_{own}"),
                    cells[path][()] / factor,
                    cells[path + "_rel_error"][()],
                )
                columns.append(residual(*(np.asarray(each[chosen], float) for each in arrays)))
            print(f"| {name} | {' | '.join(columns)} |")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("head", type=Path, metavar="HEAD.ini")
    add(
        "--near",
        type=float,
        nargs=3,
        required=True,
        metavar=("X", "Y", "Z"),
        help="a point near the probe's centre",
    )
    add("--brain", type=int, nargs="+", required=True, metavar="LABEL", help="the regions of the brain")
    add(
        "--lattice",
        type=int,
        nargs=2,
        default=[4, 4],
        metavar="N",
        help="sources along each side; default: 4 4",
    )
    add("--precision", default="1%", help="of every channel's power; default: 1%%")
    add("--grid", type=float, metavar="MM", help="a grid of this spacing as the basis, instead of the tets")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="for the timed run")
    add("--replay", type=float, nargs="+", default=[], metavar="MM", help="compare channels of these lengths")
    add("--replay-precision", default="0.1%", help="of those runs; default: 0.1%%")
    add("--tetmc", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "tetmc")
    add("--device", default="cpu")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--time-limit", type=float, default=3600, help="seconds for each run")
    return parser


def main() -> int:
    options = make_parser().parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        programs = Programs(
            options.tetmc.resolve(),
            None,
            None,
            options.device,
            options.threads,
            1,
            options.time_limit,
            Path(scratch),
        )
        head = Head(programs, options.head)
        job = head.probe(np.array(options.near), *options.lattice)
        time_probe(head, job, options)
        for separation in options.replay:
            compare_with_replay(head, job, separation, options.replay_precision)
    return 0


if __name__ == "__main__":
    sys.exit(main())
