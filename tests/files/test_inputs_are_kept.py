"""No output replaces an input, under any name, unless it holds all that the input did."""

import os

import pytest
from support import Result, assert_same_bits
from support.workshop import contents

RUN = "job.ini --device cpu"
SWEEP = f"{RUN} --sweep region.1.mua=0.01,0.02"


def assert_refused(tetmc, command):
    before = contents(tetmc.folder)
    done = tetmc(*command.split(), status=2, timeout=60)
    assert "an input is never overwritten" in done.stderr and not done.stdout
    assert contents(tetmc.folder) == before


# With this many photons, a refusal that came only after the run would not come in time.
@pytest.mark.parametrize("name", ["job.ini", "body.node", "./body.ele", "phase.txt", "lamp.png"])
@pytest.mark.parametrize("more", ["", "--resume"])
def test_a_run_keeps_each_of_its_inputs(workshop, name, more):
    assert_refused(workshop, f"{RUN} -n 1e13 -o {name} {more}")


@pytest.mark.parametrize(
    "command",
    [
        f"{RUN} --set grid.like=scan.nii -o scan.nii",
        f"{RUN} --set mesh.file=a.hdf -o a.hdf",
        f"{RUN} --sweep-table table.csv -o table.csv",
        "check a.hdf -o a.hdf",
        "smooth scan.nii -o scan.nii",
        "smooth a.hdf --errors scan.nii -o scan.nii",
        "crop scan.nii --size 2 --at 0,0,5 -o scan.nii",
        "mesh shapes.ini -o made --poly shapes.ini",
    ],
)
def test_each_command_keeps_its_inputs(workshop, command):
    assert_refused(workshop, command)


@pytest.mark.parametrize(
    ("original", "alias", "command"),
    [
        ("body.node", "out.hdf", f"{RUN} -o out.hdf"),
        ("body.ele", "job.hdf", RUN),
        ("phase.txt", "out.surface.hdf", f"{RUN} -o out.hdf"),
        ("lamp.png", "out.grid.hdf", f"{RUN} -o out.hdf"),
        ("job.ini", "out.hdf.checkpoint", f"{RUN} -o out.hdf"),
        ("job.ini", "out.hdf.checkpoint", f"{RUN} -o out.hdf --resume"),
        ("body.ele", "out.2.surface.hdf", f"{SWEEP} -o out.hdf"),
        ("body.ele", "out.csv", f"{SWEEP} -o out.csv"),
        ("points.csv", "out.1.hdf", f"{RUN} --sweep region.1.phase_function=phase.txt,points.csv -o out.hdf"),
        ("body.ele", "out.hdf", "check body.node -o out.hdf"),
        ("job.ini", "out.hdf", "check job.ini -o out.hdf"),
        ("a.hdf", "out.surface.hdf", "merge a.hdf b.hdf -o out.hdf"),
        ("a.hdf", "out.nii", "export a.hdf -o out.nii"),
        ("points.csv", "out.hdf", "crop a.hdf --size 2 --points points.csv -o out.hdf"),
        ("a.hdf", "out.png", "slice a.hdf -o out.png"),
        ("body.ele", "out-1.png", "slice body.node --stack 2 --plane z -o out.png"),
        ("shapes.ini", "out.ele", "mesh shapes.ini -o out"),
        ("layers.mci", "out.ini", "import layers.mci -o out --force"),
    ],
)
def test_a_link_to_an_input_is_that_input(workshop, original, alias, command):
    for link in (os.symlink, os.link):
        link(workshop.folder / original, workshop.folder / alias)
        assert_refused(workshop, command)
        (workshop.folder / alias).unlink()


def test_a_merge_may_replace_one_of_its_runs(workshop):
    workshop("merge", "a.hdf", "b.hdf", "-o", "both.hdf")
    workshop("merge", "a.grid.hdf", "a.hdf", "a.surface.hdf", "b.hdf", "-o", "a.hdf")
    assert_same_bits(Result(workshop.folder / "a.hdf"), Result(workshop.folder / "both.hdf"))


def test_a_result_that_is_the_mesh_may_be_extended(workshop):
    workshop(*RUN.split(), "--seed", 1, "--set", "mesh.file=a.hdf", "-o", "a.hdf", "-n", 3000, "--resume")
    assert Result(workshop.folder / "a.hdf").summary["photons"] == 3000


@pytest.mark.parametrize("command", [RUN, "smooth a.hdf -o out.hdf --device cpu", "mesh shapes.ini -o out"])
def test_an_earlier_output_is_no_input(workshop, command):
    workshop(*command.split())
    stamps = {path: path.stat().st_ino for path in workshop.folder.glob("*")}
    workshop(*command.split())
    assert any(path.stat().st_ino != inode for path, inode in stamps.items())
