"""Runs tetmc, MMC and the yardstick, each under a time limit, and reads what they print."""

import json
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import nan
from pathlib import Path
from typing import Any

from .cases import Case


class ChildFailed(Exception):
    pass


@dataclass(frozen=True)
class Timing:
    """One run. NaN stands for what was not measured."""

    seconds: float = nan  # The whole process.
    peak_bytes: float = nan
    rate: float = nan  # Photons per ms of transport.
    absorbed: float = nan
    summary: dict[str, Any] = field(default_factory=dict)

    def get(self, dotted_name: str) -> Any:
        node: Any = self.summary
        for key in dotted_name.split("."):
            node = node.get(key, nan) if isinstance(node, dict) else nan
        return node


@dataclass(frozen=True)
class Timings:
    """The repeats of one run."""

    runs: list[Timing]

    def median(self, of: Callable[[Timing], float]) -> float:
        return statistics.median(map(of, self.runs or [Timing()]))

    @property
    def rate(self) -> float:
        return self.median(lambda run: run.rate)

    @property
    def seconds(self) -> float:
        return self.median(lambda run: run.seconds)

    @property
    def peak_mb(self) -> float:
        return self.median(lambda run: run.peak_bytes) / 1e6

    @property
    def absorbed(self) -> float:
        return self.median(lambda run: run.absorbed)


Job = Callable[[], Timing]
Reader = Callable[[Path], None]


