"""Wrong answers that simulators of this kind have shipped, each as a small case with a known value."""

import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import (
    SIDES,
    Estimate,
    Mesh,
    assert_agrees,
    assert_ledger_closes,
    box,
    cube,
    medium,
    merged,
    pencil,
)

from .bodies import core_label, phantom, slab, unit
from .slab_solver import Layer

BEHIND = {"detector.behind": {"position": (0, 0, 10), "radius": 1}}


def absorber(mua, photons=10_000):
    """A pencil beam through 10 mm that only absorbs."""
    return {"run": {"photons": photons}, "region.1": medium(mua), "source": pencil()}


@pytest.mark.numeric
def test_tallies_do_not_sag_as_the_count_grows(simulate):
    for photons in (10**4, 10**10 if simulate.device == "cuda" else 3 * 10**6):
        result = simulate(cube(1), absorber(0.01, photons))
        assert result.summary["photons"] == photons
        assert_agrees(result.quantity("fractions.absorbed"), 0.0951626)
        assert result["/VTKHDF/CellData/absorbed"] @ result.mesh.volumes == pytest.approx(0.0951626, rel=1e-5)
        assert_ledger_closes(result)


def test_written_tallies_agree_with_the_summary(simulate):
    mesh, config = phantom(simulate.photons(2e4))
    result = simulate(mesh, merged(config, {"source": {"power": "20 mW"}}))
    absorbed = result["/VTKHDF/CellData/absorbed"] * mesh.volumes / 0.02
    assert np.bincount(mesh.regions, absorbed)[1:] == pytest.approx(
        result.by_region("absorbed").value, rel=1e-4
    )
    assert absorbed.sum() == pytest.approx(result.quantity("fractions.absorbed").value, rel=1e-4)
    path = result.cells().value * mesh.volumes
    assert np.bincount(mesh.regions, path)[1:] == pytest.approx(result.paths.value, rel=1e-5)

    escaped = result["/surface/CellData/exitance"] * result.triangle_areas / 0.02
    assert escaped.sum() == pytest.approx(result.quantity("fractions.escaped").value, rel=1e-5)
    outward = result.triangles.mean(axis=1) - (0, 0, 5)
    side = np.argmax(np.repeat(outward, 2, axis=1) * np.tile([-1, 1], 3), axis=1)
    assert np.bincount(side, escaped) == pytest.approx(result.sides.value, rel=1e-5)


@pytest.mark.parametrize("mua", [0, 1e-12, 1e-7])
def test_fluence_remains_as_absorption_vanishes(simulate, mua):
    result = simulate(cube(), absorber(mua))
    assert result.cells().value @ result.mesh.volumes == pytest.approx(10, rel=1e-5)
    assert_agrees(result.paths, 10)


@pytest.mark.parametrize(
    "core", [medium(0, 1, 0, 1.4), medium(n=1.4), medium(n=1)], ids=["turbid", "clear", "bubble"]
)
@pytest.mark.numeric
def test_diffuse_light_gives_the_same_fluence_in_every_tet(simulate, core):
    mesh = cube(4, core_label)
    run = {"photons": simulate.photons(6e4), "batches": 256}
    config = {"run": run, "region.1": medium(0, 1, 0, 1.4), "region.2": core, "source": {"type": "diffuse"}}
    result = simulate(mesh, config)
    expected = 4 * np.array([1.4, core["n"]]) ** 2 / 600
    assert_agrees(result.cells(), expected[mesh.regions - 1])
    assert_agrees(result.by_region("mean_fluence"), expected)


@pytest.mark.parametrize("air", [[], [Layer(1, 0, 0, 0, 1)]], ids=["bare", "meshed air"])
def test_entry_reflects_and_refracts(simulate, air):
    mesh, config = slab([*air, Layer(2, 0, 0, 0, 1.35)], 10)
    options = {"run": {"photons": simulate.photons(2e5)}, "ambient": {"n_zmax": 1.35}}
    result = simulate(mesh, merged(config, options, {"source": pencil((-1, 0, -1), (1, 0, 1))}))
    assert_agrees(result.quantity("fractions.specular") + result.sides[4], 0.0300551, slack=5e-8)
    path_per_depth = result.paths.value[-1] / result.sides.value[5] / 2
    assert np.degrees(np.arccos(1 / path_per_depth)) == pytest.approx(31.586, abs=1e-3)


