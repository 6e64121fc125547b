"""A run or a sweep that an earlier release left unfinished is finished by this one, in another folder."""

import csv
import gzip
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, assert_ledger_closes

JOB = ("job.ini", "--device", "cpu")
SWEEP = ("--sweep", "run.photons=1000,2000,300000")


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("format-*/interrupted")), ids=lambda path: path.parent.name
)
def checkpoint(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "job.hdf.checkpoint"
    path.write_bytes(gzip.decompress((tmp_path / "job.hdf.checkpoint.gz").read_bytes()))
    return Result(path)


def quantities(node, name=""):
    """Each value and error in a summary, by its name."""
    if isinstance(node, dict) and node.keys() == {"value", "error"}:
        return {name: (node["value"], node["error"])}
    parts = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return {key: pair for at, part in parts for key, pair in quantities(part, f"{name}.{at}").items()}


def maps(result):
    return [path for path in result.arrays if f"{path}_rel_error" in result.arrays]


def test_a_checkpoint_is_shown(tetmc, checkpoint):
    assert json.loads(tetmc("info", checkpoint.path, "--json").stdout) == checkpoint.summary


def test_its_sums_give_every_reading_and_error_again(tetmc, checkpoint):
    # With no photon left to trace, all that is written comes from the stored sums.
    tetmc(*JOB, "--resume", "-n", checkpoint.summary["photons"])
    finished = Result(tetmc.folder / "job.hdf")
    stored, again = quantities(checkpoint.summary), quantities(finished.summary)
    assert len(stored) > 90 and len(maps(checkpoint)) > 20
    for name, pair in stored.items():
        assert again[name] == pytest.approx(pair, rel=1e-6, abs=1e-9), name
    for path in maps(checkpoint):
        for part in (path, f"{path}_rel_error"):
            np.testing.assert_allclose(finished[part], checkpoint[part], rtol=1e-5, atol=1e-9, err_msg=part)
    assert not checkpoint.path.exists()


def test_resuming_adds_the_photons_that_come_next(tetmc, checkpoint):
    done = checkpoint.summary["photons"]
    tetmc(*JOB, "--resume", "-n", 2 * done)
    tetmc(*JOB, "-n", done, "-o", "half.hdf")
    tetmc(*JOB, "-n", 2 * done, "-o", "whole.hdf")
    resumed, half, whole = (Result(tetmc.folder / f"{name}.hdf") for name in ("job", "half", "whole"))
    assert resumed.summary["photons"] == 2 * done
    assert_ledger_closes(resumed)
    # The stored photons stand in for today's first half, which need not take the same paths.
    for path in maps(checkpoint):
        expected = whole[path] + (checkpoint[path] - half[path]) / 2
        assert resumed[path] == pytest.approx(expected, abs=1e-5 * np.abs(expected).max()), path


@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
def test_a_checkpoint_merges_with_a_run_of_today(tetmc, checkpoint, order):
    done = checkpoint.summary["photons"]
    tetmc(*JOB, "--seed", 2, "-n", 3 * done, "-o", "more.hdf")
    tetmc("merge", *[checkpoint.path, "more.hdf"][::order], "-o", "all.hdf")
    more, merged = Result(tetmc.folder / "more.hdf"), Result(tetmc.folder / "all.hdf")
    assert merged.summary["photons"] == 4 * done
    assert_ledger_closes(merged)
    for path in maps(checkpoint):
        expected = (checkpoint[path] + 3 * more[path]) / 4
        assert merged[path] == pytest.approx(expected, abs=1e-5 * np.abs(expected).max()), path
    for name in ("fractions.absorbed", "escaped_by_side.zmin", "sources.b.detectors.eye.power"):
        expected = (checkpoint.quantity(name).value + 3 * more.quantity(name).value) / 4
        assert merged.quantity(name).value == pytest.approx(expected, rel=1e-6)


@pytest.mark.usefixtures("checkpoint")
def test_a_sweep_keeps_its_rows_and_runs_the_rest(tetmc):
    (journal,) = tetmc.folder.glob("*.sweep")
    _, columns, *kept = journal.read_text().splitlines()
    table = tetmc(*JOB, *SWEEP, "--resume").stdout
    assert table.splitlines()[1:-1] == kept and not journal.exists()
    header, _, before, last = csv.reader(io.StringIO(table))
    assert header == ["run.photons", *json.loads(columns)] and len(last) == len(header)
    assert last[:2] == ["300000", "300000"]

    # The new row has its numbers in the columns of the old ones.
    def readings(row):
        cells = dict(zip(header, row, strict=True))
        names = [name for name in header if name.endswith((".absorbed", ".mean_fluence", "eye.power"))]
        return Estimate(*(np.array([float(cells[name + end]) for name in names]) for end in ("", ".error")))

    assert_agrees(readings(last), readings(before))
