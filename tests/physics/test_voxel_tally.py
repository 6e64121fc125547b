"""The voxel tally. Its bits are checked with the other tallies', in test_repeatability.py."""

import numpy as np
import pytest
from support import Estimate, assert_agrees, box, cube, medium, merged, pencil

from .bodies import cubic_shells, phantom, uniform, unit
from .cases import CASES, POINT_SOURCE


def voxel_paths(result, name="PointData/fluence"):
    """Fluence times a voxel's volume, [..., z, y, x]."""
    return result.map(f"/grid/{name}") * np.prod(result.attributes["/grid"]["Spacing"])


def voxel_centres(result):
    """[z, y, x, 3]"""
    place = result.attributes["/grid"]
    indices = np.indices(result["/grid/PointData/fluence"].shape)[::-1]
    return place["Origin"] + np.moveaxis(indices, 0, -1) * place["Spacing"]


@pytest.mark.parametrize(
    "grid",
    [{"spacing": 0.7}, {"spacing": (3, 0.4, 20)}, {"spacing": 1.3, "min": (-9, -6, -3), "max": (7, 8, 12)}],
    ids=["uneven", "flat voxels", "beyond the mesh"],
)
def test_the_total_matches_the_tets(simulate, grid):
    mesh, config = phantom(simulate.photons(5e3))
    result = simulate(mesh, merged(config, {"grid": grid, "source": {"power": 3}}))
    paths = voxel_paths(result).value
    assert paths.sum() == pytest.approx(result.paths.value.sum(), rel=2e-5)
    beyond = np.abs(voxel_centres(result) - (0, 0, 5)) > 5.001 + result.attributes["/grid"]["Spacing"] / 2
    assert not paths[beyond.any(axis=-1)].any()


def test_voxels_that_are_the_cells_of_the_mesh_match_them_gate_by_gate(simulate):
    """The grid covers part of the mesh, so light also enters and leaves it."""
    mesh, config = phantom(simulate.photons(1e4))
    grid = {"spacing": 2.5, "min": (-2.5, -5, 0), "max": (5, 0, 10)}
    result = simulate(mesh, merged(config, {"grid": grid, "time": {"stop": 0.12, "gates": 3}}))
    by_cell = result.cells("fluence_gated").value.reshape(3, 4, 4, 4, 6).mean(axis=-1).transpose(0, 3, 2, 1)
    gated = result["/grid/fluence_gated"]
    assert gated == pytest.approx(by_cell[:, :, :2, 1:], rel=1e-4, abs=1e-6 * by_cell.max())
    assert gated.sum(axis=0) == pytest.approx(result["/grid/PointData/fluence"], rel=1e-5)
    assert np.array_equal(result["/grid/PointData/region"], mesh.regions[::6].reshape(4, 4, 4).T[:, :2, 1:])
    assert result.attributes["/grid"]["WholeExtent"].tolist() == [0, 2, 0, 1, 0, 3]
    assert result.attributes["/grid"]["Origin"] == pytest.approx((-1.25, -3.75, 1.25))


def test_a_beam_is_split_exactly_at_the_faces_of_voxels(simulate):
    start, direction, spacing, mua = (
        np.array([3.3, -4.1, 0]),
        unit((-0.5, 0.7, 1)),
        np.array([1, 0.5, 2]),
        0.2,
    )
    config = {"region.1": medium(mua), "source": pencil(start, direction), "grid": {"spacing": spacing}}
    result = simulate(cube(), config, "-n", 10_000)
    crossings = [(voxel_centres(result) + side * spacing / 2 - start) / direction for side in (-1, 1)]
    enters, leaves = np.minimum(*crossings).max(axis=-1), np.maximum(*crossings).min(axis=-1)
    expected = np.maximum(np.exp(-mua * enters) - np.exp(-mua * leaves), 0) / mua
    assert_agrees(voxel_paths(result), expected, slack=1e-5)


@pytest.mark.parametrize(("direction", "length"), [((0, 0, 1), 10), ((1, 1, 1), 5 * np.sqrt(3))])
def test_a_beam_along_edges_or_through_corners_counts_once(simulate, direction, length):
    config = {"region.1": medium(), "source": pencil((0, 0, 0), direction), "grid": {"spacing": 1}}
    assert voxel_paths(simulate(cube(), config, "-n", 1000)).value.sum() == pytest.approx(length, rel=1e-5)


@pytest.mark.numeric
def test_a_coarse_mesh_gives_the_fine_map_of_a_point_source(simulate):
    """Voxels are correlated, so a shell's error comes from an equal run on a mesh of those shells."""
    case = CASES["infinite_point_source"]
    edges = case["bins"]["cube_half_sides"]
    properties, shells = medium(0.1, 0.9), cubic_shells([*edges, 40])
    run = {"run": {"photons": simulate.photons(2e4), "batches": 2}, **POINT_SOURCE}
    errors = simulate(shells, merged(uniform(shells, properties), run)).by_region("absorbed").error[:-1]
    grid = {"spacing": 0.5, "min": (-8, -8, -8), "max": (8, 8, 8)}
    result = simulate(box(-40, 40), merged({"region.1": properties, "grid": grid}, run))
    shell = np.searchsorted(edges, np.abs(voxel_centres(result)).max(axis=-1)) - 1
    absorbed = 0.1 * np.bincount(shell.ravel(), voxel_paths(result).value.ravel())
    assert_agrees(Estimate(absorbed, errors), case["expected"]["cube_shell_absorbed"]["value"])


def test_voxels_outside_the_body_are_marked(simulate_cpu):
    mesh = cube(2, lambda at: np.where(at[:, 0] < 0, 5, 9 * (at[:, 2] < 5)))
    result = simulate_cpu(
        mesh, {**uniform(mesh, medium()), "source": pencil(), "grid": {"spacing": 1}}, "-n", 10
    )
    x, _, z = np.moveaxis(voxel_centres(result), -1, 0)
    outside = result.attributes["/grid/PointData/region"]["outside"]
    assert outside not in (5, 9)
    assert np.array_equal(result["/grid/PointData/region"], np.where(x < 0, 5, np.where(z < 5, 9, outside)))
