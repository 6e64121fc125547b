"""Small jobs for MCX, as dictionaries."""

import numpy as np

AIR, ABSORBER = [0, 0, 1, 1], [0.1, 0, 1, 1.5]
BLOCK = [{"Grid": {"Tag": 1, "Size": [10, 10, 10]}}]


def mcx_job(source=None, shapes=BLOCK, **parts):
    """A pencil on a 10 mm absorber that reflects nothing. Each other argument updates one part of the job."""
    job = {
        "Session": {"Photons": 2000, "DoMismatch": 0},
        "Domain": {"Media": [AIR, *[ABSORBER] * 3], "OriginType": 1},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
        "Optode": {"Source": {"Pos": [5, 5, 0], "Dir": [0, 0, 1], **(source or {})}},
    }
    job = {name: {**job[name], **parts.get(name, {})} for name in job}
    return job if shapes is None else {**job, "Shapes": shapes}


def listed(array):
    return {"_ArrayType_": "single", "_ArraySize_": list(array.shape), "_ArrayData_": array.ravel().tolist()}


def voxels_of(folder, shape, edge=1.0):
    """The labels that the imported mesh gives to the voxels. Each tet must lie in a box of one label."""
    nodes = np.loadtxt(folder / "job.node", skiprows=1)[:, 1:4] / edge
    rows = np.loadtxt(folder / "job.ele", skiprows=1, dtype=int)
    corners = nodes[rows[:, 1:5] - rows[0, 0]]
    assert np.allclose(corners, np.round(corners))
    labels = np.zeros(shape, int)
    for tet, label in zip(np.round(corners).astype(int), rows[:, 5], strict=True):
        cell = tuple(map(slice, tet.min(axis=0), tet.max(axis=0)))
        assert set(labels[cell].ravel()) <= {0, label}
        labels[cell] = label
    volume = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 6
    assert np.isclose(volume, np.count_nonzero(labels))
    return labels
