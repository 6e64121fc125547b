"""Periodic and diffuse sides, and fibres' tips on the surface, against closed forms."""

import numpy as np
import pytest
from scipy import integrate, special
from support import assert_agrees, assert_ledger_closes, block, box, cube, medium, merged, pencil, rectilinear

from .bodies import LIGHT_SPEED, unit

ENDLESS_SLAB = {"boundary": "periodic", "boundary_zmin": "fresnel", "boundary_zmax": "fresnel"}
BELOW = {"position": (0, 0, 10), "radius": 20, "save_photons": True}


def fresnel(cosine, near, far):
    through = np.sqrt(max(0, 1 - (near / far) ** 2 * (1 - cosine**2)))
    s = (near * cosine - far * through) / (near * cosine + far * through)
    p = (near * through - far * cosine) / (near * through + far * cosine)
    return (s**2 + p**2) / 2


@pytest.mark.parametrize("start", [(0, 0, -1), (5, -5, 0), (37, 3, -20)])
def test_a_beam_goes_on_through_the_cells(simulate, start):
    """Moving the nodes of one side gives it other triangles than the opposite one has."""
    mesh, direction = cube(2), unit((4.3, -2.7, 1))
    mesh = mesh.with_nodes(mesh.nodes + (mesh.nodes == (5, 0, 5)).all(axis=1)[:, None] * (0, 1.5, -1))
    config = {
        "ambient": ENDLESS_SLAB,
        "region.1": medium(0.02),
        "source": pencil(start, direction),
        "detector.below": BELOW,
    }
    result = simulate(mesh, config, "-n", 256)
    assert_ledger_closes(result)
    way, photons = (10 - start[2]) / direction[2], result.photons("below")
    assert result.quantity("escaped_by_side.zmax").value == pytest.approx(
        np.exp(-0.2 / direction[2]), rel=1e-5
    )
    assert photons["time"] == pytest.approx(way / LIGHT_SPEED, rel=1e-5)
    assert photons["position"][0, :2] == pytest.approx((start + way * direction + 5)[:2] % 10 - 5, abs=1e-3)


def test_light_outside_meets_the_next_cell(simulate):
    """Ridges of an absorber fill a quarter of each period, and the beam passes over three."""
    mesh = rectilinear(
        (-2, 0, 1, 2), (-2, 2), (0, 3, 4), lambda at: np.where(at[:, 2] > 3, 2, abs(at[:, 0] - 0.5) < 0.5)
    )
    config = {
        "ambient": {**ENDLESS_SLAB, "reentry": True},
        "region.1": medium(0.3),
        "region.2": medium(),
        "source": pencil((-1, 0.3, 0), (4, 0, 1)),
    }
    result = simulate(mesh, config, "-n", 256)
    assert result.quantity("escaped_by_side.zmax").value == pytest.approx(
        np.exp(-0.9 * np.hypot(1, 0.25)), rel=1e-5
    )
    assert "off the periodic planes" in result.warnings


@pytest.mark.numeric
def test_a_seam_between_regions_refracts(simulate):
    """Equilibrium, in which fluence goes with n², holds only if it does. The diffuse light meets no seam."""
    mesh = box(-1, 1, 2, lambda at: 1 + (at[:, 0] > 0))
    config = {
        "ambient": {**ENDLESS_SLAB, "boundary_zmax": "mirror"},
        "region.1": medium(0, 1, 0, 1.1),
        "region.2": medium(0, 1, 0, 1.6),
        "source": {"type": "diffuse"},
    }
    result = simulate(mesh, config, "-n", simulate.photons(3e4))
    assert_ledger_closes(result)
    assert not result.sides.value[:4].any()
    assert_agrees(result.by_region("mean_fluence"), 4 / 8 * np.array([1.1, 1.6]) ** 2, sees=0.1)


def test_a_diffuse_backing(simulate):
    ambient = {**ENDLESS_SLAB, "boundary_zmax": "diffuse", "reflectance": "10%", "reflectance_zmax": "80%"}
    config = {"ambient": ambient, "region.1": medium(0.05), "source": pencil()}
    result = simulate(cube(), config, "-n", simulate.photons(2e4))
    assert_ledger_closes(result)
    assert_agrees(result.sides[4:], np.exp(-0.5) * np.array([0.8 * 2 * special.expn(3, 0.5), 0.2]), sees=0.06)


def test_an_integrating_box(simulate):
    """Light from outside loses the reflectance too. Inside, its mean chord is 4 V / S."""
    config = {
        "ambient": {"boundary": "diffuse", "reflectance": 0.9},
        "region.1": medium(n=1.4),
        "source": {"type": "diffuse"},
    }
    result = simulate(cube(), config, "-n", simulate.photons(1e4))
    assert_ledger_closes(result)
    assert_agrees(result.quantity("fractions.specular"), 0.9)
    assert_agrees(result.paths, 4 * 1000 / 600, sees=0.06)


@pytest.mark.parametrize(("depth", "boundary"), [(0, "fresnel"), (0, "mirror"), (3, "fresnel")])
def test_a_source_sends_its_light_through_its_own_glass(simulate, depth, boundary):
    fiber = {
        "type": "fiber",
        "position": (0, 0, depth),
        "direction": (0, 0, 1),
        "radius": 0.5,
        "na": 0.6,
        "n": 2,
    }
    ambient = {"boundary": "absorbing", "boundary_zmin": boundary}
    config = {"ambient": ambient, "region.1": medium(n=1.3), "source": fiber, "detector.below": BELOW}
    result = simulate(box((-9, -9, 0), (9, 9, 10)), config, "-n", simulate.photons(2000, 10))
    reflected = integrate.quad(lambda square: fresnel(np.sqrt(1 - square), 2, 1.3), 0, 0.09)[0] / 0.09
    assert_agrees(result.quantity("fractions.specular"), reflected, slack=1e-6)
    sines = np.linalg.norm(result.photons("below")["direction"][:, :2], axis=1)
    assert 0.99 < sines.max() * 1.3 / 0.6 < 1.0001


