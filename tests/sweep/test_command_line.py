"""What `tetmc run` and `tetmc info` print, and where they read and write."""

import json
import os
import pty
import re
import signal

import pytest
from support import ROOT, Program, Result, assert_same_bits


def test_the_summary_is_readable_and_info_repeats_it(cpu_job):
    cpu_job.configure({"dose": {"exposure": "10 s"}, "detector.far": {"position": (5, 5, 10), "radius": 0.3}})
    printed = cpu_job().stdout
    assert printed == cpu_job.tetmc("info", "job.hdf").stdout + "\nWrote job.hdf\n"
    summary = json.loads(cpu_job.tetmc("info", "job.hdf", "--json").stdout)
    assert summary == Result(cpu_job.folder / "job.hdf").summary
    value, error = map(float, re.search(r"absorbed +(\S+) ± (\S+)", printed).groups())
    absorbed = summary["fractions"]["absorbed"]
    assert error == pytest.approx(absorbed["error"], rel=0.05) and value == pytest.approx(
        absorbed["value"], abs=error / 10
    )
    assert "on cpu" in printed and "2 deep" in printed and "mean dose" in printed and "at 100 MHz" in printed
    assert re.findall(r"Detector (\w+).*too few photons", printed) == ["far"]


def test_quiet_and_no_output(cpu_job):
    done = cpu_job("-q", "--no-output")
    assert (done.stdout, done.stderr, cpu_job.files("*.hdf")) == ("", "", [])


def test_paths_and_the_stored_config_from_another_folder(cpu_job):
    elsewhere = cpu_job.folder / "else ; where"
    elsewhere.mkdir()
    tetmc = Program(elsewhere)
    tetmc("../job.ini", "--device", "cpu", "--set", "region.deep.musp=1 /cm", "--seed", 9)
    first = Result(elsewhere / "job.hdf")
    (elsewhere / "again.ini").write_text(first.text("/config"))
    tetmc("run", "again.ini", "--device", "cpu", "--set", "mesh.file=../job.node")
    assert_same_bits(Result(elsewhere / "again.hdf"), first)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sett", "a"], "unknown option --sett"),
        (["--set"], "--set needs a value"),
        (["--set", "region.1.mua=1", "/cm"], "quote a value"),
        (["--threads", "0"], "--threads takes"),
        (["-n", "many"], "not a number"),
        (["-o", "job.ini"], "never overwritten"),
        (["-o", "out.csv"], "only a sweep"),
        (["--resume", "--no-output"], "--resume needs"),
    ],
)
def test_bad_usage(cpu_job, arguments, message):
    done = cpu_job(*arguments, status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[run]\n".encode("utf-16"), "job.ini: the file is binary or UTF-16"),
        (b"\n[run]\nsed = 1\n", "job.ini:3: unknown key"),
    ],
)
def test_a_bad_config_is_named(cpu_job, content, message):
    (cpu_job.folder / "job.ini").write_bytes(content)
    assert message in cpu_job(status=2).stderr


@pytest.mark.parametrize("arguments", [("--json",), ("--sweep", "region.1.mus=1,2")])
def test_a_full_standard_output_is_an_error(cpu_job, arguments):
    with open("/dev/full", "w") as full, cpu_job.started(*arguments, stdout=full) as process:
        assert process.communicate()[1].count("standard output") == 1 and process.returncode == 1


def test_a_reader_that_has_gone_does_not_cost_the_result(cpu_job):
    reading, writing = os.pipe()
    os.close(reading)
    with cpu_job.started("--set", "run.precision_share=0.5", stdout=writing, stderr=writing) as process:
        assert process.wait() == 1
    os.close(writing)
    assert Result(cpu_job.folder / "job.hdf").summary["photons"] == 3000


@pytest.mark.parametrize("keeps_journal", [True, False])
def test_a_sweep_that_loses_its_pipe_offers_resume_only_with_a_journal(cpu_job, keeps_journal):
    reading, writing = os.pipe()
    os.close(reading)
    sweep = ("--sweep", "region.1.mus=1,2", *(() if keeps_journal else ("--no-output",)))
    with cpu_job.started(*sweep, stdout=writing) as process:
        message = process.communicate()[1]
    os.close(writing)
    assert process.returncode == 1 and "standard output" in message
    assert ("--resume" in message) == keeps_journal


def test_threads_bound_every_parallel_region(tetmc):
    """OpenMP reports the size of each new team. The example's mesh is large enough to be loaded by one."""
    reporting = {"OMP_NUM_THREADS": "5", "OMP_DISPLAY_AFFINITY": "true", "OMP_AFFINITY_FORMAT": "team of %N"}
    job = (ROOT / "configs/tissue.ini", "-n", 100, "--no-output", "--device", "cpu", "--threads", 2)
    done = tetmc(*job, env={**os.environ, **reporting})
    assert max(map(int, re.findall(r"team of (\d+)", done.stderr + done.stdout))) == 2


def test_a_terminal_gets_a_bar_with_the_time_left(cpu_job):
    screen, terminal = pty.openpty()
    with cpu_job.started("-n", 1e11, "--set", "run.time_limit=60 s", stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        process.communicate()
    os.close(screen)
    assert re.search(rb"\r\[[#.]{30}\] +\d+% +\d+ (s|min|h)", shown)
