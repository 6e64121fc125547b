"""`tetmc.import_job`."""

import json

import pytest
from mcx_jobs import mcx_job
from support import Estimate, assert_agrees, box
from support.package import package


def test_python_imports_as_the_command_does(importer):
    job = mcx_job(Session={"Odd": 1})
    importer(job, "--unit", "0.5mm")
    (importer.folder / "in.json").write_text(json.dumps(job))
    (importer.folder / "out").mkdir()
    with pytest.warns(package.TetmcWarning, match="Session.Odd"):
        written = package.import_job(
            importer.folder / "in.json", output=importer.folder / "out/job", unit=0.5
        )
    assert [path.read_text() for path in written] == [(importer.folder / "job.ini").read_text()]
    with pytest.raises(package.InputError, match="exists already"):
        package.import_job(importer.folder / "in.json", output=importer.folder / "out/job")


def test_a_cfg_of_pmmc_keeps_its_profile_in_memory():
    """A quarter of an arcsine source's light goes within 45 degrees of its axis."""
    mesh = box(-1, 1, 1)
    cfg = {"node": mesh.nodes, "elem": mesh.tets + 1, "elemprop": mesh.regions, "prop": [[0, 0, 1, 1]] * 2}
    cfg |= {"srctype": "arcsine", "srcpos": [0, 0, 0], "srcdir": [0, 0, 1], "tend": 1e-9, "tstep": 1e-9}
    job, imported = package.from_pmmc({**cfg, "nphoton": 4000, "detpos": [0, 0, 1, 0.99999]})
    reading = package.run(job, imported, device="cpu").summary["detectors"]["d1"]["power"]
    assert_agrees(Estimate(reading["value"], reading["error"]), 0.25)