@pytest.mark.parametrize(("miss", "boundary"), [(0, "fresnel"), (0, "diffuse"), (1.1, "fresnel")])
def test_light_that_the_air_would_reflect_enters_a_tip(simulate, miss, boundary):
    direction = unit((1.2, 0, -1))
    config = {
        "ambient": {"boundary": "absorbing", "boundary_zmin": boundary, "reflectance": 1},
        "region.1": medium(n=1.4),
        "source": pencil((0, 0, 2), direction),
        "detector.tip": {"position": (2.4 + miss, 0, 0), "radius": 1, "n": 2.2, "na": 1.08},
    }
    result = simulate(cube(), config, "-n", simulate.photons(1e4))
    expected = 0 if miss else 1 - fresnel(-direction[2], 1.4, 2.2)
    assert_agrees(result.quantity("detectors.tip.power"), expected)
    assert_agrees(result.quantity("escaped_by_side.zmin"), expected)


@pytest.mark.study
def test_a_probes_matrix_through_tips_adds_up_to_the_mean_path(simulate):
    """Its detectors shine back through their tips, and its runs each keep the tips of all."""
    config = {
        "run": {"photons": simulate.photons(2e4, 20), "importance": "off"},
        "probe": {"jacobian": "mua", "cutoff": 0},
        "ambient": {**ENDLESS_SLAB, "boundary_zmax": "diffuse", "reflectance": 0.7},
        "region.1": medium(0.05, 1, 0, 1.6),
        "source.s": {
            "type": "fiber",
            "position": (-3, 0, 0),
            "snap": True,
            "radius": 1.5,
            "na": 0.5,
            "n": 1.5,
        },
        "detector.d": {"position": (2, 0, 0), "radius": 2, "n": 1.6},
    }
    mesh = box((-5, -5, 0), (5, 5, 4), (8, 8, 4))
    probe = simulate(mesh, config)
    plain = simulate(mesh, {name: keys for name, keys in config.items() if name != "probe"})
    slope = plain.quantity("detectors.d.power") * -plain.quantity("detectors.d.mean_path.1").value
    assert_agrees(slope, probe["/probe/jacobian_mua/data"].sum(), slack=0.05 * abs(slope.value), sees=0.2)


def test_polarised_light_through_a_tip_and_off_a_diffuse_side(simulate):
    """The beam meets the tip at Brewster's angle, and no plane reflects it on its way down."""
    face = {"type": "fiber", "position": (0, 0, 8), "radius": 20}
    config = {
        "run": {"polarised": True},
        "ambient": {
            **ENDLESS_SLAB,
            "boundary_zmin": "absorbing",
            "boundary_zmax": "diffuse",
            "reflectance": 1,
        },
        "region.1": medium(0.1),
        "source": pencil((0, 0, 0), (1, 0, 1.5), stokes=(1, 0, 0)),
        "detector.tip": {"position": (0, 0, 0), "radius": 0.01, "n": 1.5},
        "detector.down": {**face, "direction": (0, 0, -1), "analyser": (1, 0, 0)},
        "detector.up": {**face, "direction": (0, 0, 1)},
    }
    result = simulate(cube(), config, "-n", simulate.photons(4000))
    assert result.quantity("fractions.specular").value < 1e-6
    assert result.quantity("detectors.down.power").value == pytest.approx(
        np.exp(-0.8 * np.hypot(1, 1.5)), rel=1e-5
    )
    assert_agrees(result.quantity("detectors.up.power"), np.exp(-np.hypot(1, 1.5)) * 2 * special.expn(3, 0.2))
    assert_agrees(result.quantities("detectors.up.stokes.{}", "quv"), 0, slack=1e-9)


FIBER = {"type": "fiber", "radius": 1, "na": 0.2, "n": 1.5}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"ambient": {"boundary_xmax": "periodic"}},
            "`boundary_xmax` is periodic, and `boundary_xmin` is not",
        ),
        ({"ambient": {"boundary_zmax": "diffuse"}}, "has no reflectance"),
        (
            {"ambient": ENDLESS_SLAB, "detector.a": {"position": (5, 0, 5), "radius": 1}},
            "only a periodic side",
        ),
        ({"source": FIBER}, "does not touch the body"),
    ],
)
def test_refusals(simulate_cpu, change, message):
    mesh, config = block()
    assert message in simulate_cpu.refusal(mesh, merged(config, change))


def test_detectors_that_are_cut_get_a_warning(simulate_cpu):
    detectors = {
        "detector.edge": {"position": (4.5, 0, 0), "radius": 1},
        "detector.all": {"position": (0, 0, 0), "radius": 20},
        "detector.ball": {"type": "isotropic", "position": (0, 0, 0.5), "radius": 1},
    }
    job = simulate_cpu.prepare(cube(), merged(block()[1], {"ambient": ENDLESS_SLAB}, detectors))
    warning = simulate_cpu.run("check", job).stderr
    assert "`edge`" in warning and "`ball`" in warning and "`all`" not in warning


def test_periodic_sides_must_match(simulate_cpu):
    stair = cube(2, lambda at: (at[:, 0] < 0) | (at[:, 2] < 5))
    assert "do not match" in simulate_cpu.refusal(stair, merged(block()[1], {"ambient": ENDLESS_SLAB}))
