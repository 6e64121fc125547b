"""The slabs of beyond.json, whose answers are derivatives, modulated light and correlation."""

import json
from pathlib import Path

import numpy as np
from support import Config, Estimate, Mesh, assert_agrees, merged

from .bodies import slab
from .slab_solver import Layer

CASES = {
    case["name"]: case for case in json.loads(Path(__file__).with_name("beyond.json").read_text())["cases"]
}


def names_of(kind: str) -> list[str]:
    return [name for name, case in CASES.items() if case["kind"] == kind]


def slab_of(name: str, depths=None) -> tuple[Mesh, Config]:
    """With `depths`, the layers are cut there into more regions."""
    geometry = CASES[name]["geometry"]
    given = geometry["layers"]
    ends = np.cumsum([layer["thickness"] for layer in given])
    depths = np.array([0, *ends] if depths is None else depths, dtype=float)
    layers = [
        Layer(
            thickness, *(given[np.searchsorted(ends, top, "right")][key] for key in ("mua", "mus", "g", "n"))
        )
        for top, thickness in zip(depths, np.diff(depths), strict=False)
    ]
    mesh, config = slab(layers, geometry["min_half_width"])
    return mesh, merged(config, {"ambient": {"n_zmin": geometry["n_above"], "n_zmax": geometry["n_below"]}})


def assert_expected(name: str, quantity: str, measured: Estimate, sees: float | None = None) -> None:
    """Under 1e-5 of the light leaves by the slab's sides, which the reference does not have."""
    expected = CASES[name]["expected"][quantity]
    slack = np.array(expected["uncertainty"]) + 2e-5 * np.abs(expected["value"])
    assert_agrees(measured, expected["value"], slack, sees)
