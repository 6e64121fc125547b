"""pmmc's cfg gives what the importer makes of the same job."""

import json

import numpy as np
import pytest
from support import cube
from support.package import package

from .jobs import findings, run

# The last layer is air.
BODY = cube(4, lambda centres: np.select([centres[:, 2] < 5, centres[:, 2] < 7.5], [1, 2], -1))
PROP = [[0, 0, 1, 1], [0.05, 1, 0.5, 1.4], [0.1, 2, 0.8, 1.3]]
CFG = {
    "nphoton": 2000,
    "seed": 7,
    "node": BODY.nodes.astype(np.float32),
    "elem": np.asfortranarray(BODY.tets + 1.0),
    "elemprop": BODY.regions[:, None],
    "prop": PROP,
    "tstart": 0,
    "tend": 1e-9,
    "tstep": 5e-10,
    "srcpos": [0.1, 0.2, 0],
    "srcdir": np.array([0, 0, 1]),
    "detpos": [2, 0, 0, 1],
    "issavedet": True,
    "gpuid": 1,
}
PATTERN = [[1, 0, 0.3], [0, 0.7, 0]]
WIDE = {
    "Type": "pattern",
    "Pos": [-2, -2, -1],
    "Param1": [4, 0, 0, 2],
    "Param2": [0, 3, 0, 3],
    "Pattern": PATTERN,
}


@pytest.mark.parametrize("source", [{}, WIDE, WIDE | {"Pattern": [PATTERN, PATTERN[::-1]]}])
def test_it_gives_the_bits_of_the_imported_job(tetmc, source):
    job = {
        "Session": {"Photons": 2000, "RNGSeed": 7, "DoPartialPath": 1, "RayTracer": "g"},
        "Forward": {"T0": 0, "T1": 1e-9, "Dt": 5e-10},
        "Mesh": {
            "MeshNode": BODY.nodes.tolist(),
            "MeshElem": np.column_stack([BODY.tets + 1, BODY.regions]).tolist(),
        },
        "Domain": {"Media": PROP, "Step": [2, 2, 2]},
        "Optode": {
            "Source": {"Pos": [0.1, 0.2, 0], "Dir": [0, 0, 1], **source},
            "Detector": [{"Pos": [2, 0, 0], "R": 1}],
        },
    }
    if np.ndim(source.get("Pattern")) == 3:
        flat = np.ravel(source["Pattern"]).tolist()
        job["Optode"]["Source"]["Pattern"] = {"_ArraySize_": [2, 2, 3], "_ArrayData_": flat}
    (tetmc.folder / "job.json").write_text(json.dumps(job))
    tetmc("import", "job.json")
    tetmc("job.ini", "--device", "cpu")
    cfg = CFG | {"steps": [2, 2, 2]} | {f"src{key.lower()}": value for key, value in source.items()}
    assert findings(run(*package.from_pmmc(cfg))) == findings(package.Result.load(tetmc.folder / "job.hdf"))


def test_what_is_left_out_is_named_in_pmmcs_words():
    with pytest.warns(package.TetmcWarning) as caught:
        job, mesh = package.from_pmmc(CFG | {"unitinmm": 2, "tstart": 5e-10, "noderoi": [1]})
    said = " ".join(str(warning.message) for warning in caught)
    assert "noderoi is not carried" in said and "tstart = 5e-10" in said and "unitinmm = 2" in said
    assert mesh.nodes.max() == 20 and job["detector.d1"]["radius"] == 2


def test_it_has_pmmcs_defaults():
    job, mesh = package.from_pmmc(CFG)
    assert (
        job["grid"] == {"spacing": [1, 1, 1]} and "grid" not in package.from_pmmc(CFG | {"method": "elem"})[0]
    )
    assert package.from_pmmc(CFG | {"srcparam2": [], "facenb": np.empty((0, 4)), "isreoriented": 1})[0] == job
    labelled = {"elem": np.column_stack([BODY.tets + 1, BODY.regions]), "elemprop": np.ones(len(BODY.tets))}
    assert package.from_pmmc(CFG | labelled)[1].digest == mesh.digest
    with pytest.warns(package.TetmcWarning, match="e0 = '-' is not carried over"):
        package.from_pmmc(CFG | {"e0": "-"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"elem": BODY.tets}, "of elem is not an element.*counted from 1"),
        ({"elemprop": [1, 2]}, "elemprop has the shape"),
        ({"elemprop": None}, "lacks elemprop"),
        ({"tend": None}, "lacks tend"),
        ({"tend": -1}, "tend must be a time in seconds, after tstart"),
        ({"prop": PROP[:2]}, "label 2, for which there is no medium"),
        ({"prop": np.full((3, 4), np.nan)}, "prop is not finite"),
        ({"srctype": "line"}, "'line'.* has no equal"),
        ({"srcdir": [0, 0, 0]}, "srcdir gives no direction"),
        ({"detpos": [1, 2, 3]}, "detpos has the shape"),
    ],
)
def test_a_bad_cfg_is_refused(change, message):
    with pytest.raises(package.InputError, match=message):
        package.from_pmmc(CFG | change)
