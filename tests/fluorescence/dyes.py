"""Fluorescent jobs that several tests share."""

import numpy as np
from physics import beyond
from physics.bodies import phantom
from support import Config, Mesh, Result, merged

COLOURS = {"run": {"wavelength": 600}, "fluorescence": {"wavelength": 750}}
RATIO = 600 / 750


def dye(mua: float, quantum_yield: float, lifetime: float = 0) -> dict[str, float]:
    return {"dye_mua": mua, "quantum_yield": quantum_yield, "lifetime": lifetime}


def emitting(mua: float, mus: float, g: float | None = None) -> dict[str, float | None]:
    return {"emission_mua": mua, "emission_mus": mus, "emission_g": g}


def dyed_phantom(photons: int, *changes: Config) -> tuple[Mesh, Config]:
    """A cube whose core, region 2, holds most of the dye. A detector `top` is beside the beam."""
    mesh, config = phantom(photons)
    dyes = {
        "region.1": {**dye(0.003, 0.2, 0.1), **emitting(0.05, 0.8)},
        "region.2": {**dye(0.06, 0.5, 0.4), **emitting(0.02, 1.5, 0.7)},
        "detector.top": {"position": (2.5, 0, 0), "radius": 2, "time_bins": 8, "time_stop": 2},
    }
    return mesh, merged(config, COLOURS, dyes, *changes)


def dyed_slab(name: str) -> tuple[Mesh, Config]:
    """A case of beyond.json, with the detectors `r` and `t` over its two faces."""
    case = beyond.CASES[name]
    layers = case["geometry"]["layers"]
    mesh, config = beyond.slab_of(name)
    more = {"run": {"wavelength": case["excitation_nm"]}, "fluorescence": {"wavelength": case["emission_nm"]}}
    for label, layer in enumerate(layers, 1):
        more[f"region.{label}"] = {**dye(**layer["fluorophore"]), **emitting(**layer["emission"])}
    for face, z in (("r", 0), ("t", sum(layer["thickness"] for layer in layers))):
        more[f"detector.{face}"] = {
            "position": (0, 0, z),
            "radius": 500,
            "frequencies": f"{case['frequency_ghz']} GHz",
        }
    return mesh, merged(config, more)


def assert_emission_closes(emission: dict) -> None:
    """The fractions sum to what was generated, and so do the regions' shares of that."""
    generated = emission["generated"]["value"]
    assert generated > 0 and emission["fractions"]["lost"]["value"] == 0
    for parts in (
        emission["fractions"].values(),
        [part["generated"] for part in emission["regions"].values()],
    ):
        assert abs(sum(part["value"] for part in parts) / generated - 1) <= 1e-5


def integral(result: Result, name: str) -> float:
    """Of an array of the tets, over the body."""
    return float(np.sum(result[f"/VTKHDF/CellData/{name}"] * result["/VTKHDF/CellData/volume"]))
