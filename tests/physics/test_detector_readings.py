"""What detectors take in, and that all their readings describe the same photons."""

import numpy as np
import pytest
from support import Estimate, assert_agrees, box, cube, mean_of, medium, merged

from .bodies import LIGHT_SPEED, camera, phantom, recorded, recorders, unit

POWER = 0.25


def observe(simulate, detectors, **more):
    """A run of the phantom, and every photon that left its top. Their `power` is in watts."""
    count = simulate.photons(2e4, gpu_factor=10)
    mesh, config = phantom(count)
    options = {"run": {"roulette": 0}, "source": {"power": POWER}}
    result = simulate(mesh, merged(config, options, recorders(mesh), detectors, more))
    photons = recorded(result)
    top = (np.abs(photons["position"][:, 2]) < 1e-5) & (photons["direction"][:, 2] < 0)
    photons["power"] = photons["weight"] * POWER / count
    return result, {name: column[top] for name, column in photons.items()}


def assert_same_sums(measured, expected, photons):
    """Rounding may put a photon or two on the other side of an edge."""
    assert np.abs(measured - expected).max() <= 1e-4 * np.max(expected) + 2 * photons["power"].max()


def test_readings_follow_from_the_saved_photons(simulate):
    detector = {"position": (1, 1, 0), "radius": 3, "save_photons": True}
    timing = {"time_bins": 25, "time_stop": 0.1, "frequencies": "0 0.2 30 GHz"}
    result, top = observe(simulate, {"detector.a": {**detector, **timing}})
    photons = result.photons("a")
    assert (np.diff(photons["number"].astype(int)) > 0).all()
    assert len(photons["number"]) == result.summary["detectors"]["a"]["count"]
    distance = np.linalg.norm(top["position"] - (1, 1, 0), axis=1)
    assert (
        np.abs(distance[np.isin(top["number"], photons["number"]) != (distance < 3)] - 3).max(initial=0)
        < 1e-5
    )

    power, time = photons["weight"].astype(float) * POWER / result.summary["photons"], photons["time"]
    assert result.quantity("detectors.a.power").value == pytest.approx(power.sum(), rel=1e-5)
    assert result.quantity("detectors.a.mean_time").value == pytest.approx(
        power @ time / power.sum(), rel=1e-4
    )
    mean_paths = result.quantities("detectors.a.mean_path.{}", (1, 2)).value
    assert mean_paths == pytest.approx(power @ photons["path"] / power.sum(), rel=1e-4)

    edges = np.linspace(0, 0.1, 26)
    assert result["/detectors/a/time_edges"] == pytest.approx(edges)
    assert_same_sums(result["/detectors/a/time_of_flight"], np.histogram(time, edges, weights=power)[0], top)
    for index, frequency in enumerate((0, 0.2, 30)):
        reading = result.summary["detectors"]["a"]["frequencies"][index]
        assert reading["frequency"] == frequency and 0 <= reading["phase"]["value"] < 360
        phasor = reading["amplitude"]["value"] * np.exp(1j * np.radians(reading["phase"]["value"]))
        assert phasor == pytest.approx(power @ np.exp(2j * np.pi * frequency * time), abs=1e-5 * power.sum())


def test_a_saved_photon_agrees_with_its_own_path(simulate):
    result, photons = observe(simulate, {})
    flight = 1 / unit((0.2, 0.1, 1))[2]
    entering = 1 - result.quantity("fractions.specular").value
    assert photons["weight"] == pytest.approx(entering * np.exp(-photons["path"] @ (0.03, 0.1)), rel=1e-4)
    assert photons["time"] == pytest.approx((flight + photons["path"] @ (1.37, 1.5)) / LIGHT_SPEED, rel=1e-5)
    assert result["/regions/label"].tolist() == [1, 2]
    assert photons["power"].sum() == pytest.approx(POWER * result.sides.value[4], rel=1e-4)


def test_scatters_come_at_the_rate_of_the_region(simulate):
    mesh, config = phantom(simulate.photons(2e4, gpu_factor=10))
    lossless = {"region.1": {"mua": 0}, "region.2": {"mua": 0}}
    photons = recorded(simulate(mesh, merged(config, lossless, recorders(mesh))))
    assert len(photons["number"]) == config["run"]["photons"]
    assert_agrees(mean_of(photons["scatters"] - photons["path"] * (1, 2)), 0)


def test_rings_sort_the_light_by_distance(simulate):
    rings = {"type": "rings", "position": (0.5, 0, 0), "inner_radius": 1, "radius": 4, "rings": 6}
    result, photons = observe(simulate, {"detector.a": rings})
    edges = np.linspace(1, 4, 7)
    distance = np.linalg.norm(photons["position"] - (0.5, 0, 0), axis=1)
    expected = np.histogram(distance, edges, weights=photons["power"])[0]
    assert result["/detectors/a/ring_edges"] == pytest.approx(edges)
    assert_same_sums(result["/detectors/a/reflectance"] * np.pi * np.diff(edges**2), expected, photons)
    assert_same_sums(result.quantity("detectors.a.power").value, expected.sum(), photons)


