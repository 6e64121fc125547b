"""The cases of polarised.json, and Mie's series from SciPy's Bessel functions."""

import json
from pathlib import Path

import numpy as np
from scipy import special
from support import Estimate, Result, assert_agrees

CASES = {
    case["name"]: case for case in json.loads(Path(__file__).with_name("polarised.json").read_text())["cases"]
}

STOKES = np.array([0.48, -0.6, 0.64])
PARTS = ("power", "stokes.q", "stokes.u", "stokes.v")
MUELLER = [f"mueller.m{row}{column}" for row in "1234" for column in "1234"]


def reading(result: Result, names=PARTS, detector="side") -> Estimate:
    return result.quantities(f"detectors.{detector}.{{}}", names)


def names_of(kind: str) -> list[str]:
    return [name for name, case in CASES.items() if case["kind"] == kind]


def assert_expected(name: str, quantity: str, measured: Estimate, slack: float = 0) -> None:
    expected = CASES[name]["expected"][quantity]
    uncertainty = np.array(expected["uncertainty"])
    assert_agrees(measured, expected["value"], uncertainty + slack)


def spheres(diameter: float, n: float = 1.59, k: float = 0, **more) -> dict:
    """Keys of a region, which replace its `g`."""
    return {"g": None, "sphere_diameter": diameter, "sphere_n": n, "sphere_k": k, **more}


def mie_coefficients(m: complex, x: float):
    """The orders, and Mie's a and b for each."""
    orders = np.arange(1, int(x + 4 * np.cbrt(x)) + 8)

    def riccati(bessel, z):
        value, before = (np.sqrt(z) * bessel(orders + half, z) for half in (0.5, -0.5))
        return value, before - orders * value / z

    (psi, d_psi), (xi, d_xi) = riccati(special.jv, x), riccati(special.hankel1, x)
    inner, d_inner = riccati(special.jve, m * x)
    return orders, *(
        (inner * d_psi - f * psi * d_inner) / (inner * d_xi - f * xi * d_inner) for f in (1 / m, m)
    )


def faces(top: float, bottom: float, **keys) -> dict:
    """The detectors `r` and `t`, which take all that leaves a slab's top and its bottom."""
    return {
        f"detector.{face}": {"position": (0, 0, z), "radius": 1000, **keys}
        for face, z in (("r", top), ("t", bottom))
    }
