"""Polarised light against Fresnel's equations, Mie's matrix and vector adding-doubling."""

import numpy as np
import pytest
from support import (
    Estimate,
    Mesh,
    assert_agrees,
    assert_ledger_closes,
    box,
    mean_of,
    medium,
    merged,
    pencil,
    rectilinear,
)

from . import polarised
from .bodies import slab
from .polarised import faces, spheres
from .slab_solver import Layer


def suspended_slab(name: str):
    """The mesh, the config, and the power that each face gets unscattered."""
    case = polarised.CASES[name]
    (layer,) = case["geometry"]["layers"]
    mesh, config = slab([Layer(layer["thickness"], layer["mua"], layer["mus"], 0, layer["n"])], 50)
    given = layer["scatterer"]
    scatterers = {"g": None, "scatterer": given} if given == "rayleigh" else spheres(**given)
    run = {"wavelength": case.get("wavelength_nm"), "polarised": True}
    bounce = ((layer["n"] - 1) / (layer["n"] + 1)) ** 2
    through = np.exp(-(layer["mua"] + layer["mus"]) * layer["thickness"])
    direct = (1 - bounce) ** 2 * through / (1 - (bounce * through) ** 2)
    unscattered = {"r": direct * bounce * through, "t": direct}
    return (
        mesh,
        merged(config, {"run": run, "region.1": scatterers}, faces(0, layer["thickness"])),
        unscattered,
    )


@pytest.mark.numeric
@pytest.mark.parametrize("name", polarised.names_of("polarised"))
@pytest.mark.parametrize("way", ["stokes", "mueller"])
def test_slabs_agree_with_adding_doubling(simulate, name, way):
    mesh, config, unscattered = suspended_slab(name)
    if way == "stokes":
        keys, readings = {"source": {"stokes": (0.8, 0, 0.6)}}, (("stokes.q", 0.8), ("stokes.v", 0.6))
    else:
        keys, readings = {"detector.*": {"mueller": True}}, (("mueller.m22", 1), ("mueller.m44", 1))
    result = simulate(mesh, merged(config, keys), "-n", simulate.photons(4e5))
    assert_ledger_closes(result)
    for face, handedness in (("r", -1), ("t", 1)):
        direct = Estimate(unscattered[face], 0)
        power = result.quantity(f"detectors.{face}.power")
        linear, circular = (result.quantity(f"detectors.{face}.{key}") / share for key, share in readings)
        polarised.assert_expected(name, f"{face}_i", power - direct)
        polarised.assert_expected(name, f"{face}_q_linear", linear - direct)
        polarised.assert_expected(name, f"{face}_v_circular", circular - direct * handedness)
        assert max(linear.error, circular.error) < 0.002


def on_meridians(photons, forward: int):
    """Saved photons' cosines from the face's normal, their azimuths from p, and Q + iU on their meridians."""
    x, y, z = photons["direction"].astype(float).T
    azimuths = np.arctan2(y, forward * x)
    return forward * z, azimuths, (photons["stokes"][:, :2] @ [1, 1j]) * np.exp(-2j * azimuths)


@pytest.mark.numeric
@pytest.mark.parametrize("name", polarised.names_of("polarised"))
def test_slabs_polarise_light_along_its_meridians(simulate, name):
    mesh, config, _ = suspended_slab(name)
    count = simulate.photons(2e5, 10)
    result = simulate(mesh, merged(config, {"detector.*": {"save_photons": True}}), "-n", count)
    for face, forward in (("r", -1), ("t", 1)):
        photons = result.photons(face)
        scores = np.zeros(count)
        scattered = photons["scatters"][:, 0] > 0
        scores[photons["number"]] = scattered * photons["weight"] * on_meridians(photons, forward)[2].real
        polarised.assert_expected(name, f"{face}_q_meridian", mean_of(scores))


@pytest.mark.numeric
def test_a_single_scatter_applies_the_matrix_of_the_spheres(simulate):
    q, u, v = 0.4, -0.5, 0.6
    config = {
        "run": {"wavelength": 632.8, "polarised": True},
        "region.1": medium(0, 0.3, **spheres(0.001)),
        "source": pencil((0, 0, 0), stokes=(q, u, v)),
    }
    result = simulate(
        box((-50, -50, 0), (50, 50, 1), 2), merged(config, faces(0, 1, save_photons=True)), "-n", 100_000
    )
    photons = result.photons("t")
    photons = {name: column[photons["scatters"][:, 0] == 1] for name, column in photons.items()}
    cosines, azimuths, linear = on_meridians(photons, 1)
    degrees, _, *columns = result["/inputs/region.1.scattering_matrix"].T
    m12, m33, m34 = (np.interp(np.degrees(np.arccos(cosines.clip(max=1))), degrees, row) for row in columns)
    given = (q + 1j * u) * np.exp(-2j * azimuths)
    intensity = 1 + m12 * given.real
    expected = np.array([m12 + given.real, m33 * given.imag + m34 * v, m33 * v - m34 * given.imag])
    measured = np.array([linear.real, linear.imag, photons["stokes"][:, 2]])
    # The walk's table has steps of 0.13 degrees, over which these elements change by up to 0.02.
    assert np.abs(measured - expected / intensity).max() < 0.02 and np.abs(m34).max() > 0.5
    assert_agrees(mean_of((measured - expected / intensity).T), 0, 1e-5)
    # The azimuth's density is 1 + m12 Q, where the mean of Q² over all azimuths is (q² + u²) / 2.
    assert_agrees(mean_of(m12 * given.real - m12**2 * (q**2 + u**2) / 2), 0)
    assert np.mean(m12**2) > 0.02


