"""Runs from Python give what the command gives."""

import copy
import gc
import pickle

import numpy as np
import pytest
from PIL import Image
from support import Result, assert_same_bits, merged, pencil
from support.package import package

from .jobs import BODY, PLAIN, RICH, body, findings, run


def test_python_and_the_command_give_the_same_bits(simulate, tmp_path, monkeypatch):
    written = simulate(BODY, RICH)
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    result = run(RICH, device=simulate.device)
    assert not list((tmp_path / "empty").iterdir())

    fluence = result["fluence"]
    assert fluence.value.tobytes() == written["/VTKHDF/CellData/fluence"].tobytes()
    assert fluence.error == pytest.approx(written.cells().error, rel=1e-6) and fluence.error.max() > 0
    assert (fluence.units, result["volume"].error) == (
        written.attributes["/VTKHDF/CellData/fluence"]["units"].decode(),
        None,
    )
    assert result["fluence_gated"].value.shape == (2, len(BODY.tets))
    assert result.reading("fractions.absorbed") == tuple(written.summary["fractions"]["absorbed"].values())
    result.save("saved.hdf")
    assert_same_bits(Result(tmp_path / "empty/saved.hdf"), written)
    assert findings(package.Result.load(written.path)) == findings(result)
    assert findings(package.run(written.path.with_suffix(".ini"), device=simulate.device)) == findings(result)


def test_changes_follow_the_rules_of_set(simulate_cpu):
    flags = [
        "--set",
        "region.deep.musp=5/cm",
        "--set",
        "source.type=isotropic",
        "-n",
        500,
        "--seed",
        2**64 - 1,
    ]
    job = merged(PLAIN, {"region.2": {"name": "deep"}})
    changes = {"region.deep.musp": (5, "/cm"), "source.type": "isotropic"}
    expected = findings(package.Result.load(simulate_cpu(BODY, job, *flags).path))
    assert findings(run(job, set=changes, photons=5e2, seed=np.uint64(2**64 - 1))) == expected


def test_values_of_any_ordinary_type_and_text_stay_what_they_are():
    name = 'a "b" ; #c µ'
    source = {
        "position": np.array([1, 2, -10]) / 10,
        "direction": range(3),
        "snap": np.False_,
        "radius": None,
    }
    result = run(merged(PLAIN, {"region.1": {"name": name, "mua": np.float32(0.25)}}) | {"source": source})
    assert result.summary["regions"]["1"]["name"] == name
    assert "mua = 0.25\n" in result.config and "position = 0.1 0.2 -1\n" in result.config


def test_a_lone_source_after_a_named_one_is_another_source():
    job = {"source.b": pencil((1, 1, -1), power=2), **PLAIN}
    assert run(job).summary["power"] == 3


def test_arrays_stand_in_for_the_files_of_tables_and_patterns(tmp_path):
    phase, image = [[0, 2.5], [90, 1.5], [180, 0.5]], np.array([[255, 0, 51], [0, 102, 0]], np.uint8)
    np.savetxt(tmp_path / "phase.txt", phase)
    Image.fromarray(image).save(tmp_path / "image.png")

    def fluence(table, levels):
        source = {"type": "pattern", "size": (4, 4), "image": levels}
        return run(merged(PLAIN, {"region.1": {"g": None, "phase_function": table}, "source": source}))[
            "fluence"
        ].value

    from_files = fluence(tmp_path / "phase.txt", tmp_path / "image.png")
    assert np.array_equal(fluence(phase, np.asfortranarray(image / 255)), from_files)


def test_properties_by_tet_are_flat_arrays(tmp_path):
    mua = np.linspace(0.01, 0.2, len(BODY.tets))
    np.savetxt(tmp_path / "mua.txt", mua)
    expected = findings(run(set={"per_tet.mua": tmp_path / "mua.txt"}))
    result = run({**PLAIN, "per_tet": {"mua": mua}})
    assert findings(result) == findings(run(set={"per_tet.mua": mua.tolist()})) == expected != findings(run())
    assert np.array_equal(result.job["per_tet"]["mua"], mua) and findings(run(result.job)) == expected
    with pytest.raises(package.InputError, match="383"):
        run(set={"per_tet.mua": mua[1:]})


def test_an_array_outlives_its_result_and_cannot_be_changed():
    values = run()["fluence"].value[3:]
    kept = values.copy()
    gc.collect()
    run(seed=5)
    assert np.array_equal(values, kept)
    with pytest.raises(ValueError, match="read-only"):
        values[0] = 1


def test_an_output_is_extended_to_the_bits_of_an_unbroken_run(tmp_path):
    run(photons=1000, output=tmp_path / "a.hdf")
    extended = run(photons=3000, output=tmp_path / "a.hdf", resume=True)
    assert (
        findings(extended) == findings(run(photons=3000)) == findings(package.Result.load(tmp_path / "a.hdf"))
    )


@pytest.mark.parametrize("summary_only", [False, True])
def test_a_result_pickles_whole(summary_only, tmp_path):
    result = run(RICH, summary_only=summary_only)
    copied = pickle.loads(pickle.dumps(result))
    assert findings(copied) == findings(result) and copied.summary == result.summary
    assert list(copied) == list(result)
    assert ("fluence" in copied) != summary_only
    if not summary_only:
        result.save(tmp_path / "a.hdf")
        copied.save(tmp_path / "b.hdf")
        first, second = Result(tmp_path / "a.hdf"), Result(tmp_path / "b.hdf")
        assert_same_bits(first, second)
        assert first.arrays.keys() == second.arrays.keys()


def test_a_mesh_pickles_with_its_names_and_air():
    mesh = package.Mesh(BODY.nodes, BODY.tets, BODY.regions, {2: "deep"}, had_air=True)
    for copied in (pickle.loads(pickle.dumps(mesh)), copy.deepcopy(mesh), run(mesh=mesh).mesh):
        assert (copied.digest, copied.names, copied.had_air) == (body().digest, {2: "deep"}, True)


def test_warnings_are_pythons_and_point_at_the_caller():
    spare = merged(PLAIN, {"region.7": PLAIN["region.1"]})
    with pytest.warns(package.TetmcWarning, match="no region 7") as caught:
        package.run(spare, body(), device="cpu")
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_a_warning_that_is_an_error_stops_the_run():
    with pytest.raises(package.TetmcWarning, match="no region 7"):
        run(merged(PLAIN, {"region.7": PLAIN["region.1"]}), photons=1e12)


def test_an_array_computes_as_its_value_does():
    fluence = run()["fluence"]
    assert np.array_equal(2 * fluence + fluence, 3 * fluence.value) and fluence.shape == (len(BODY.tets),)
    assert np.array_equal(fluence == fluence.value.max(), fluence.value == fluence.value.max())
    assert findings(run(set={"per_tet.mua": fluence})) == findings(run(set={"per_tet.mua": fluence.value}))
    with pytest.raises(TypeError):
        fluence *= 2
    assert pytest.importorskip("pandas").DataFrame({"a": fluence})["a"].tolist() == fluence.value.tolist()


def test_messages_name_arguments_for_flags_and_leave_paths_alone(tmp_path):
    path = tmp_path / "--seed.hdf"
    run(photons=20, output=path)
    with pytest.raises(package.InputError, match="/--seed.hdf: .*afresh without `resume`"):
        run(photons=40, seed=2, output=path, resume=True)
