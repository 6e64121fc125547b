"""What a fit says and writes, above all when its values are not to be trusted."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import BINARY, ROOT, Estimate, assert_agrees
from sweep.test_scale_out import launch, needs_mpi

from .conftest import MEASURED
from .problems import REFLECTANCE, TRANSMITTANCE, estimates, read_table

R, T = MEASURED.values()
HEADINGS = f"{REFLECTANCE},{TRANSMITTANCE}\n"


def report_of(quick, *more, **options):
    done = quick("--json", *more, **options)
    report = json.loads(done.stdout)
    assert done.stderr == "".join(f"tetmc: warning: {warning}\n" for warning in report["warnings"])
    del report["seconds"]
    return report


def test_the_report_the_config_and_the_residuals_agree(quick):
    report = report_of(quick, "--residuals", "left.csv", "--error", "1%")
    assert_agrees(estimates(report), [0.2, 2])
    parts = [estimates(report, name).error for name in ("data_error", "noise_error")]
    assert np.hypot(*parts) == pytest.approx(estimates(report).error) and np.min(parts) > 0
    used = json.loads(quick.tetmc("slab.fit.ini", "--json", "-n", 1, "--no-output").stdout)["regions"]["2"]
    assert [used["mua"], used["mus"]] == pytest.approx(estimates(report).value)
    table = read_table((quick.folder / "left.csv").read_text())
    assert list(table["column"]) == list(MEASURED)
    assert table["measured_error"].astype(float) == pytest.approx([R / 100, T / 100])
    assert table["fitted"].astype(float) == pytest.approx([R, T], rel=1e-3)
    shown = quick("--error", "1%").stdout
    assert f"{report['correlations'][1][0]:.3f}" in shown and "Converged after" in shown


@pytest.mark.numeric
def test_the_residuals_are_plotted(quick):
    quick("--residuals", "left.csv")
    for table, status in (("left.csv", 0), ("data.csv", 2)):
        command = [sys.executable, ROOT / "tools/plot_fit.py", table, "-o", f"{table}.svg"]
        assert subprocess.run(command, cwd=quick.folder, check=False).returncode == status
    assert [path.name for path in quick.folder.glob("*.svg")] == ["left.csv.svg"]


def test_a_whole_table_of_a_sweep_is_data(quick):
    truth = ("--set", "region.2.mua=0.2", "--set", "region.2.mus=2", "-n", 5000, "--no-output")
    table = quick.tetmc("slab.ini", *truth, "--sweep", "ambient.n=1,1.33").stdout
    whole = report_of(quick, data=table)
    assert estimates(whole).value == pytest.approx([0.2, 2], rel=0.2)
    chosen = report_of(quick, "--use", "escaped_by_side.zmin", "--use", TRANSMITTANCE)
    assert [each["ambient.n"] for each in chosen["residuals"]] == [1, 1, 1.33, 1.33]


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffSample 7\r\n\r\n{REFLECTANCE} (%);{TRANSMITTANCE} (%)\r\n21,5;41,5\r\n;\r\n",
        f'"","{REFLECTANCE}","{TRANSMITTANCE}"\n"1",0.215,NA\n"2",NA,0.415\n',
        f"name\t{REFLECTANCE}\t{TRANSMITTANCE.upper()}\nleft, 1,5\t21.5%\t4.15E-01\n",
    ],
)
def test_the_data_read_as_spreadsheets_save_them(quick, text):
    clean = report_of(quick, data=f"{HEADINGS}0.215,0.415\n")
    assert report_of(quick, data=text)["parameters"] == clean["parameters"]


def test_a_value_at_its_bound(quick):
    report = report_of(quick, vary=["region.2.mua=0:1/cm", "region.2.mus=0.1:10"])
    assert [each["at_bound"] for each in report["parameters"]] == [True, False]
    assert report["parameters"][0]["value"] == 0.1
    assert "`region.2.mua` is at its upper bound" in report["warnings"][0]
    assert "does not explain the data" in report["warnings"][1]


def test_a_clear_sample_arrives_at_zero(quick):
    report = report_of(quick, "--error", "0.01", data=f"{HEADINGS}0.4,0.62\n")
    assert report["parameters"][0]["value"] == 0 and "at its lower bound" in report["warnings"][0]


def test_keys_that_do_the_same_cannot_be_told_apart(quick):
    tissue = ("--set", "run.wavelength=700", "--set", "region.2.melanin=0.2%")
    vary = ["region.2.mua=0:1", "region.2.melanin=0:5%", "region.2.mus=0.1:10"]
    report = report_of(quick, *tissue, vary=vary, data=f"{HEADINGS}{R},{T}\n{R},{T}\n")
    assert [each["determined"] for each in report["parameters"]] == [False, False, True]
    assert [each["error"] for each in report["parameters"][:2]] == [None, None]
    assert "cannot tell `region.2.mua` apart from `region.2.melanin`" in report["warnings"][0]
    assert_agrees(estimates(report)[2], 2, sees=0.5)


@pytest.mark.numeric
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_noise_in_the_derivatives_does_not_pass_for_information(quick, seed):
    """Absorbed light is only what is left of the other two, so three keys are one too many."""
    data = f"fractions.absorbed,{HEADINGS}{1 - R - T},{R},{T}\n"
    vary = ["region.2.mua=0:1", "region.2.mus=0.1:100", "region.2.g=0:0.95"]
    report = report_of(quick, "--error", "0.2%", "--seed", seed, "-n", 2e4, vary=vary, data=data)
    assert not any(each["determined"] for each in report["parameters"][1:])
    assert any(
        "cannot tell" in each and "`region.2.mus`" in each and "`region.2.g`" in each
        for each in report["warnings"]
    )


def test_a_key_that_changes_nothing(quick):
    report = report_of(quick, vary=["region.2.mua=0:1", "region.1.g=0:0.9"])
    assert any("do not determine `region.1.g`" in warning for warning in report["warnings"])


def test_data_without_errors_get_their_scatter(quick):
    factors = 1 + 0.05 * np.random.default_rng(1).standard_normal((200, 2))
    report = report_of(quick, data=HEADINGS + "".join(f"{r},{t}\n" for r, t in factors * [R, T]))
    assert_agrees(Estimate(report["scatter"], 0.05 / np.sqrt(2 * factors.size)), 0.05, slack=0.005)
    assert_agrees(estimates(report), [0.2, 2])


def test_a_fit_that_does_not_converge_fails_and_keeps_the_earlier_one(quick):
    (quick.folder / "slab.fit.ini").write_text("earlier")
    report = report_of(quick, "--max-iterations", 1, status=1)
    assert not report["converged"] and "did not converge" in report["warnings"][0]
    assert (quick.folder / "slab.fit.ini").read_text() == "earlier"


def test_ctrl_c_reports_the_last_iteration_and_writes_nothing(quick):
    command = [BINARY, *map(str, quick.arguments("-n", 1e13))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=quick.folder, text=True, **pipes) as process:
        assert process.stdout.readline().startswith("Iteration")
        process.send_signal(signal.SIGINT)
        shown, complaints = process.stdout.read(), process.stderr.read()
    assert process.returncode == -signal.SIGINT and "interrupted" in complaints
    assert "region.2.mus" in shown and "NOT converged" in shown
    assert not list(quick.folder.glob("*.fit.*"))


@needs_mpi
def test_ranks_give_the_same_fit_and_share_a_refusal(quick):
    done = launch(quick, "-n", 2, BINARY, *quick.arguments("--json"))
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["parameters"] == report_of(quick)["parameters"]
    done = launch(quick, "-n", 2, BINARY, *quick.arguments("--use", TRANSMITTANCE))
    assert done.returncode == 2 and "fewer data" in done.stderr
