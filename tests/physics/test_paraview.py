"""A real ParaView opens the results."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import SANITIZED, merged

from .bodies import phantom

ABSENT = not (shutil.which("pvpython") and shutil.which("xvfb-run"))
pytestmark = [
    pytest.mark.skipif(
        ABSENT and os.environ.get("TETMC_REQUIRE_PARAVIEW") != "1", reason="ParaView or Xvfb is absent"
    ),
    pytest.mark.skipif(SANITIZED, reason="the plain build writes the same files"),
]


def open_in_paraview(path, *options):
    """What ParaView finds in the file. It starts in another folder, as it does from a desktop."""
    script = Path(__file__).with_name("paraview_check.py")
    # ParaView connects more than once, and a server that resets in between may refuse it.
    display = ["xvfb-run", "-a", "-s", "-screen 0 1280x1024x24 -noreset"] if options else []
    command = [*display, "pvpython", "--no-mpi", script, path, *options]
    done = subprocess.run(
        command, cwd=path.parent.parent, capture_output=True, text=True, timeout=200, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_shows(report, array, values):
    low, high = re.search(rf"{array}: .* range (\S+)\.\.(\S+)", report).groups()
    assert (float(low), float(high)) == pytest.approx((values.min(), values.max()), rel=1e-5)


def test_volume_surface_and_grid(simulate_cpu):
    mesh, config = phantom(5000)
    extras = {
        "grid": {"spacing": (1, 2, 2.5)},
        "detector.a": {"position": (2, 0, 0), "radius": 2, "jacobian": "mua"},
    }
    result = simulate_cpu(mesh, merged(config, extras))

    picture = result.path.with_suffix(".png")
    volume = open_in_paraview(result.path, "--png", picture, "--array", "fluence")
    assert f"cells={len(mesh.tets)} points={len(mesh.nodes)}" in volume
    for name in ("region", "fluence", "fluence_rel_error", "absorbed", "jacobian_mua.a"):
        assert_shows(volume, f"cell {name}", result[f"/VTKHDF/CellData/{name}"])
    assert_shows(volume, "point fluence", result["/VTKHDF/PointData/fluence"])
    assert picture.read_bytes().startswith(b"\x89PNG")

    surface = open_in_paraview(result.path.with_suffix(".surface.hdf"))
    assert f"cells={6 * 4 * 4 * 2} " in surface
    assert_shows(surface, "cell exitance", result["/surface/CellData/exitance"])

    grid = open_in_paraview(result.path.with_suffix(".grid.hdf"))
    assert f"points={10 * 5 * 4}" in grid
    assert_shows(grid, "point fluence", result["/grid/PointData/fluence"])


def points_of(values, corner, spacing):
    """Rows of x, y, z and value: at the voxels' centres, or on both their faces across a thin y or z."""
    places = [[0, 1] if size == 1 and k < 2 else np.arange(size) + 0.5 for k, size in enumerate(values.shape)]
    z, y, x = np.meshgrid(*places, indexing="ij")
    return np.c_[
        corner + np.c_[x.ravel(), y.ravel(), z.ravel()] * spacing, np.broadcast_to(values, x.shape).ravel()
    ]


def test_grids_that_are_one_voxel_thick(simulate_cpu):
    """Every voxel has its value in its own place, in the run's view and in what `smooth` makes of it."""
    mesh, config = phantom(5000)
    expected = {}
    for spacing in [
        (2, 10, 2.5),
        (2, 2.5, 10),
        (10, 10, 2.5),
        (10, 2, 10),
        (2, 10, 10),
        (10, 10, 10),
        (10, 2, 2.5),
    ]:
        result = simulate_cpu(mesh, merged(config, {"grid": {"spacing": spacing}}))
        smooth = result.path.with_suffix(".smooth.hdf")
        simulate_cpu.run("smooth", result.path, "-o", smooth, "--device", "cpu")
        fluence = result["/grid/PointData/fluence"]
        expected[result.path.with_suffix(".grid.hdf")] = points_of(fluence, mesh.nodes.min(axis=0), spacing)
        with h5py.File(smooth) as file:
            expected[smooth] = points_of(
                file["/grid/PointData/fluence_smoothed"][()], mesh.nodes.min(axis=0), spacing
            )
    command = ["pvpython", "--no-mpi", Path(__file__).with_name("paraview_points.py"), *expected]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=True)
    assert "ERR" not in done.stderr
    for line, rows in zip(done.stdout.splitlines(), expected.values(), strict=True):
        np.testing.assert_allclose(json.loads(line), rows, rtol=1e-6, atol=1e-12)
    # The view of a thin grid holds arrays of its own, and is still known for a view.
    first = next(iter(expected))
    assert "links into" in simulate_cpu.run("info", first, status=2).stderr


def test_gates(simulate_cpu):
    mesh, config = phantom(5000)
    result = simulate_cpu(mesh, merged(config, {"time": {"stop": 0.2, "gates": 4}}))
    report = open_in_paraview(result.path)
    assert_shows(report, "cell fluence", result["/VTKHDF/CellData/fluence"])
    assert_shows(report, "cell fluence_gated", result["/VTKHDF/CellData/fluence_gated"][: len(mesh.tets)])