@dataclass
class Programs:
    tetmc_path: Path
    mmc_path: Path | None
    yardstick_path: Path | None
    device: str
    threads: int
    repeats: int
    time_limit: float
    scratch: Path
    failures: int = 0
    device_name: str = ""

    def repeat(self, *jobs: Job | None) -> list[Timings]:
        """Takes turns, so that a drifting clock favours none. A job that fails is reported and left out."""
        results = [Timings([]) for _ in jobs]
        for turn in range(self.repeats):
            for job, result in zip(jobs, results, strict=True):
                if job and len(result.runs) == turn:
                    try:
                        result.runs.append(job())
                    except ChildFailed as failure:
                        self.report(failure)
        return results

    def report(self, failure: ChildFailed) -> None:
        self.failures += 1
        print(f"benchmark: {failure}", file=sys.stderr)

    def run(self, command: list[object], folder: Path | None = None) -> tuple[Timing, str]:
        words = list(map(str, command))
        environment = {**os.environ, "OMP_NUM_THREADS": str(self.threads)}
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            child = subprocess.Popen(
                words, cwd=folder or self.scratch, env=environment, stdout=output, stderr=errors
            )
            timer = threading.Timer(self.time_limit, os.kill, (child.pid, signal.SIGKILL))
            timer.start()
            try:
                _, status, usage = os.wait4(child.pid, 0)
            finally:
                timer.cancel()
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            text, complaint = output.read(), errors.read()
        if seconds >= self.time_limit:
            raise ChildFailed(f"{' '.join(words)}: stopped at the time limit of {self.time_limit:g} s")
        if child.returncode:
            raise ChildFailed(f"{' '.join(words)}: status {child.returncode}: {(complaint or text)[-500:]}")
        return Timing(seconds, usage.ru_maxrss * 1024), text

    def _tetmc(self, case: Case, photons: float, *arguments: str) -> tuple[Timing, str]:
        where = ["--device", self.device, "--threads", self.threads]
        return self.run([self.tetmc_path, case.config, "-n", int(photons), *where, *arguments])

    def tetmc(
        self,
        case: Case,
        photons: float,
        *settings: str,
        maps: bool = True,
        reader: Reader | None = None,
    ) -> Job:
        """`reader` sees the result file before it is removed."""
        path = self.scratch / "result.hdf"
        output = ["-o", str(path)] if maps else ["--no-output"]

        def job() -> Timing:
            timing, text = self._tetmc(
                case, photons, "--json", *output, *(f"--set={each}" for each in settings)
            )
            if reader:
                reader(path)
            for result in self.scratch.glob("*.hdf"):
                result.unlink()
            timing = replace(timing, summary=json.loads(text))
            self.device_name = timing.get("device_name")
            return replace(
                timing, rate=timing.get("photons_per_ms"), absorbed=timing.get("fractions.absorbed.value")
            )

        return job

    def sweep(self, case: Case, photons: float, key: str, low: float, high: float, points: int) -> Job:
        def job() -> Timing:
            timing, text = self._tetmc(case, photons, f"--sweep={key}={low:g}:{high:g}:{points}")
            if len(text.splitlines()) != points + 1:
                raise ChildFailed(f"the sweep of {case.name} did not print {points} rows")
            return timing

        return job

    def check(self, case: Case) -> Job:
        def job() -> Timing:
            timing, text = self.run([self.tetmc_path, "check", case.config, "--json"])
            return replace(timing, summary=json.loads(text))

        return job

    def mmc_folder(self, case: Case) -> Path:
        """MMC writes its results, and the adjacency that speeds its next start, beside its input."""
        source, folder = case.config.parent / "mmc", self.scratch / f"mmc-{case.mesh}"
        if not folder.exists():
            folder.mkdir()
            for path in [source / f"{case.mesh}.json", *source.glob(f"*_{case.mesh}.dat")]:
                shutil.copyfile(path, folder / path.name)
        return folder

    def mmc(self, case: Case, photons: float, method: str = "S", *options: str) -> Job | None:
        """Method S tallies by tet, and G on 1 mm voxels."""
        if not self.mmc_path or not (case.config.parent / "mmc" / f"{case.mesh}.json").exists():
            return None
        folder = self.mmc_folder(case)
        where = ["-c", "sse", "-G", -1] if self.device == "cpu" else ["-c", "cuda", "-G", 1]
        command = [self.mmc_path, "-f", f"{case.mesh}.json", "-n", int(photons), *where]
        command += ["-M", method, "-C", 0, "-b", 1, "-D", "T", "-F", "bin", *options]

        def job() -> Timing:
            timing, text = self.run(command, folder)
            plain = re.sub(r"\x1b\[[0-9;]*m", "", text)
            rate, absorbed = (
                re.findall(r"([\d.]+) photon/ms", plain),
                re.findall(r"absorbed: ([\d.]+)%", plain),
            )
            if not rate or not absorbed:
                raise ChildFailed(f"MMC printed no rate or absorbed fraction for {case.name}: {plain[-500:]}")
            return replace(timing, rate=float(rate[-1]), absorbed=float(absorbed[-1]) / 100)

        return job

    def _yardstick(self, case: Case, photons: float, *variant: str) -> dict[str, Timing]:
        _, text = self.run([self.yardstick_path, case.config.with_suffix(""), int(photons), *variant])
        rows = re.findall(r"^(\S+) +(\d+) ph/ms .* abs ([\d.]+)", text, re.MULTILINE)
        if not rows:
            raise ChildFailed(f"the yardstick printed no rate for {case.name}: {text[-500:]}")
        return {name: Timing(rate=float(rate), absorbed=float(absorbed)) for name, rate, absorbed in rows}

    def yardstick(self, case: Case, photons: float) -> dict[str, Job]:
        """Jobs for `flat` and for the two fastest variants that tally correctly, found in a shorter run."""
        if not self.yardstick_path or not case.config.with_suffix(".case").exists():
            return {}
        try:
            trial = self._yardstick(case, photons / 5)
        except ChildFailed as failure:
            self.report(failure)
            return {}
        correct = [name for name in trial if not name.endswith(("no-tally", "float32"))]
        fastest = sorted(correct, key=lambda name: trial[name].rate)[-2:]

        def job(name: str) -> Job:
            return lambda: self._yardstick(case, photons, name)[name]

        return {name: job(name) for name in ["flat", *fastest]}
