"""Sweeps, checks, merging, and jobs as dictionaries."""

import io

import numpy as np
import pytest
from support import ROOT, merged
from support.package import package

from .jobs import BODY, PLAIN, RICH, body, findings, run


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas")


def sweep(*arguments, **options):
    return package.sweep(PLAIN, *arguments, mesh=body(), device="cpu", photons=300, **options)


def test_a_sweep_gives_the_commands_table(pandas, simulate_cpu):
    flags = ["--sweep", "region.1.mua=0.01:0.03:3", "--sweep", "source.position=-1 0 -1,0.5 0 -1", "-n", 300]
    printed = simulate_cpu.run(simulate_cpu.prepare(BODY, PLAIN), "--device", "cpu", *flags).stdout
    table = sweep({"region.1.mua": "0.01:0.03:3", "source.position": np.array([[-1, 0, -1], [0.5, 0, -1]])})
    assert table.equals(pandas.read_csv(io.StringIO(printed), float_precision="round_trip"))
    assert list(table["region.1.mua"]) == [0.01, 0.01, 0.02, 0.02, 0.03, 0.03]


def test_a_table_gives_a_point_for_each_row_and_keeps_its_text(pandas, tmp_path):
    rows = pandas.DataFrame(
        {"case": ["=a, µ", "b"], "region.1.mus (1/cm)": [12.5, 20], "region.2.g": [0.125, 0.25]}
    )
    table = sweep({"run.seed": range(2)}, table=rows, output=tmp_path / "table.csv")
    assert list(table["case"]) == ["=a, µ", "=a, µ", "b", "b"] and list(table["region.1.mus"]) == [
        1.25,
        1.25,
        2,
        2,
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert table.equals(sweep({"run.seed": (0, 1)}, table=tmp_path / "rows.csv"))


def test_each_point_may_get_a_result(pandas, tmp_path):
    table = sweep({"region.1.mus": pandas.Series([1.0, 3.0])}, output=tmp_path / "point.hdf")
    assert findings(package.Result.load(table["file"][1])) == findings(
        run(photons=300, set={"region.1.mus": 3})
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"values": {"region.1.mua": 0.1}}, "a list of its values"),
        ({"values": {"region.1.mua": []}}, "empty value"),
        ({"values": {"region.1.mua": [0.1, np.nan]}}, "nan"),
        ({"table": {"region.1.g": [0.5, 2]}}, "^`table`:3: .*out of range"),
        ({"table": {"region.1.g": [0.5], "region.1.n": [1, 2]}}, "differ in length"),
    ],
)
def test_a_bad_sweep_is_refused(pandas, options, message):
    with pytest.raises(package.InputError, match=message):
        sweep(**options)


def test_check_tells_where_things_land():
    assert "probe" in package.check(RICH, body())["detectors"]


def test_results_merge(tmp_path):
    parts = [run(seed=seed, output=tmp_path / f"{seed}.hdf") for seed in (1, 2)]
    whole = package.merge(sorted(tmp_path.glob("?.hdf")), tmp_path / "all.hdf")
    assert whole.summary["photons"] == 4000
    assert whole["fluence"].value == pytest.approx(
        np.mean([part["fluence"] for part in parts], axis=0), rel=1e-5
    )


def test_a_results_job_repeats_it_with_its_tables():
    tables = {
        "region.1": {"g": None, "phase_function": [[0, 3], [180, 1]], "name": "1e3"},
        "run": {"seed": 2**64 - 1},
    }
    result = run(merged(RICH, tables, {"detector.probe": {"frequencies": "100 200 MHz"}}))
    assert findings(run(result.job, result.mesh)) == findings(result)
    assert result.job["source"]["position"] == [0.1, 0.2, -1] and result.job["region.1"]["name"] == "1e3"


@pytest.mark.filterwarnings("ignore::tetmc.TetmcWarning")
def test_a_config_that_is_read_runs_as_its_file():
    path = ROOT / "configs/reflectance.ini"
    as_file, as_dictionary = (
        package.run(job, photons=200, device="cpu") for job in (path, package.read_job(path))
    )
    assert as_file.config == as_dictionary.config and findings(as_file) == findings(as_dictionary)
