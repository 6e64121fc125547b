"""Photons that are lost, and photons that will not end."""

import re
import signal
import subprocess
import time

import numpy as np
import pytest
from support import BINARY, SANITIZED, Result, box, cube, medium, merged, pencil

# The program promises 2; tests share the cores with others.
STOP_SECONDS = 10 if SANITIZED else 4


def mirrored_cavity(share, photons):
    """A share of the photons start in a hollow with mirrors for walls, and reflect until given up."""
    hollow = cube(3, lambda at: np.abs(at - (0, 0, 5)).max(axis=1) > 1)
    return hollow, {
        "run": {"photons": photons},
        "ambient": {"boundary": "mirror", "reentry": True},
        "region.1": medium(100),
        "source.sound": pencil((4, 4, 1)),
        "source.caught": pencil((0, 0, 5), (1, 2, 3), power=share),
    }


def test_a_lost_photon_fails_a_small_run_and_can_be_traced_alone(simulate):
    path = simulate.prepare(*mirrored_cavity(0.002, 1000))
    device = ("--device", simulate.device)
    message = simulate.run(path, *device, status=1).stderr
    assert "more than 1 in a million" in message and not path.with_suffix(".hdf").exists()
    advice = re.search(r"`(--set run.only_photon=(\d+) --no-output)`", message)
    alone = simulate.run(path, *device, *advice[1].split(), status=1).stderr
    place = re.search(rf"1 of 1 photons got stuck.*photon {advice[2]} ended at (\S+) (\S+) (\S+) mm", alone)
    assert np.abs(np.array(place.groups(), float) - (0, 0, 5)).max() == pytest.approx(5 / 3, abs=1e-4)
    simulate.run(path, *device, "-n", int(advice[2]))  # It was the first.


def trapped():
    """Total reflection holds each photon for 2e7 visits."""
    return box(-0.05, 0.05, 4), {
        "region.1": medium(n=1.5),
        "source": pencil((0.011, 0.007, 0.003), (1, 1.05, 0.97)),
    }


def assert_cut_short(result, ended_by):
    assert (
        result.summary["ended_by"] == ended_by and result.summary["cut_photons"] == result.summary["photons"]
    )
    assert result.quantity("fractions.timed_out").value == pytest.approx(1)
    assert "still in flight" in result.warnings


@pytest.mark.parametrize("photons", [1, 1e6])
def test_a_time_limit_stops_trapped_photons(simulate, photons):
    mesh, config = trapped()
    result = simulate(mesh, merged(config, {"run": {"time_limit": "0.2 s", "photons": photons}}))
    assert_cut_short(result, "time_limit")
    assert result.summary["seconds"]["transport"] < 0.2 + STOP_SECONDS


@pytest.mark.numeric
def test_so_does_an_interrupt(simulate):
    path = simulate.prepare(*trapped())
    command = [BINARY, path, "--device", simulate.device, "-q"]
    with subprocess.Popen(command, cwd=simulate.folder, stderr=subprocess.PIPE, text=True) as child:
        time.sleep(3 if simulate.device == "cuda" else 1)
        child.send_signal(signal.SIGINT)
        warnings = child.communicate(timeout=STOP_SECONDS)[1]
    assert_cut_short(Result(path.with_suffix(".hdf"), warnings), "interrupt")
