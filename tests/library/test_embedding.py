"""The library inside another program, which is library_host.c."""

import os
import shutil
import subprocess

import h5py
import pytest
from support import BINARY, Result, assert_same_bits
from support.workshop import contents

HOST = BINARY.parent / "library_host"
pytestmark = pytest.mark.skipif(not HOST.exists(), reason="needs the build folder's library_host")


def host(folder, task, **environment):
    """What it prints. The library itself prints nothing."""
    environment = {**os.environ, "LC_ALL": "C", **environment}
    done = subprocess.run(
        [HOST, task], cwd=folder, env=environment, capture_output=True, text=True, timeout=200
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.skipif(not os.path.exists("/usr/share/i18n/locales/de_DE"), reason="needs the package locales")
def test_every_call_gives_the_same_in_a_german_host(workshop, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    folder, plain = workshop.folder, tmp_path / "plain"
    stocked = shutil.copytree(folder, tmp_path / "stocked")
    in_c = host(folder, "every-call")
    folder.rename(plain)
    stocked.rename(folder)
    # glibc leaks a copy of LOCPATH.
    in_german = host(
        folder, "every-call", LC_ALL="de_DE", LOCPATH=str(tmp_path), LSAN_OPTIONS="detect_leaks=0"
    )

    def findings(printed):
        return [
            line for line in printed.splitlines()[1:] if "seconds" not in line and "available" not in line
        ]

    assert in_c.startswith("0.5\n") and in_german.startswith("0,5\n")
    assert findings(in_german) == findings(in_c)
    assert all(f"\n{callback}: " in in_c for callback in ("warning", "import", "slice", "csv", "report"))
    made, expected = contents(folder), contents(plain)
    assert made.keys() == expected.keys() >= {"layers.ini", "meshed.node", "slice.png", "sweep.csv"}
    assert [name for name in made if not name.endswith(".hdf") and made[name] != expected[name]] == []
    for name in ("run.hdf", "merged.hdf", "saved.hdf"):
        assert_same_bits(Result(folder / name), Result(plain / name))
        assert Result(folder / name).text("/config") == Result(plain / name).text("/config")


@pytest.mark.parametrize("task", ["two-threads", "fork"])
def test_two_at_once_each_get_what_one_alone_does(workshop, task):
    host(workshop.folder, task)
    workshop("job.ini", "--device", "cpu")
    for name in ("first.hdf", "second.hdf"):
        assert_same_bits(Result(workshop.folder / name), Result(workshop.folder / "job.hdf"))


def test_a_host_outlives_failed_writes_and_keeps_hdf5s_exit_handler(workshop):
    before = contents(workshop.folder).keys()
    host(workshop.folder, "size-limit")
    assert contents(workshop.folder).keys() - before == {"own.hdf"}
    with h5py.File(workshop.folder / "own.hdf") as own:
        assert list(own) == ["unclosed"]


def test_no_call_replaces_what_an_earlier_call_has_read(workshop):
    before = contents(workshop.folder)
    assert host(workshop.folder, "inputs").count("an input is never overwritten") == 9
    assert contents(workshop.folder) == before