def test_a_camera_agrees_with_the_exitance(simulate):
    """Seen from above with y up, x runs from right to left. Each pixel covers whole triangles."""
    result, photons = observe(simulate, camera((0, 0, -3), (0, 0, 1), 10, (4, 2)))
    centres = result.triangles.mean(axis=1)
    power = result["/surface/CellData/exitance"] * result.triangle_areas * (centres[:, 2] == 0)
    expected = np.histogram2d(-centres[:, 1], -centres[:, 0], (2, 4), [(-5, 5)] * 2, weights=power)[0]
    assert_same_sums(result["/detectors/camera/image"], expected, photons)
    place = result.attributes["/detectors/camera"]
    assert place["origin"][:2] == pytest.approx((3.75, 2.5))
    assert [*place["column_step"], *place["row_step"]] == pytest.approx([-2.5, 0, 0, 0, -5, 0])


def test_detectors_leave_the_transport_as_it_was(simulate):
    watched, _ = observe(simulate, {})
    mesh, config = phantom(watched.summary["photons"])
    plain = simulate(mesh, merged(config, {"run": {"roulette": 0}, "source": {"power": POWER}}))
    assert watched.sides.value == pytest.approx(plain.sides.value, rel=1e-5)
    assert watched.cells().value == pytest.approx(plain.cells().value, rel=1e-3)


def glowing(simulate, mesh, detectors, n=1.0, ambient=1.0):
    """Without absorption, diffuse light leaves a body as it entered: evenly, and at the same angles."""
    config = {"ambient": {"n": ambient}, "region.1": medium(0, 0.2, 0, n), "source": {"type": "diffuse"}}
    return simulate(
        mesh, merged(config, detectors, {"run": {"photons": simulate.photons(2e5), "batches": 256}})
    )


def test_a_disk_takes_its_own_area_of_its_own_side(simulate):
    """The sheet is thinner than the disks are wide."""
    detectors = {
        "detector.disk": {"position": (1, 0, 0), "radius": 3},
        "detector.annulus": {"position": (1, 0, 1), "radius": 3, "inner_radius": 2},
        "detector.lifted": {"position": (0, 0, -3), "radius": 5},
    }
    result = glowing(simulate, box((-5, -5, 0), (5, 5, 1), (3, 3, 1)), detectors)
    powers = result.quantities("detectors.{}.power", ("disk", "annulus", "lifted"))
    assert_agrees(powers, np.pi * np.array([9, 5, 16]) / 240)


@pytest.mark.parametrize(("n", "ambient"), [(1.33, 1.33), (1.5, 1)])
def test_the_aperture_applies_to_the_refracted_ray(simulate, n, ambient):
    spot = {"position": (0, 0, 0), "radius": 5, "na": 0.3}
    detectors = {"detector.straight": spot, "detector.tilted": {**spot, "direction": (0.25, 0, 1)}}
    result = glowing(simulate, box((-5, -5, 0), (5, 5, 1)), detectors, n, ambient)
    # Within 32 degrees of the normal, Fresnel's transmission stays within 0.2% of its value there.
    passed = 25 * np.pi / 240 * (0.3 / ambient) ** 2 * (1 - ((n - ambient) / (n + ambient)) ** 2)
    powers = result.quantities("detectors.{}.power", ("straight", "tilted"))
    assert_agrees(
        powers, passed * np.array([1, unit((0.25, 0, 1))[2]]), slack=0.002 * passed * (n != ambient)
    )


def test_a_tilted_camera_sees_a_longer_stretch_of_surface(simulate):
    result = glowing(simulate, cube(), camera((-3, 0, -4), (3, 0, 4), (6, 8), (3, 2)))
    assert_agrees(result.map("/detectors/camera/image"), np.full((2, 3), 2 * 4 / 0.8 / 600))


def test_a_camera_does_not_see_what_is_hidden(simulate):
    """A small plate floats above a large one. Seen through, it would make its pixels twice as bright."""
    mesh = cube((4, 4, 5), lambda at: (at[:, 2] > 8) | ((at[:, 2] < 2) & (at[:, 0] > 0) & (at[:, 1] > 0)))
    result = glowing(simulate, mesh, camera((0, 0, -1), (0, 0, 1), 10, 4))
    assert_agrees(result.map("/detectors/camera/image"), np.full((4, 4), 6.25 / (280 + 90)))


def test_a_detector_with_few_photons_says_so(simulate):
    detectors = {
        "detector.bright": {"position": (0, 0, 0), "radius": 4},
        "detector.faint": {"position": (4, 4, 10), "radius": 0.4},
        "detector.dark": {
            "position": (4, 4, 10),
            "radius": 1e-4,
            "frequencies": "1 GHz",
            "save_photons": True,
        },
    }
    mesh, config = phantom(20_000)
    result = simulate(mesh, merged(config, detectors))
    readings = result.summary["detectors"]
    assert 0 == readings["dark"]["count"] < readings["faint"]["count"] < 30
    assert [readings[name]["reliable"] for name in ("bright", "faint", "dark")] == [True, False, False]
    assert "faint" in result.warnings and "dark" in result.warnings and "bright" not in result.warnings
    assert result.quantity("detectors.dark.power") == Estimate(0, 1 / 20_000)
    assert len(result.photons("dark")["number"]) == 0
