"""Shell loops, and the two scripts that go with sweeps."""

import json
import os
import runpy
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from support import BINARY, ROOT, Result

from .jobs import rows_of


def test_runs_and_sweeps_at_once_in_one_folder(job):
    values = [0.5, 1, 1.5, 2]
    with ExitStack() as stack:
        runs = [stack.enter_context(job.started("--set", f"region.1.mus={mus}", "--json")) for mus in values]
        sweeps = [stack.enter_context(job.started("--sweep", f"region.1.mus={mus},3")) for mus in values]
        outputs = [process.communicate()[0] for process in runs + sweeps]
        assert [process.returncode for process in runs + sweeps] == [0] * 8
    absorbed = [json.loads(text)["fractions"]["absorbed"]["value"] for text in outputs[:4]]
    np.testing.assert_allclose(
        [float(rows_of(text)[0]["fractions.absorbed"]) for text in outputs[4:]], absorbed, rtol=1e-14
    )
    assert len(set(absorbed)) == 4
    assert Result(job.folder / "job.hdf").quantity("fractions.absorbed").value in absorbed
    assert job.files() == ["job.ele", "job.hdf", "job.ini", "job.node", "job.surface.hdf"]


def test_the_loop_script(cpu_job):
    def loop(*values):
        command = [
            ROOT / "tools/sweep_loop.sh",
            "job.ini",
            "region.top.mus",
            *values,
            "--",
            "--device",
            "cpu",
        ]
        environment = {**os.environ, "TETMC": str(BINARY), "JOBS": "2"}
        return subprocess.run(
            command, cwd=cpu_job.folder, env=environment, capture_output=True, text=True, check=False
        )

    lines = [json.loads(line) for line in loop("1", "20 /cm", "3").stdout.splitlines()]
    assert [line["value"] for line in lines] == ["1", "20 /cm", "3"]
    assert lines[1]["fractions"] == cpu_job.summary("--set", "region.1.mus=2")["fractions"]
    failed = loop("1", "-1")
    assert failed.returncode == 2 and "out of range" in failed.stderr


@pytest.mark.numeric
def test_the_plot_has_a_curve_with_error_bars_for_each_other_value(cpu_job):
    cpu_job("--sweep", "region.1.mua=0.1,0.01,0.05", "--sweep", "region.1.mus=1,2", "-o", "table.csv")
    script = ROOT / "tools/plot_sweep.py"
    subprocess.run([sys.executable, script, "table.csv", "--log-x"], cwd=cpu_job.folder, check=True)
    assert (cpu_job.folder / "sweep.png").read_bytes().startswith(b"\x89PNG")

    plot = runpy.run_path(str(script))
    columns, rows = plot["read_table"](cpu_job.folder / "table.csv")
    curves = (
        plot["draw"](rows, columns[:2], columns[0], ["fractions.absorbed"], False, False).axes[0].containers
    )
    assert [curve.get_label() for curve in curves] == ["region.1.mus = 1", "region.1.mus = 2"]
    value, error = float(rows[3]["fractions.absorbed"]), float(rows[3]["fractions.absorbed.error"])
    np.testing.assert_allclose(
        curves[1].lines[2][0].get_segments()[0], [[0.01, value - error], [0.01, value + error]]
    )
