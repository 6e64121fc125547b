"""Each type of source sends light where its own program's formula does."""

import numpy as np
import pytest
from mcx_jobs import AIR, mcx_job
from support import assert_agrees, mean_of

U, V, W, S = np.random.default_rng(2).random((4, 20000))
TURN = 2 * np.pi
PIXELS = np.array([[0, 1, 0], [3, 0, 2]])  # By y and x.


def at(x, y, weights=1):
    """Light along z, of which each ray is kept with the chance of its weight."""
    kept = weights > S
    return np.column_stack([x + 0 * U, y + 0 * U, 0 * U, 0 * U, 0 * U + 1])[kept]


def towards(angle, x=5, y=5):
    sine = np.sin(angle)
    return np.column_stack(
        [x + 0 * U, y + 0 * U, sine * np.cos(TURN * W), sine * np.sin(TURN * W), np.cos(angle)]
    )


def polar(radius, angle):
    return at(5 + radius * np.cos(angle), 5 + radius * np.sin(angle))


def focused(rays, distance):
    aim = np.column_stack([5 - rays[:, :2], distance + 0 * U])
    return np.column_stack([rays[:, :2], aim / np.linalg.norm(aim, axis=1, keepdims=True)])


def moments(rays):
    x, y, u, v, w = rays.T
    return mean_of(
        np.column_stack([x, y, (x - 5) ** 2, (y - 5) ** 2, (x - 5) * (y - 5), u, v, w, w * w, (x - 5) * u])
    )


SQUARE = {"Pos": [3, 3, 5], "Param1": [4, 0, 0, 4]}
CASES = {
    "gaussian": ({"Param1": [1]}, polar(np.sqrt(-np.log(U) / 2), TURN * V)),
    "disk": ({"Param1": [2, 1], "Dir": [0, 0, 1, 8]}, focused(polar(np.sqrt(1 + 3 * U), TURN * V), 8)),
    "ring": ({"Param1": [2, 1, 0.5, 2]}, polar(np.sqrt(1 + 3 * U), 0.5 + 1.5 * V)),
    "ring down": (
        {"Param1": [2, 1, 0.5, 2], "Dir": [0, 0, -1]},
        polar(np.sqrt(1 + 3 * U), 0.5 + 1.5 * V) * [1, 1, 1, 1, -1],
    ),
    "cone": ({"Param1": [0.8, 1]}, towards(0.8 * U)),
    "arcsine": ({}, towards(np.pi * U)),
    "zgaussian": ({"Param1": [1.5]}, towards(np.sqrt(-2 * np.log(U)) * (1 - 2 * V) * 1.5)),
    "pencil": (
        {"AngleInverseCDF": [0.1, 0.15, 0.4]},
        towards(np.pi * np.interp(U, [0, 0.5, 1], [0.1, 0.15, 0.4])),
    ),
    "slit": ({"Pos": [3, 4, 5], "Param1": [3, 2, 0]}, at(3 + 3 * U, 4 + 2 * U)),
    "line": ({"Param1": [0, 0, 1]}, towards(np.pi / 2 + 0 * U)),
    "planar": (
        {**SQUARE, "Param2": [0, 2, 0], "Dir": [0, 0, 1, "-_Inf_"]},
        towards(np.arcsin(np.sqrt(S)), 3 + 4 * U, 3 + 2 * V),
    ),
    "fourier slanted": (
        {"Pos": [6, 3, 4], "Param1": [-3, 1, 2, 1.1], "Param2": [1, 2, 0, 0]},
        at(6 - 3 * U + V, 3 + U + 2 * V, (1 + np.cos(TURN * (U + 0.1))) / 2),
    ),
    "pattern slanted": (
        {"Pos": [6, 3, 4], "Param1": [-3, 1, 2, 3], "Param2": [1, 2, 0, 2], "Pattern": PIXELS.tolist()},
        at(6 - 3 * U + V, 3 + U + 2 * V, PIXELS[(2 * V).astype(int), (3 * U).astype(int)] / 3),
    ),
    "pencilarray": (
        {"Pos": [3, 3, 5], "Param1": [4, 0, 0, 3], "Param2": [0, 1, 0, 2]},
        at(3 + 2 * np.floor(3 * U), 3 + np.floor(2 * V)),
    ),
    "pattern": (
        {
            "Pos": [3, 3, 5],
            "Param1": [4, 0, 0, 3],
            "Param2": [0, 4, 0, 2],
            "Pattern": {"Nx": 3, "Ny": 2, "Data": PIXELS.ravel().tolist()},
        },
        at(3 + 4 * U, 3 + 4 * V, PIXELS[(2 * V).astype(int), (3 * U).astype(int)] / 3),
    ),
    "fourier": (
        {**SQUARE, "Param1": [4, 0, 0, 1.1], "Param2": [0, 4, 0, 1.25]},
        at(3 + 4 * U, 3 + 4 * V, (1 + 0.75 * np.cos(TURN * (U + V + 0.1))) / 2),
    ),
    "fourierx": (
        {**SQUARE, "Param2": [0, -0.75, 0.1, 0]},
        at(3 + 4 * U, 3 + 4 * V, (1 + np.cos(TURN * (0.1 - 0.75 * V))) / 2),
    ),
    "fourierx2d": (
        {**SQUARE, "Param2": [0.5, 1, 0.1, 0.2]},
        at(3 + 4 * U, 3 + 4 * V, (1 + np.sin(TURN * (0.5 * U + 0.1)) * np.sin(TURN * (V + 0.2))) / 2),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_mcx_sources_keep_their_shape_and_spread(importer, name):
    source, expected = CASES[name]
    session = {"DoPartialPath": 1, "DoSaveVolume": 0}
    job = mcx_job(
        {"Type": name.split()[0], "Pos": [5, 5, 5], **source}, Session=session, Domain={"Media": [AIR, AIR]}
    )
    # Each side has a sphere that takes all of it, and no other.
    centres = 5 + 1000 * np.vstack([np.eye(3), -np.eye(3)])
    job["Optode"]["Detector"] = [{"Pos": centre.tolist(), "R": 1000} for centre in centres]
    importer(job)
    result = importer.run("-n", 4000)
    parts = [result.photons(f"d{side + 1}") for side in range(6)]
    exits, directions = (
        np.vstack([part[column] for part in parts if part]) for column in ("position", "direction")
    )
    assert len(exits) == 4000
    flown = np.concatenate([part["time"] for part in parts if part]) * 299.792458
    starts = exits - flown[:, None] * directions
    assert_agrees(moments(np.column_stack([starts[:, :2], directions])), moments(expected), slack=1e-3)


def test_weights_share_one_watt(importer):
    importer(mcx_job({"Pos": [[3, 3, 0, 1], [6, 6, 0, 3]], "ID": -1}))
    assert [source["power"] for source in importer.run().summary["sources"].values()] == [0.25, 0.75]
