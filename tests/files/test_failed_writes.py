"""A write that fails gives status 1 and a message, and leaves no temporary or broken file."""

import os
import resource

import pytest
from support.workshop import contents

COMMANDS = [
    "job.ini --device cpu -o out.hdf",
    "job.ini --device cpu -o a.hdf --seed 1 -n 3000 --resume",
    "job.ini --device cpu --sweep-table table.csv -o out.hdf",
    "job.ini --device cpu --sweep-table table.csv -o out.csv",
    "merge a.hdf b.hdf -o a.hdf",
    "check job.ini -o out.hdf",
    "smooth a.hdf --device cpu -o out.hdf",
    "smooth a.hdf --device cpu -o out.nii.gz",
    "crop a.hdf --size 6 --at 0,0,5 -o out.hdf",
    "export a.hdf --array region -o scan.nii",
    "slice a.hdf --size 100 -o out.png",
    "mesh shapes.ini -o out",
    "import layers.mci -o out",
    "init out",
]


def limited_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_that_cannot_grow(workshop, command):
    folder = workshop.folder
    environment = {**os.environ, "TMPDIR": str(folder)}
    before = contents(folder)
    workshop(*command.split(), env=environment)
    written = {name: data for name, data in contents(folder).items() if before.get(name) != data}
    largest = max(map(len, written.values()))

    # At the first byte, in the middle, and among the last bytes, which HDF5 writes as it closes the file.
    for size in (0, largest // 2, largest - min(500, largest // 4)):
        for name in written:
            (folder / name).unlink(missing_ok=True)
        for name in written.keys() & before.keys():
            (folder / name).write_bytes(before[name])
        done = workshop(*command.split(), status=1, env=environment, **limited_to(size))
        assert "cannot write" in done.stderr and "HDF5" not in done.stderr
        # A sweep keeps its journal, and a command with several outputs those that it has finished.
        left = {name: data for name, data in contents(folder).items() if not name.endswith(".sweep")}
        assert {name: left[name] for name in before} == before
        assert all(data == written.get(name) for name, data in left.items() if name not in before)
        assert not list(folder.glob("tetmc-*"))
