"""The examples of docs/python.md run, one after another."""

import importlib.util
import re

import matplotlib.pyplot as plt
import pytest
from support import ROOT
from support.package import package

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
# By a word of the example that needs it.
EXTRAS = {"import pyvista": "pyvista", "import torch": "torch", "tetmc.sweep(": "pandas"}


@pytest.mark.filterwarnings("error::tetmc.TetmcWarning")
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    names = {}
    for example in EXAMPLES:
        if all(importlib.util.find_spec(extra) for word, extra in EXTRAS.items() if word in example):
            exec(example, names)
    plt.close("all")
    assert {"run.hdf", "rings.png", "fluence.nii.gz"} <= {path.name for path in tmp_path.iterdir()}
    assert names["flux"].shape == (20, 20, 10, 10) and names["same"].digest == names["mesh"].digest


def test_the_manual_names_every_function():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    functions = [name for name in package.__all__ if name.islower() and not name.startswith("_")]
    assert [name for name in functions if not re.search(rf"(tetmc\.|`){name}\(", manual)] == []