def test_a_wide_beam_needs_no_new_mesh(simulate):
    source = {"type": "disk", "radius": 0.1, "position": (0, 0, -1), "direction": (0, 0, 1)}
    result = simulate(
        cube(), {"run": {"photons": 10_000}, "region.1": medium(0.1, 1, 0, 1.4), "source": source}
    )
    assert_agrees(result.quantity("fractions.specular"), 0.0277778, slack=5e-8)
    assert result.quantity("fractions.missed").value == 0


# In `cube(2)`: a vertex, the middles of three kinds of edge, and points of two kinds of face.
INNER_POINTS = [(0, 0, 5), (2.5, 0, 5), (2.5, 2.5, 5), (2.5, 2.5, 7.5), (3, 1, 5), (2, 2, 6)]
OUTER_POINTS = [(0, 0, 0), (2.5, 0, 0), (2.5, 2.5, 0), (3, 1, 0)]
ALONG_EDGES_AND_FACES = [(0, 0, 1), (1, 0, 1), (1, 1, 1), (-1, -1, 1), (1, 1, 3)]
IN_THE_PLANE = [(1, 0, 0), (-1, -1, 0), (2, 1, 0), (-1, -1, -1)]
DEGENERATE_RAYS = [
    *itertools.product(INNER_POINTS, ALONG_EDGES_AND_FACES + IN_THE_PLANE),
    *itertools.product(OUTER_POINTS, ALONG_EDGES_AND_FACES),
]


def run_rays(simulate, rays, properties, photons_each, seed=1):
    sources = {f"source.ray{i}": pencil(*ray) for i, ray in enumerate(rays)}
    run = {"photons": photons_each * len(rays), "separate_sources": True, "batches": 2, "seed": seed}
    result = simulate(cube(), {"run": run, "region.1": properties, **sources})
    assert_ledger_closes(result)
    return result


def test_degenerate_rays_cross_a_clear_body_in_a_straight_line(simulate):
    result = run_rays(simulate, DEGENERATE_RAYS, medium(0.1), 2000)
    starts, directions = np.array(DEGENERATE_RAYS, dtype=float).transpose(1, 0, 2)
    with np.errstate(divide="ignore"):
        chords = ((5 - np.sign(directions) * (starts - (0, 0, 5))) / np.abs(unit(directions))).min(axis=1)
    absorbed = result.quantities("sources.ray{}.fractions.absorbed", range(len(chords))).value
    assert -np.log1p(-absorbed) / 0.1 == pytest.approx(chords, rel=2e-5)


def test_degenerate_rays_give_the_result_of_their_neighbours(simulate):
    nudged = [(np.add(start, (0.6e-4, -0.8e-4, 0)), direction) for start, direction in DEGENERATE_RAYS]
    on, beside = (
        run_rays(simulate, rays, medium(0.1, 1, 0.5, 1.4), simulate.photons(700), seed)
        for seed, rays in enumerate((DEGENERATE_RAYS, nudged))
    )
    for name in ("fractions.absorbed", "fractions.specular"):
        assert_agrees(*(run.quantities("sources.ray{}." + name, range(len(nudged))) for run in (on, beside)))
    assert_agrees(on.sides, beside.sides)


@pytest.mark.parametrize(
    "properties", [medium(0.1, 1, 0.5, 1.4), medium(0.1, n=1.4)], ids=["turbid", "clear"]
)
def test_rays_at_the_corners_and_edges_of_the_body_are_not_lost(simulate, properties):
    rays = [
        ((-5, -5, 0), (1, 1, 1)),
        ((-6, -6, -1), (1, 1, 1)),
        ((-5, 0, 0), (1, 0, 1)),
        ((-6, 0, -1), (1, 0, 1)),
        ((5, 5, 10), (-1, -2, -3)),
        ((0, 0, 5), (1, 1, 1)),
        ((0, 0, 5), (1, 0, 1)),
    ]
    result = run_rays(simulate, rays, properties, 1000)
    assert (result.quantities("sources.ray{}.fractions.absorbed", range(len(rays))).value > 0.3).all()


