"""Small jobs for MMC, as dictionaries."""

import numpy as np
from support import box

BLOCK = box(0, 10, 2, lambda centres: np.where(centres[:, 2] < 5, 1, 2))
AIR, CLEAR = {"mua": 0, "mus": 0, "g": 1, "n": 1}, {"mua": 0.1, "mus": 0, "g": 0, "n": 1.5}
REFLECTED = 0.04  # At normal incidence on n = 1.5.


def elements(mesh=BLOCK):
    return np.column_stack([mesh.tets + 1, mesh.regions])


def mmc_job(source=None, **parts):
    """A pencil on the surface of a 10 mm absorber. Each other argument updates one part of the job."""
    job = {
        "Session": {"ID": "block", "Photons": 2000, "RNGSeed": 5},
        "Mesh": {"MeshNode": BLOCK.nodes.tolist(), "MeshElem": elements().tolist(), "InitElem": 1},
        "Domain": {"Media": [AIR, CLEAR, list(CLEAR.values())]},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 1e-9},
        "Optode": {"Source": {"Pos": [4, 3, 0], "Dir": [0, 0, 1], **(source or {})}},
    }
    return {name: {**job.get(name, {}), **parts.get(name, {})} for name in {*job, *parts}}


def with_air(label, source, **parts):
    """Two 5 mm absorbers. Air of this label lies above them and between them."""
    mesh = box((0, 0, -5), (10, 10, 15), (1, 1, 4), lambda centres: np.where(centres[:, 2] % 10 < 5, 1, 9))
    rows = elements(mesh)
    rows[rows[:, 4] == 9, 4] = label
    return mmc_job(
        source,
        Mesh={"MeshNode": mesh.nodes.tolist(), "MeshElem": rows.tolist(), **parts.pop("Mesh", {})},
        **parts,
    )