def beams(degrees, depth: float, stokes=(0, 1, 0)):
    """A source for each angle from z, in the plane of x and z, tallied apart."""
    directions = [(np.sin(angle), 0, np.cos(angle)) for angle in np.radians(degrees)]
    sources = {f"source.{i}": pencil((0, 0.3, depth), to, stokes=stokes) for i, to in enumerate(directions)}
    return {"run": {"polarised": True, "separate_sources": True}, **sources}


def stokes_vectors(result, face: str) -> Estimate:
    """[source, part]"""
    keys = [
        f"{source}.detectors.{face}.{part}"
        for source in result.summary["sources"]
        for part in ("power", "stokes.q", "stokes.u", "stokes.v")
    ]
    flat = result.quantities("sources.{}", keys)
    return Estimate(flat.value.reshape(-1, 4), flat.error.reshape(-1, 4))


def plates(depths) -> Mesh:
    across = np.array([-500.0, 7, 500])
    return rectilinear(across, across, depths, lambda centres: np.searchsorted(depths, centres[:, 2]))


@pytest.mark.parametrize("name", polarised.names_of("fresnel"))
@pytest.mark.parametrize("place", ["between regions", "on the way in", "on the way out"])
def test_interfaces_follow_fresnel(simulate, name, place):
    case = polarised.CASES[name]
    near, far = medium(n=case["n_from"]), medium(n=case["n_to"])
    depths, regions, ambient, seen = {
        "between regions": ([-1, 0, 1], [near, far], {}, "rt"),
        "on the way in": ([0, 1], [far], {"n": near["n"], "boundary_zmin": "fresnel"}, "t"),
        "on the way out": ([-1, 0], [near], {"n": far["n"], "boundary_zmax": "fresnel"}, "rt"),
    }[place]
    config = merged(
        {f"region.{i}": region for i, region in enumerate(regions, 1)},
        {"ambient": {"boundary": "absorbing", **ambient}},
        beams(case["angles_deg"], -0.5),
        faces(depths[0], depths[-1]),
    )
    result = simulate(plates(depths), config, "-n", simulate.photons(1e5))
    for face in seen:
        measured = stokes_vectors(result, face)
        quantity = "reflected_stokes" if face == "r" else "transmitted_stokes"
        polarised.assert_expected(name, quantity, measured, slack=2e-6)
        # The power is noisy, but each packet's state is exact.
        expected = np.array(case["expected"][quantity]["value"])
        lit = expected[:, 0] > 0
        states = measured.value[lit] / measured.value[lit, :1]
        assert states == pytest.approx(expected[lit] / expected[lit, :1], abs=1e-5)


def test_a_mirror_reverses_u_and_v(simulate):
    config = merged(
        {"region.1": medium(), "ambient": {"boundary_zmax": "mirror"}},
        beams([0, 50], -0.5, (0.48, 0.6, 0.64)),
        faces(0, 1),
    )
    measured = stokes_vectors(simulate(plates([0, 1]), config, "-n", 1000), "r").value
    assert measured / measured[:, :1] == pytest.approx(np.tile([1, 0.48, -0.6, -0.64], (2, 1)), abs=1e-5)


@pytest.mark.numeric
def test_light_that_enters_again_is_as_if_the_gap_were_meshed(simulate):
    """One beam comes from above two plates, and one starts between them."""
    filled = plates([0, 1, 2, 3])
    solid = filled.regions != 2
    config = merged(
        {"region.1": medium(n=2), "region.2": medium(), "region.3": medium(n=2.5)},
        beams([65, 70], -0.5, (-0.48, 0.6, 0.64)),
        {"source.1": {"position": (0, 0.3, 1.5)}},
        faces(0, 3),
    )
    del config["detector.r"]
    # A detector on a surface would keep the light that leaves the first plate.
    config["detector.t"] = {"type": "camera", "position": (0, 0, 4), "size": (900, 900), "pixels": (1, 1)}
    count = simulate.photons(1e5)
    meshed = simulate(filled, config, "-n", count)
    hollow = Mesh(filled.nodes, filled.tets[solid], filled.regions[solid])
    flown = simulate(hollow, merged(config, {"ambient": {"reentry": True}}), "-n", count, "--seed", 2)
    assert_agrees(stokes_vectors(flown, "t"), stokes_vectors(meshed, "t"), sees=0.2)