def cube_with_flat_tets(thickness):
    """Two halves cut the squares between them along opposite diagonals, with a flat tet in each square.

    One corner of each square is `thickness` above or below the plane, which turns half of those tets over.
    """
    lower, upper = box((-5, -5, 0), (5, 5, 5), (4, 4, 1)), box((-5, -5, 5), (5, 5, 10), (4, 4, 1))
    both = np.vstack([lower.nodes[lower.tets] * (-1, 1, 1), upper.nodes[upper.tets]]) + 0.0
    squares = 2.5 * (
        np.indices((4, 4, 1)).reshape(3, -1, 1).T + [[(0, 0, 0)], [(1, 0, 0)], [(1, 1, 0)], [(0, 1, 0)]]
    )
    flat = squares.transpose(1, 0, 2) + (-5, -5, 5)
    nodes, tets = np.unique(np.vstack([both, flat]).reshape(-1, 3), axis=0, return_inverse=True)
    lifted = (np.abs(nodes - (0, 0, 5)) == (2.5, 2.5, 0)).all(axis=1)
    nodes[lifted, 2] += thickness * np.sign(nodes[lifted, 0])
    return Mesh(nodes, tets.reshape(-1, 4), np.ones(tets.size // 4, dtype=int))


@pytest.mark.parametrize("turn", [(0, 0, 0), (0.3, -0.5, 0.4)], ids=["aligned", "oblique"])
def test_a_turned_over_sliver_traps_nothing(simulate, turn):
    rotation = Rotation.from_rotvec(turn)
    results = []
    for seed, mesh in enumerate((cube_with_flat_tets(1e-10), cube())):
        config = {
            "run": {"photons": simulate.photons(3e4), "seed": seed},
            "region.1": medium(0.05, 1, 0.5, 1.4),
            "source": {"type": "isotropic", "position": rotation.apply((1, 0.5, 4.9))},
        }
        results.append(simulate(mesh.with_nodes(rotation.apply(mesh.nodes)), config))
    assert_ledger_closes(results[0])
    for name in ("fractions.absorbed", *(f"escaped_by_side.{side}" for side in SIDES)):
        assert_agrees(*(result.quantity(name) for result in results))


@pytest.mark.parametrize(("unit_name", "size"), [("mm", 1), ("cm", 10), ("m", 1000)])
def test_times_follow_the_unit_of_the_mesh(simulate, unit_name, size):
    mesh = cube()
    config = {
        "run": {"photons": 1000},
        "mesh": {"unit": unit_name},
        "region.1": medium(n=1.4),
        "source": pencil((0, 0, 0)),
        "detector.behind": {**BEHIND["detector.behind"], "save_photons": True},
    }
    result = simulate(mesh.with_nodes(mesh.nodes / size), config)
    assert 1000 * result.photons("behind")["time"].min() == pytest.approx(46.699, abs=5e-4)
    assert result.mesh.nodes == pytest.approx(mesh.nodes)


@pytest.mark.parametrize(("mua", "power"), [(0.01, 0.904837), (0.1, 0.367879)])
def test_a_detector_reports_power_not_packets(simulate, mua, power):
    result = simulate(cube(), merged(absorber(mua), BEHIND))
    assert_agrees(result.quantity("detectors.behind.power"), power, slack=5e-7)
    assert result.summary["detectors"]["behind"]["count"] == 10_000


def test_the_absorption_jacobian_has_the_right_scale(simulate):
    result = simulate(cube(), merged(absorber(0.01), BEHIND, {"detector.behind": {"jacobian": "mua"}}))
    jacobian = result.cells("jacobian_mua.behind")
    assert_agrees(Estimate(jacobian.value.sum(), jacobian.error.sum()), -9.04837, slack=5e-6)
