"""Fixtures shared by the end-to-end tests. Their helpers are in the `support` package."""

import functools
import os
import tempfile
from collections import Counter
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import SANITIZED, Program, Simulator, block  # noqa: E402
from support.workshop import copy_into, stock  # noqa: E402


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line("markers", "gpu: runs on a CUDA device; $TETMC_REQUIRE_GPU=1 forbids skipping it")
    config.addinivalue_line("markers", "numeric: only checks numbers, so the sanitized pass leaves it out")
    config.addinivalue_line("markers", "study: long, so on a CPU it runs only with $TETMC_TEST_ALL=1")
    # xdist's controller cannot import the package to report its warnings. Tests that care catch them.
    config.addinivalue_line("filterwarnings", "ignore::UserWarning")


def pytest_collection_modifyitems(items: "list[pytest.Item]") -> None:
    if os.environ.get("TETMC_TEST_ALL") == "1":
        return
    for item in items:
        if item.get_closest_marker("study") and not item.get_closest_marker("gpu"):
            item.add_marker(pytest.mark.skip(reason="a long study; TETMC_TEST_ALL=1 runs it"))
        elif SANITIZED and item.get_closest_marker("numeric"):
            item.add_marker(pytest.mark.skip(reason="the plain build gives the same numbers"))


def pytest_terminal_summary(terminalreporter) -> None:
    """One line for each reason to skip."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} x {reason}")


@functools.cache
def why_no_gpu() -> str:
    """What the program says when it cannot run on a GPU; empty if it can."""
    with tempfile.TemporaryDirectory() as folder:
        simulator = Simulator(Path(folder), "cuda")
        done = simulator.run(simulator.prepare(*block()), "-n", 1, "--device", "cuda", status=None)
    return "" if done.returncode == 0 else done.stderr.strip() or f"exit status {done.returncode}"


@pytest.fixture(autouse=True)
def _skip_without_gpu(request: pytest.FixtureRequest) -> None:
    # Where a GPU is required the test just runs, and `--device cuda` fails it if there is none.
    optional = request.node.get_closest_marker("gpu") and os.environ.get("TETMC_REQUIRE_GPU") != "1"
    if optional and why_no_gpu():
        pytest.skip(why_no_gpu())


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request: pytest.FixtureRequest) -> str:
    """Runs the test once on each back end."""
    return str(request.param)


@pytest.fixture
def tetmc(tmp_path: Path) -> Program:
    """`tetmc(*arguments, status=0)` runs the program in `tmp_path` and checks its exit status."""
    return Program(tmp_path)


@pytest.fixture
def simulate(tmp_path: Path, device: str) -> Simulator:
    """`simulate(mesh, config, *arguments)` gives a `Result`; the test runs once on each back end."""
    return Simulator(tmp_path, device)


@pytest.fixture
def simulate_cpu(tmp_path: Path) -> Simulator:
    """`simulate`, for what does not depend on the back end."""
    return Simulator(tmp_path, "cpu")


@pytest.fixture(scope="session")
def _stocked(tmp_path_factory: "pytest.TempPathFactory") -> Path:
    return stock(tmp_path_factory.mktemp("workshop"))


@pytest.fixture
def workshop(_stocked: Path, tmp_path: Path) -> Program:
    """The program, in a folder that has an input for each of its commands."""
    return copy_into(_stocked, tmp_path / "workshop")
