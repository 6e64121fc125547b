"""Small probes on a slab, and their matrices."""

import numpy as np
from scipy import sparse
from support import Estimate, box, medium, merged

OPTODES = "name,x,y,z\nS1,-6,0,-1\nD1,0,0,0\nD2,6,4,0\nS2,6,-4,0.5\n"
CHANNELS = ["S1.D1", "S1.D2", "S2.D1", "S2.D2"]

# Quick, and for what does not depend on the statistics.
SMALL = {
    "run": {"photons": 3000, "importance": "off"},
    "region.1": medium(0.02, 0.5, 0, 1.4, name="top"),
    "region.2": medium(0.01, 0.4, 0, 1.4, name="deep"),
    "probe": {"file": "optodes.csv", "radius": 3},
}


def slab(cells=(6, 4, 3)):
    return box((-15, -10, 0), (15, 10, 12), cells, lambda centres: 1 + (centres[:, 2] > 4))


def small(simulate, *changes):
    """The mesh and the config of a probe whose table is in the simulator's folder."""
    (simulate.folder / "optodes.csv").write_text(OPTODES)
    return slab(), merged(SMALL, *changes)


def matrix(result, name="jacobian_mua"):
    """Dense, with its errors."""
    group = f"/probe/{name}"
    data, places = result.map(f"{group}/data"), (result[f"{group}/indices"], result[f"{group}/indptr"])
    shape = tuple(result.attributes[group]["shape"])
    return Estimate(
        *(sparse.csr_matrix((part, *places), shape).toarray() for part in (data.value, data.error))
    )


def column(result, name):
    return result.map(f"/probe/channels/{name}")


def names(result):
    return np.char.decode(result["/probe/channels/name"]).tolist()
