"""The same config and seed give the same bits."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import (
    SANITIZED,
    Result,
    Simulator,
    assert_agrees,
    assert_ledger_closes,
    assert_same_bits,
    cube,
    medium,
    merged,
)

from .bodies import camera, core_label, phantom


def everything(photons):
    """Every kind of tally at once, on a body with a notch that light crosses to enter again."""
    _, config = phantom(photons)
    mesh = cube(4, lambda at: core_label(at) * ~((at[:, 0] > 2.5) & (np.abs(at[:, 2] - 5) < 2.5)))
    return mesh, {
        "run": {"photons": photons, "separate_sources": True, "roulette": 0.05},
        "ambient": {"reentry": True, "boundary_ymin": "mirror", "boundary_ymax": "absorbing"},
        "time": {"stop": 0.3, "gates": 3},
        "grid": {"spacing": 1.7},
        "region.1": config["region.1"],
        "region.2": medium(0.1, 2, 0.8, 1.5, g2=-0.3, g2_share=0.1),
        "source.beam": {**config["source"], "type": "gaussian", "waist": 3},
        "source.glow": {"type": "volume", "region": 2, "power": 0.3},
        "detector.disk": {
            "position": (-2, 1, 0),
            "radius": 2,
            "frequencies": "200 MHz",
            "save_photons": True,
            "jacobian": "mua mus",
        },
        "detector.rings": {"type": "rings", "position": (-5, 0, 5), "radius": 4, "rings": 4},
        **camera((0, 0, 11), (0, 0, -1), 10, 5),
    }


def gated_grid(photons):
    mesh, config = phantom(photons)
    return mesh, merged(config, {"time": {"stop": 0.2, "gates": 4}, "grid": {"spacing": 1}})


jobs = pytest.mark.parametrize("job", [phantom, gated_grid, everything])


@jobs
@pytest.mark.numeric
def test_threads_do_not_change_the_bits(simulate_cpu, job):
    first, *others = (simulate_cpu(*job(10_007), "--threads", threads) for threads in (1, 2, 7))
    for other in others:
        assert_same_bits(first, other)


def run_with(simulate, job, instructions, flag):
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {instructions}")
    result = simulate(*job, env={**os.environ, "TETMC_CPU": instructions})
    assert result.summary["device_name"].endswith(instructions)
    return result


@jobs
@pytest.mark.numeric
def test_avx2_and_avx512_give_the_same_bits(simulate_cpu, job):
    wide = run_with(simulate_cpu, job(5003), "avx512", "avx512vl")
    assert_same_bits(wide, run_with(simulate_cpu, job(5003), "avx2", "avx2"))


@jobs
@pytest.mark.numeric
def test_the_portable_path_agrees(simulate_cpu, job):
    portable = run_with(simulate_cpu, job(100_003), "portable", "processor")
    assert_ledger_closes(portable)
    usual = simulate_cpu(*job(200_000), "--seed", 2)
    assert_agrees(portable.paths, usual.paths, sees=0.05)
    bright = usual.sides.value > 0.1
    assert_agrees(portable.sides[bright], usual.sides[bright], sees=0.05)
    assert_agrees(portable.sides, usual.sides)


@pytest.mark.skipif(not SANITIZED, reason="for the sanitized build")
@jobs
@pytest.mark.parametrize(("instructions", "flag"), [("portable", "processor"), ("avx512", "avx512vl")])
def test_the_other_paths_keep_to_their_memory(simulate_cpu, job, instructions, flag):
    assert_ledger_closes(run_with(simulate_cpu, job(503), instructions, flag))


@jobs
@pytest.mark.gpu
def test_gpu_runs_repeat(tmp_path, job):
    simulate = Simulator(tmp_path, "cuda")
    first, *others = (simulate(*job(2_000_003)) for _ in range(3))
    assert first.summary["device"] == "cuda"
    for other in others:
        assert_same_bits(first, other)


def test_every_bit_of_the_seed_counts(simulate):
    seeds = [0, 1, 2**32, 2**63, 2**64 - 1]
    results = [simulate(*phantom(500), "--seed", seed) for seed in seeds]
    assert [int(result.summary["seed"]) for result in results] == seeds
    assert len(np.unique([result.quantity("fractions.absorbed").value for result in results])) == len(seeds)


def test_the_stored_config_repeats_the_run(simulate):
    first = simulate(*everything(3000), "--seed", 77, "--set", "region.1.mua=0.123456789012")
    (simulate.folder / "again.ini").write_text(first.text("/config"))
    simulate.run("again.ini", "--device", simulate.device)
    assert_same_bits(first, Result(simulate.folder / "again.hdf"))
