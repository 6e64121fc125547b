"""The .inp of MMC and of MCX gives what the same job does in JSON."""

import os

import numpy as np
import pytest
from mcx_jobs import mcx_job
from mmc_jobs import BLOCK, elements, mmc_job

START = "2000  # photons\n5\n4 3 0{}\n0. 0. 1.  direction\n0.e+00 5.e-09 1e-9\n"
DETECTORS = "2\t1\n4 3 10\n7 7 10 2.5\n"
FOR_MMC = START.format("") + "m\n1\n" + DETECTORS
FOR_MCX = START.format(" 1") + "v.bin\n" + "2 10 1 10\n" * 3 + "1\n3 0.5 0.1 1.4\n" + DETECTORS
SPHERES = {"Detector": [{"Pos": [4, 3, 10], "R": 1}, {"Pos": [7, 7, 10], "R": 2.5}]}


@pytest.fixture
def inp(importer):
    for kind, table in ("node", BLOCK.nodes), ("elem", elements()), ("prop", [[0.1, 0, 0, 1.5]] * 2):
        numbered = np.column_stack([np.arange(len(table)) + 1, table])
        np.savetxt(importer.folder / f"{kind}_m.dat", numbered, "%g", header=f"1 {len(table)}", comments="")
    np.ones(1000, "u1").tofile(importer.folder / "v.bin")

    def imported(text, *arguments, status=0):
        (importer.folder / "job.inp").write_text(text)
        return importer.tetmc("import", "job.inp", *arguments, status=status).stderr

    return imported


def assert_same_job(importer, job):
    def made():
        config = importer.config()
        return {name: dict(config[name]) for name in config}, (importer.folder / "job.ele").read_text()

    from_inp = made()
    importer(job, "-f")
    assert from_inp == made()


def test_mmc(importer, inp):
    assert "switches to its command line" in inp(FOR_MMC + "disk\n2 0 0 0\n0 0 0 0\n", "--unit", "cm")
    job = mmc_job({"Type": "disk", "Param1": [2]}, Optode=SPHERES, Domain={"LengthUnit": 10})
    assert_same_job(importer, job)


def test_mcx(importer, inp):
    inp(FOR_MCX)
    domain = {"Media": [[0, 0, 1, 1], [0.1, 3, 0.5, 1.4]], "LengthUnit": 2}
    session = {"RNGSeed": 5, "DoMismatch": 1}
    assert_same_job(
        importer,
        mcx_job({"Pos": [4, 3, 0]}, Optode=SPHERES, Domain=domain, Session=session, Forward={"Dt": 1e-9}),
    )


def test_the_patterns_of_a_file_are_interleaved(importer, inp):
    patterns = np.random.default_rng(3).random((2, 3, 4), np.float32)  # By pattern, x and y.
    patterns.T.tofile(importer.folder / "p.pat")
    inp(FOR_MMC + "pattern\n3 0 0 3\n0 4 0 4\np.pat 2\n")
    pictures = [(importer.folder / f"job.{number}.png").read_bytes() for number in (1, 2)]
    source = {"Type": "pattern", "Param1": [3, 0, 0, 3], "Param2": [0, 4, 0, 4], "Pattern": patterns.tolist()}
    assert_same_job(importer, mmc_job(source, Optode=SPHERES))
    assert pictures == [(importer.folder / f"job.{number}.png").read_bytes() for number in (1, 2)]


def test_what_an_inp_cannot_carry_over_is_named(inp):
    pencil = "pencil\n0 0 0 0\n0 0 0 0\n"
    wide = FOR_MMC.replace(DETECTORS, "1 0\n0 0 11 0\n") + pencil + "9 0 0 4\n0 9 0 4\n"
    assert "the wide-field detector, for which you can add a `camera`, is not" in inp(wide)
    assert "the text from line 14 on is not carried over" in inp(FOR_MMC + pencil + "more\n", "-f")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("*HEADING\n", "job.inp:1: this is an Abaqus mesh"),
        (FOR_MMC.replace("2.5", "2,5"), "job.inp:10:"),
        (FOR_MMC.replace("5.e-09", "5"), "job.inp:5: Forward.T1 must be a time in seconds"),
        (FOR_MMC.replace("2\t1", "3 1"), "the file ends before a detector's position"),
        (FOR_MMC.replace("2\t1", "1 1"), "job.inp:10: a number stands where the source's type belongs"),
        (FOR_MMC.replace("\n5\n", "\n5 6\n"), "job.inp:2: the line has too many columns"),
        (FOR_MCX.replace("3 0.5 0.1", "0.1 3 0.5"), "job.inp:11: the medium has g = 3"),
    ],
)
def test_a_faulty_inp_is_refused_with_its_line(importer, inp, text, message):
    assert message in inp(text, status=2)
    assert "job.ini" not in os.listdir(importer.folder)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["cfg.mat"], "mcx2json(cfg"),
        (["head.nii.gz"], "tetmc mesh FILE"),
        (["head.msh"], "mesh.file"),
        (["a.json", "b.json"], "name one job"),
        (["a.mci", "--unit", "cm"], "leave out --unit"),
        (["a.json", "--unit", "0"], "give a length"),
    ],
)
def test_what_is_no_job_is_refused_with_what_to_do(tetmc, arguments, remedy):
    assert remedy in tetmc("import", *arguments, status=2).stderr
