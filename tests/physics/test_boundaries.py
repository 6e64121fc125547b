"""The outer surface: indices by side, absorbing and mirror sides, and light that leaves and enters again."""

from dataclasses import replace

import numpy as np
import pytest
from support import assert_agrees, assert_ledger_closes, box, cube, medium, merged, pencil

from .bodies import LIGHT_SPEED, slab
from .slab_solver import Layer, solve

LAYERS = [Layer(0.5, 0.1, 4, 0.7, 1.5), Layer(1, 0.05, 1, 0, 1.35)]
MIRROR_WALLS = {"boundary": "mirror", "boundary_zmin": "fresnel", "boundary_zmax": "fresnel"}


def assert_matches(result, exact):
    assert_ledger_closes(result)
    assert_agrees(result.quantity("fractions.specular"), exact.r_specular)
    assert_agrees(result.sides[4:], [exact.r_total - exact.r_specular, exact.t_total], slack=1e-5)
    assert_agrees(result.by_region("absorbed"), exact.absorbed, slack=1e-5)


@pytest.mark.parametrize(
    ("half_width", "ambient", "above", "below"),
    [
        (100, {"n": 1.2, "n_zmax": 1.8}, 1.2, 1.8),
        (100, {"n_zmin": 1.7}, 1.7, 1),
        (100, {"boundary_zmax": "absorbing"}, 1, 1.35),
        (0.4, MIRROR_WALLS, 1, 1),
    ],
    ids=["index below", "index above", "absorbing below", "mirror walls"],
)
@pytest.mark.numeric
def test_an_oblique_beam_on_a_slab(simulate, half_width, ambient, above, below):
    mesh, config = slab(LAYERS, half_width)
    change = {"ambient": ambient, "source": {"direction": (0.36, 0.48, 0.8)}}
    result = simulate(mesh, merged(config, change), "-n", simulate.photons(6e4))
    assert_matches(result, solve(LAYERS, above, below, np.degrees(np.arccos(0.8)), order=24))


def test_light_beyond_the_critical_angle_never_enters(simulate):
    config = {
        "ambient": {"n": 1.5},
        "region.1": medium(0.1, 1, 0, 1.2),
        "source": pencil((-2, 0, -1), (2, 0, 1)),
    }
    result = simulate(cube(), config, "-n", 1000)
    assert_agrees(result.quantity("fractions.specular"), 1)
    assert not result.cells().value.any()


def test_a_box_of_mirrors_keeps_all_light(simulate):
    config = {
        "ambient": {"boundary": "mirror"},
        "region.1": medium(0.2, 0.3, 0.5, 1.4),
        "source": {"type": "isotropic", "position": (1, 2, 3)},
    }
    result = simulate(cube(), config, "-n", 5000)
    assert result.quantity("fractions.escaped").value == 0
    assert_agrees(result.paths, 1 / 0.2)
    assert_ledger_closes(result)


def without_region(mesh, label):
    kept = mesh.regions != label
    return replace(mesh, tets=mesh.tets[kept], regions=mesh.regions[kept])


def test_two_plates_with_reentry_match_the_slab_solver(simulate):
    layers = [LAYERS[0], Layer(0.2, 0, 0, 0, 1), LAYERS[1]]
    mesh, config = slab(layers, 200)
    config = {name: section for name, section in config.items() if name != "region.2"}
    job = without_region(mesh, 2), merged(config, {"run": {"photons": simulate.photons(5e4)}})
    exact = solve(layers, order=24)
    assert_matches(
        simulate(*job, "--set", "ambient.reentry=true"), replace(exact, absorbed=exact.absorbed[::2])
    )
    assert simulate(*job).by_region("absorbed").value[1] == 0


@pytest.mark.parametrize(
    "air",
    [
        lambda at: (np.abs(at[:, 0]) < 2.5) & (at[:, 2] < 7.5),
        lambda at: np.abs(at - (0, 0, 5)).max(axis=1) < 2.5,
    ],
    ids=["groove", "cavity"],
)
def test_reentry_is_the_same_as_meshing_the_air(simulate, air):
    mesh = cube(4, lambda at: np.where(air(at), 3, 1 + (at[:, 0] > 0)))
    config = {
        "run": {"photons": simulate.photons(4e4)},
        "ambient": {"n": 1.1},
        "region.1": medium(0.03, 1, 0.5, 1.4),
        "region.2": medium(0.1, 0.5, 0, 1.6),
        "source": {"type": "isotropic", "position": (-3, 0.3, 5.2)},
    }
    meshed = simulate(mesh, merged(config, {"region.3": medium(n=1.1)}), "--seed", 2)
    flying = simulate(without_region(mesh, 3), merged(config, {"ambient": {"reentry": True}}))
    assert_ledger_closes(flying)
    assert_agrees(flying.paths, meshed.paths[:2])
    escaped = flying.quantity("fractions.escaped")
    assert_agrees(escaped, meshed.quantity("fractions.escaped"))
    assert flying["/surface/CellData/exitance"] @ flying.triangle_areas == pytest.approx(
        escaped.value, rel=1e-5
    )


def across_a_gap(simulate, detectors):
    """A beam through two absorbing plates of 2 mm that match the water around them, 2 mm apart."""
    mesh = box((-5, -5, 0), (5, 5, 6), (1, 1, 3), lambda at: np.abs(at[:, 2] - 3) > 1)
    config = {
        "ambient": {"n": 1.33, "reentry": True},
        "region.1": medium(0.1, n=1.33),
        "source": pencil((1, 2, 0)),
    }
    result = simulate(mesh, merged(config, detectors), "-n", 1000)
    assert_ledger_closes(result)
    return result


def test_the_clock_runs_in_the_gap(simulate):
    result = across_a_gap(simulate, {"detector.end": {"position": (1, 2, 6), "radius": 1}})
    assert_agrees(result.quantity("detectors.end.power"), np.exp(-0.4))
    assert_agrees(result.quantity("detectors.end.mean_time"), 6 * 1.33 / LIGHT_SPEED)
    assert_agrees(result.quantity("detectors.end.mean_path.1"), 4)
    assert not result["/surface/CellData/exitance"][result.triangles[:, :, 2].min(axis=1) < 6].any()


def test_a_detector_in_the_gap_ends_the_photon(simulate):
    result = across_a_gap(simulate, {"detector.gap": {"position": (1, 2, 2), "radius": 1}})
    assert_agrees(result.quantity("detectors.gap.power"), np.exp(-0.2))
    assert_agrees(result.quantity("fractions.escaped"), np.exp(-0.2))


@pytest.mark.parametrize("mua", [0, 1e4], ids=["plain", "fine"])
def test_a_ray_that_clips_a_ridge_does_not_go_back_to_where_it_entered(simulate, mua):
    """Beams cut a clear plate's edge by a few roundings. A second plate makes them look for a way back."""
    mesh = cube((2, 2, 5), lambda at: (at[:, 2] > 8) + 2 * ((at[:, 2] < 2) & (at[:, 0] > 0)))
    direction = np.array([0.36, -0.83, -0.42])
    beams = {
        f"source.s{i}": pencil(np.array([-5, -2, 8 + 1e-7 * i]) - direction, direction) for i in range(1, 64)
    }
    config = {"region.1": medium(), "region.2": medium(mua), "ambient": {"reentry": True}, **beams}
    result = simulate(mesh, config, "-n", 1e4, "--set", "run.time_limit=10 s")
    assert result.summary["ended_by"] == "photons" and result.summary["lost_photons"] == 0
    assert result.summary["fractions"]["escaped"]["value"] > 0.9
