"""`tetmc.Probe`, and the example of docs/probes.md."""

import pickle
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
from support import ROOT, Result
from support.package import package
from support.program import EFFORT

from .probes import CHANNELS, matrix, small

pytestmark = pytest.mark.filterwarnings("ignore:too few photons")


@pytest.mark.parametrize("basis", ["tets", "nodes", "grid"])
def test_rows_and_matrices_are_those_of_the_file(simulate_cpu, basis):
    changes = {"probe": {"jacobian": "musp", "basis": basis}, "time": {"frequencies": "0.1 0.2 GHz"}}
    path = simulate_cpu.prepare(
        *small(simulate_cpu, changes, {"grid": {"spacing": 4}} if basis == "grid" else {})
    )
    result = package.run(path, device="cpu")
    result.save(path.with_suffix(".hdf"))
    probe, stored = package.Probe(pickle.loads(pickle.dumps(result))), Result(path.with_suffix(".hdf"))
    assert probe.names == CHANNELS and probe["phase"].value.shape == (4, 2)
    assert sorted(probe.matrices) == [
        "musp",
        "musp_amplitude",
        "musp_amplitude_1",
        "musp_phase",
        "musp_phase_1",
    ]
    expected = matrix(stored, "jacobian_musp_phase_1")
    np.testing.assert_array_equal(probe.jacobian("musp_phase_1").toarray(), expected.value)
    np.testing.assert_allclose(probe.jacobian("musp_phase_1", error=True).toarray(), expected.error, 1e-6)
    row = probe.row("S2.D1", "musp_phase_1")
    np.testing.assert_allclose(row.error.ravel(), expected.error[2], 1e-6)
    assert row.units == "degrees mm" and row.value.ndim == (3 if basis == "grid" else 1)
    plt.switch_backend("agg")
    assert np.nanmax(probe.plot(2, "musp").images[0].get_array()) > 0
    plt.close("all")
    again = package.run(result.job, result.mesh, device="cpu")
    assert again.summary["channels"] == result.summary["channels"]
    for call in (lambda: probe.jacobian("mua"), lambda: probe.row("S9.D1", "musp")):
        with pytest.raises(package.InputError, match="the probe has no"):
            call()


@pytest.mark.study
def test_the_example_recovers_a_hidden_absorber(tmp_path, monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/probes.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    names = {}
    # Three times the noise takes a quarter of the time.
    exec(example if EFFORT > 1 else example.replace('"3%"', '"9%"'), names)
    plt.close("all")
    assert np.linalg.norm(names["found"] - names["hidden"]) < 4, "the peak is outside the ball"
    assert names["image"].max() > -names["image"].min() and (tmp_path / "absorber.png").exists()
