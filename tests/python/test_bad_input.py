"""Bad input raises InputError in the program's words, and the package goes on working."""

import pickle

import numpy as np
import pytest
from support import merged
from support.package import package

from .jobs import BODY, PLAIN, RICH, body, findings, run

Mesh, NODES, TETS = package.Mesh, BODY.nodes, BODY.tets


def with_region(**keys):
    return merged(PLAIN, {"region.1": keys})


def replacing(array, value):
    changed = array.astype(type(value))
    changed[1, 1] = value
    return changed


CASES = {
    r"`nodes` has the shape \(3, 125\)": lambda: Mesh(NODES.T, TETS),
    r"`tets` has the shape \(384, 5\)": lambda: Mesh(NODES, np.column_stack([TETS, BODY.regions])),
    r"`labels` has the shape \(383,\)": lambda: Mesh(NODES, TETS, BODY.regions[1:]),
    "`nodes` holds values of type complex": lambda: Mesh(NODES * 1j, TETS),
    "`nodes` holds values of type object": lambda: Mesh(None, TETS),
    "`nodes` holds values of type <U": lambda: Mesh("head.msh", TETS),
    "`nodes` is not an array": lambda: Mesh([[1, 2, 3], [1]], TETS),
    "carries a unit": lambda: Mesh(NODES.view(type("Quantity", (np.ndarray,), {"unit": "cm"})), TETS),
    "`labels` has masked": lambda: Mesh(NODES, TETS, np.ma.masked_equal(BODY.regions, 1)),
    "node 1 has a coordinate of -?nan": lambda: Mesh(replacing(NODES, np.nan), TETS),
    "`tets` holds 0.5": lambda: Mesh(NODES, replacing(TETS, 0.5)),
    "`tets` holds nan": lambda: Mesh(NODES, replacing(TETS, np.nan)),
    "`tets` holds 4294967296": lambda: Mesh(NODES, replacing(TETS, 2**32)),
    "uses node -2147483648": lambda: Mesh(NODES, replacing(TETS, -(2**31))),
    "has 0 tets": lambda: Mesh(NODES, TETS[:0]),
    "`names` is of type list": lambda: Mesh(NODES, TETS, None, ["skin"]),
    "`unit = 0` is out of range": lambda: Mesh(NODES, TETS, unit=0),
    "never changes": lambda: body().__init__(NODES, TETS),
    "no such mesh file": lambda: Mesh.load("absent"),
    "the path is of type int": lambda: Mesh.load(3),
    "null character": lambda: Mesh.load("a\0b"),
    "^sphere.radius: .*-1": lambda: Mesh.from_shapes({"sphere": {"center": (0, 0, 0), "radius": -1}}),
    "needs an input": lambda: Mesh.from_geometry(),
    r"voxel \(0, 0, 0\) holds 0.5.*give `thresholds`": lambda: Mesh.from_voxels(np.full((2, 2, 2), 0.5)),
    "a dimension of 0": lambda: Mesh.from_voxels(np.ones((2, 0, 2))),
    "makes the voxels flat": lambda: Mesh.from_voxels(np.ones((2, 2, 2)), np.diag([1, np.nan, 1, 1])),
    "last row": lambda: Mesh.from_voxels(np.ones((2, 2, 2)), np.tril(np.ones((4, 4)))),
    "lower `merge_islands`": lambda: Mesh.from_voxels(np.pad([[[1]]], 1), merge_islands=1),
    "`coarsen` 99": lambda: Mesh.from_voxels(np.ones((2, 2, 2)), coarsen=99),
    "^region.1.mua: .*out of range": lambda: run(with_region(mua=-1)),
    "^region.1.mus: .*nan": lambda: run(with_region(mus=np.nan)),
    "^region.1.muaa: .*mua": lambda: run(with_region(muaa=1)),
    "^region.1.musp: .*has both": lambda: run(with_region(musp=1)),
    "has both `g` and `phase_function`": lambda: run(with_region(phase_function=[[0, 1], [180, 1]])),
    "takes no table": lambda: run(with_region(mua=[[1]])),
    "^region.1.name: .*one line": lambda: run(with_region(name="a\n[run]\nseed = 3")),
    "^region.1.; g: ": lambda: run(with_region(**{"; g": 1})),
    "region.1.n holds values of type object": lambda: run(with_region(n=object())),
    "section `run.photons` is of type float": lambda: run({**PLAIN, "run.photons": 1e3}),
    "the job is of type Mesh": lambda: package.run(body(), PLAIN),
    "names no mesh": lambda: package.run(PLAIN),
    "`mesh` is of type Result": lambda: package.run(PLAIN, run()),
    "never made": lambda: package.run(PLAIN, Mesh.__new__(Mesh)),
    "^mesh.unit: .*does not change": lambda: run({**PLAIN, "mesh": {"unit": "cm"}}),
    "^mesh.weld: .*does not change": lambda: run({**PLAIN, "Mesh": {"file": None, "weld": True}}),
    "region.1 is of type dict": lambda: run(set={"region.1": {"mua": 1}}),
    r"`values` has the shape \(384, 2\)": lambda: body().slice().take(np.ones((384, 2))),
    r"`values` has the shape \(4, 5, 10\)": lambda: body().slice().take(run(RICH)["grid/fluence"]),
    "no region `9`": lambda: run(set={"region.9.mua": 1}),
    "not a whole number": lambda: run(photons=1.5),
    "`threads` is 0": lambda: run(threads=0),
    "gpu": lambda: run(device="gpu"),
    "`progress` is of type str": lambda: run(progress="yes"),
    "`resume` has no file": lambda: run(resume=True),
    "leaves nothing to write": lambda: run(summary_only=True, output="a.hdf"),
    "cannot be made like this": lambda: package.Result(1234),
    "cannot read the file": lambda: package.Result.load("absent.hdf"),
    "only a summary": lambda: run(summary_only=True).save("a.hdf"),
    "has only a summary": lambda: run(summary_only=True).slice(),
    "no voxel grid": lambda: run().to_nibabel(),
    "outside the data": lambda: run().slice("z", (0, 0, 11)),
    "normal has no direction": lambda: body().slice((0, np.nan, 0)),
    "has 2 gates": lambda: run(RICH).plot("fluence_gated"),
    "cut short": lambda: run().__reduce__()[0](run().__reduce__()[1][0][:5000]),
    "`paths` is of type str": lambda: package.merge("a.hdf", "b.hdf"),
}


@pytest.mark.parametrize("message", CASES)
def test_it_is_refused(message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = findings(run(photons=20))
    with pytest.raises(package.InputError, match=message):
        CASES[message]()
    assert findings(run(photons=20)) == before and not list(tmp_path.iterdir())


def test_an_error_is_the_commands_and_a_value_error_that_pickles(simulate_cpu):
    path = simulate_cpu.prepare(BODY, with_region(g=2))
    with pytest.raises(ValueError) as caught:
        package.run(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert simulate_cpu.run(path, status=2).stderr == f"tetmc: {error}\n"
    assert (type(error), error.file, error.line > 0) == (package.InputError, str(path), True)


def test_another_failure_is_a_runtime_error():
    with pytest.raises((package.RunError, package.InputError), match="CUDA|GPU"):
        run(device="cuda:63")
    assert issubclass(package.RunError, RuntimeError)


def test_an_absent_array_or_reading_is_a_key_error():
    with pytest.raises(KeyError, match="no array flux; it has .*fluence"):
        run()["flux"]
    with pytest.raises(KeyError, match="fractions.gone"):
        run().reading("fractions.gone")
