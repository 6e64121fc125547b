"""Scale changes nothing, and where floats cannot give that, the run says so first."""

import numpy as np
import pytest
from support import assert_agrees, assert_ledger_closes, box, cube, medium, merged, pencil, rectilinear

from .bodies import LIGHT_SPEED, camera, phantom, unit

# Of a half space with an albedo of 0.9, isotropic scattering and a matched index, by the H-function.
REFLECTANCE = 0.41495


@pytest.mark.parametrize(
    ("side", "mua"), [(100, 1), (100, 1e3), (100, 1e4), (100, 1e5), (1000, 10), (1e6, 1e5)]
)
@pytest.mark.numeric
def test_a_dense_half_space_reflects_alike_at_any_scale(simulate, side, mua):
    mesh = box((-side / 2, -side / 2, 0), (side / 2, side / 2, side))
    config = {"region.1": medium(mua, 9 * mua), "source": pencil((0.01 * side, 0.02 * side, -1))}
    result = simulate(mesh, config, "-n", simulate.photons(1e5, 2000))
    assert_agrees(result.quantity("escaped_by_side.zmin"), REFLECTANCE, slack=1e-5)
    assert_ledger_closes(result)
    assert result.warnings == ""


@pytest.mark.parametrize("source", ["pencil", "disk"])
def test_so_does_a_tilted_one_behind_a_long_clear_way(simulate, source):
    turn = np.linalg.qr(np.random.default_rng(5).standard_normal((3, 3)))[0]
    upright = rectilinear((-50, 3, 50), (-50, 50), (0, 70, 100), lambda at: 1 + (at[:, 2] > 70))
    beam = pencil(turn @ (1, 2, -30), turn @ (0, 0, 1), type=source, radius=20 if source == "disk" else None)
    config = {"region.1": medium(), "region.2": medium(1e4, 9e4), "source": beam}
    result = simulate(upright.with_nodes(upright.nodes @ turn.T), config, "-n", simulate.photons(1e5))
    assert_agrees(result.quantity("fractions.escaped"), REFLECTANCE, slack=1e-5)


@pytest.mark.numeric
def test_the_clock_does_not_drift_over_many_small_steps(simulate):
    """Total reflection traps the photon for some 400,000 visits."""
    config = {
        "time": {"stop": 20},
        "region.1": medium(n=1.5),
        "source": pencil((0.011, 0.007, 0.003), (1, 1.05, 0.97)),
    }
    result = simulate(box(-0.05, 0.05, 4), config, "-n", 2)
    in_tets = result.cells().value @ result.mesh.volumes
    assert [*result.paths.value, in_tets] == pytest.approx([20 * LIGHT_SPEED / 1.5] * 2, rel=2e-5)


def scaled(k, photons):
    mesh, config = phantom(photons)
    return mesh.with_nodes(k * mesh.nodes), merged(
        config,
        {f"region.{i}": {key: config[f"region.{i}"][key] / k for key in ("mua", "mus")} for i in (1, 2)},
        camera(k * np.array((0, 0, 11)), (0, 0, -1), 10 * k, 2),
        {
            "source": {"position": k * np.array(config["source"]["position"]), "type": "disk", "radius": k},
            "time": {"stop": 0.2 * k, "gates": 2},
            "grid": {"spacing": 5 * k},
            "detector.d": {"position": (2 * k, 0, 0), "radius": 2 * k},
        },
    )


@pytest.mark.parametrize("k", [2e-6, 1e-3, 30, 5e6])
@pytest.mark.numeric
def test_scaling_lengths_and_coefficients_changes_nothing(simulate, k):
    """The ends of the range are where a coefficient and time.stop reach their limits."""
    photons = simulate.photons(3e4)
    plain, other = (
        simulate(*scaled(1, photons), "--set", "run.batches=256"),
        simulate(*scaled(k, photons), "--set", "run.batches=256", "--seed", 2),
    )
    assert other.warnings == ""
    assert_ledger_closes(other)
    keys = ["fractions.absorbed", "fractions.specular", "fractions.timed_out", "detectors.d.power"]
    assert_agrees(other.quantities("{}", keys), plain.quantities("{}", keys))
    assert_agrees(other.sides, plain.sides)
    assert_agrees(other.paths / k, plain.paths, sees=0.1)
    assert_agrees(other.quantity("detectors.d.mean_time") / k, plain.quantity("detectors.d.mean_time"))
    assert_agrees(other.map("/detectors/camera/image"), plain.map("/detectors/camera/image"))
    assert_agrees(other.map("/grid/fluence_gated") * k**2, plain.map("/grid/fluence_gated"))


@pytest.mark.parametrize("k", [1e-9, 1e-5, 1e4])
def test_a_void_of_any_size_holds_its_track(simulate, k):
    """time.stop stays as it is, so the track is a minute part of what a photon could leave."""
    direction = unit((0.1, 0.2, 1))
    config = {"region.1": medium(), "source": pencil((0, 0, 0), direction)}
    result = simulate(cube().with_nodes(k * cube().nodes), config, "-n", 1000)
    in_tets = result.cells().value @ result.mesh.volumes
    assert [*result.paths.value, in_tets] == pytest.approx([10 * k / direction[2]] * 2, rel=1e-4, abs=0)


METRE = (0, 1000)


@pytest.mark.parametrize(
    ("planes", "change", "named"),
    [
        ((0, 1e-3, 1000), {}, "region `1` has a thickness"),
        (METRE, {"detector.pin": {"position": (900, 900, 0), "radius": 1e-3}}, "detector `pin` resolves"),
        (METRE, {"grid": {"spacing": 1e-3, "min": (5, 5, 0), "max": (5.01, 5.01, 0.01)}}, "grid's `spacing`"),
        (
            METRE,
            {"region.1": medium(1e4, 1e4), "source": pencil((5, 5, 1e-4))},
            "source `source` lies in a dense",
        ),
        (METRE, {"source": {"power": 1e-30}}, "the maps are single precision"),
    ],
    ids=["layer", "detector", "voxel", "source", "power"],
)
def test_what_floats_cannot_resolve_is_said_before_the_run(simulate_cpu, planes, change, named):
    mesh = rectilinear(METRE, METRE, planes, lambda at: np.searchsorted(planes, at[:, 2]))
    config = {f"region.{label}": medium(0.1) for label in np.unique(mesh.regions)} | {
        "source": pencil((5, 5, -1))
    }
    assert named in simulate_cpu.run("check", simulate_cpu.prepare(mesh, merged(config, change))).stderr
