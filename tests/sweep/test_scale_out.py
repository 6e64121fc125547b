"""Ranks and GPUs share a job without changing a bit of it."""

import os
import shutil
import signal
import subprocess

import pytest
from support import BINARY, Result, assert_ledger_closes, assert_same_bits

from .jobs import Job, wait_until

needs_mpi = pytest.mark.skipif(
    not shutil.which("mpirun") or not (BINARY.parent / "libtetmc_mpi.so").exists(),
    reason="needs Open MPI and the MPI module",
)
# Shared memory only, which starts fastest and needs no network. Open MPI itself leaks.
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1"]
MPIRUN += ["--mca", "btl", "self,vader", "-x", "LSAN_OPTIONS=detect_leaks=0"]
FEATURES = {
    "detector.near": {"save_photons": True, "jacobian": "mua"},
    "grid": {"spacing": 2},
    "run": {"photons": 20011},
}
SWEEP = ("--sweep", "region.1.mus=0.5:2:3", "--sweep", "region.2.mua=0.01,0.1", "-n", 1001)


def launch(job, *words):
    command = [*MPIRUN, *map(str, words)]
    return subprocess.run(command, cwd=job.folder, capture_output=True, text=True, timeout=120, check=False)


def on_ranks(job, ranks, *more):
    done = launch(job, "-n", ranks, BINARY, *job.arguments(*more))
    assert done.returncode == 0, done.stderr
    return done.stdout


@needs_mpi
def test_one_two_and_three_ranks_give_the_same_bits(job):
    job.configure(FEATURES)
    alone = job.result("alone.hdf")
    for ranks in (1, 2, 3):
        assert on_ranks(job, ranks).count("Wrote") == 1
        assert_same_bits(Result(job.folder / "job.hdf"), alone)


@needs_mpi
def test_ranks_find_the_same_targets(job):
    job.configure({**FEATURES, "run": {"photons": 5003, "importance": "detectors"}})
    on_ranks(job, 3)
    alone = job.result("alone.hdf")
    assert "plain walk" not in alone.warnings
    assert_same_bits(Result(job.folder / "job.hdf"), alone)


@needs_mpi
def test_ranks_print_the_same_table(job):
    assert on_ranks(job, 3, *SWEEP) == job(*SWEEP).stdout


@needs_mpi
def test_ranks_resume_a_run_and_stop_at_the_same_precision(job):
    target = ("-n", 1e12, "--set", "run.precision=0.3%")
    job("-n", 1001)
    on_ranks(job, 2, *target, "--resume")
    assert_same_bits(Result(job.folder / "job.hdf"), job.result("alone.hdf", *target))


@needs_mpi
def test_ranks_resume_a_sweep(cpu_job):
    sweep = ("--sweep", "run.photons=100,200,1e13", "--set", "run.time_limit=0.3 s")
    with cpu_job.started(*sweep) as process:
        printed = process.stdout.readline() + process.stdout.readline()
    table = on_ranks(cpu_job, 2, *sweep, "--resume")
    assert table.startswith(printed) and table.count("\n") == 4 and not cpu_job.files("*.sweep")


@needs_mpi
def test_a_signal_to_the_launcher_leaves_a_result(cpu_job):
    with cpu_job.started(
        "-n", 1e15, "--set", "run.checkpoint=10 ms", launcher=[*MPIRUN, "-n", "2"]
    ) as process:
        assert wait_until(lambda: cpu_job.files("*.checkpoint"), process)
        process.send_signal(signal.SIGUSR1)
        process.communicate(timeout=60)
        assert process.returncode != 0
    result = Result(cpu_job.folder / "job.hdf")
    assert result.summary["ended_by"] == "interrupt"
    assert_ledger_closes(result)


@needs_mpi
@pytest.mark.numeric
def test_a_failing_rank_ends_the_job_with_its_message(cpu_job):
    rank = ["-n", 1, "-x", "LSAN_OPTIONS=detect_leaks=0", BINARY, *cpu_job.arguments("-n", 1e13)]
    done = launch(cpu_job, *rank, ":", *rank, "--set", "mesh.file=absent")
    assert done.returncode == 2 and "on rank 1" in done.stderr and "absent" in done.stderr
    assert not cpu_job.files("*.hdf")


def test_a_run_outside_mpi_loads_none_of_it(cpu_job):
    loaded = cpu_job(env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libc.so" in loaded and "libmpi" not in loaded and "tetmc_mpi" not in loaded


def test_a_launcher_without_the_module_is_refused(cpu_job):
    program = shutil.copy(BINARY, cpu_job.folder)
    options = {
        "cwd": cpu_job.folder,
        "env": {**os.environ, "OMPI_COMM_WORLD_SIZE": "2"},
        "capture_output": True,
    }
    done = subprocess.run([program, *cpu_job.arguments()], text=True, check=False, **options)
    assert done.returncode == 1 and "--no-mpi" in done.stderr
    subprocess.run([program, *cpu_job.arguments("--no-mpi")], check=True, **options)


def started_by(variables):
    """Options for a process that a launcher has given these variables, as in "PMIX_RANK=1 SLURM_NTASKS=4"."""
    given = dict(pair.split("=") for pair in variables.split())
    return {"env": {**os.environ, "LSAN_OPTIONS": "detect_leaks=0", "OMPI_MCA_pml": "ob1", **given}}


@needs_mpi
@pytest.mark.parametrize(
    "variables", ["PMIX_RANK=1 SLURM_NTASKS=4", "PMIX_RANK=0 SLURM_STEP_NUM_TASKS=2", "PMI_RANK=2"]
)
def test_ranks_that_do_not_find_each_other_are_refused(cpu_job, variables):
    done = cpu_job(status=1, **started_by(variables))
    assert "does not see the other ranks" in done.stderr and not cpu_job.files("*.hdf")


@pytest.mark.parametrize(
    ("variables", "status", "message"),
    [
        ("PMIX_RANK=0 SLURM_NTASKS=1", 0, None),
        ("PMIX_RANK=0 SLURM_STEP_NUM_TASKS=1 SLURM_NTASKS=4", 0, None),
        ("PMIX_RANK=0", 0, None),
        ("PMI_RANK=0 PMI_SIZE=1 SLURM_NTASKS=4", 0, None),
        ("SLURM_PROCID=0 SLURM_NTASKS=4", 0, None),  # A batch script.
        ("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=4", 0, "srun --mpi=pmix"),
        ("PMIX_RANK=1", 1, "module does not load"),
    ],
)
def test_only_several_ranks_need_the_module(cpu_job, variables, status, message):
    command = [shutil.copy(BINARY, cpu_job.folder), *cpu_job.arguments()]
    done = subprocess.run(
        command, cwd=cpu_job.folder, capture_output=True, text=True, check=False, **started_by(variables)
    )
    assert done.returncode == status and bool(cpu_job.files("job.hdf")) == (status == 0)
    assert message in done.stderr if message else "MPI" not in done.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("devices", ["cuda:0,0", "cuda:all"])
def test_one_gpu_listed_twice_gives_the_same_bits(tmp_path, devices):
    one, several = Job(tmp_path, "cuda"), Job(tmp_path, devices)
    one.configure(FEATURES)
    assert_same_bits(several.result("several.hdf", "-n", 1000003), one.result("one.hdf", "-n", 1000003))
    assert several(*SWEEP).stdout == one(*SWEEP).stdout
