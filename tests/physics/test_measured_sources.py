"""Rings, slits, profiles and weighted glows, traced back from the photons that left a void."""

import json

import numpy as np
import pytest
from support import Estimate, assert_agrees, assert_same_bits, block, medium, merged, rectilinear

from .bodies import recorders, unit, void_box
from .test_source_shapes import (
    CENTRE,
    OBLIQUE,
    UP,
    assert_collimated,
    assert_independent_uniforms,
    assert_zero,
    beam,
    launch,
    turn,
)

END = CENTRE + 5 * unit(OBLIQUE)
AIMED = {"position": (0, 0, -1), "direction": (0, 0, 1)}


def table(simulate, text, name="table.csv"):
    (simulate.folder / name).write_text(text)
    return name


def test_ring(simulate):
    rays = beam(simulate, "ring", radius=5, inner_radius=3, arc=(-30, 100), up=UP)
    assert_collimated(rays)
    assert_independent_uniforms(
        (rays.radius_squared - 9) / 16, (360 * turn(rays.start) + 31) % 360 / 130 - 1 / 130
    )


def test_thin_ring_of_fibers(simulate):
    rays = beam(simulate, "ring", radius=2, inner_radius=2, na=0.3)
    assert_zero(np.sqrt(rays.radius_squared) - 2)
    assert_independent_uniforms(turn(rays.start), rays.sine_squared / 0.09, turn(rays.direction))


def test_a_ring_opens_in_its_own_medium_and_not_in_that_of_its_centre(simulate):
    """It lies round a rod of glass."""
    edges = (-9, -1, 1, 9)
    mesh = rectilinear(edges, edges, (0, 10), lambda at: 1 + (np.abs(at[:, :2]).max(axis=1) < 1))
    ring = {"type": "ring", "position": (0, 0, 9), "direction": (0, 0, 1), "radius": 4, "inner_radius": 3}
    config = {
        "region.1": medium(),
        "region.2": medium(n=2),
        "source": {**ring, "na": 0.5},
        "detector.inner": {"position": (0, 0, 10), "radius": 8, "na": 0.25},
    }
    result = simulate(mesh, config, "-n", simulate.photons(4000))
    assert_agrees(result.quantity("detectors.inner.power"), 0.25, sees=0.15)


def test_slit_at_an_angle_to_its_light(simulate):
    run = np.array([3, 1, -2])
    rays = launch(
        simulate,
        {"type": "slit", "position": CENTRE, "end": CENTRE + run, "direction": (0, 0, 1)},
        up=(0, 1, 0),
    )
    assert_zero(rays.direction - (0, 0, 1))
    assert_zero(np.cross(rays.start, unit(run)))
    assert_independent_uniforms(rays.start @ run / 14)


def test_parallelogram_at_an_angle_to_its_light(simulate):
    edges = unit([(1, 0.2, 0.5), (0.7, 1, -0.3)])
    source = {"type": "rectangle", "position": CENTRE, "direction": (0, 0, 1), "size": (4, 3)}
    rays = launch(simulate, {**source, "across": edges[0], "up": 2 * edges[1]}, up=(0, 1, 0))
    assert_zero(rays.start @ np.cross(*edges))
    assert_independent_uniforms(*(rays.start @ np.linalg.pinv(edges) / (4, 3) + 0.5).T)


def test_both_sides_of_a_data_sheet_are_averaged(simulate):
    """The sides are cos³ times 1.5 and 0.5 off the axis, in falling order."""
    angles = np.arange(90, -91, -1)
    levels = np.abs(np.cos(np.radians(angles))) ** 3 * (1 + 0.5 * np.sign(angles))
    text = "Angle (°);Intensity\n" + "".join(f"{a};{i:.6f}\n" for a, i in zip(angles, levels, strict=True))
    rays = beam(simulate, "led", profile=table(simulate, text.replace(".", ",")))
    assert_independent_uniforms(rays.direction[:, 2] ** 4, turn(rays.direction))


def test_headings_may_put_the_intensity_first(simulate_cpu):
    mesh, config = block()

    def run(text):
        led = {"type": "led", **AIMED, "profile": table(simulate_cpu, text)}
        return simulate_cpu(mesh, {**config, "source": led}, "-n", 256)

    plain = run("Intensity, by angle\n0,100\n30,80\n60,0\n")
    assert_same_bits(run('"Relative intensity";"Angle (°)"\r\n100;0\r\n80;30\r\n0;60\r\n'), plain)


def test_a_table_may_start_with_a_data_sheets_signs(simulate_cpu):
    mesh, config = block()

    def run(text):
        led = {"type": "led", **AIMED, "profile": table(simulate_cpu, "angle,intensity\n" + text)}
        return simulate_cpu(mesh, {**config, "source": led}, "-n", 256)

    plain = run("-60,1\n0,9\n60,5\n")
    assert_same_bits(run("\N{MINUS SIGN}60,1\n0,9\n60,5\n"), plain)
    assert_same_bits(run("-60° 1\n0° 9\n60° 5\n"), plain)


def test_a_fibers_profile_is_that_in_air(simulate):
    mesh, config = void_box()
    body = mesh, merged(config, {"region.1": medium(n=1.4), "ambient": {"boundary": "absorbing"}})
    hollow = table(simulate, f"10 {np.cos(np.radians(10))}\n30 {np.cos(np.radians(30))}\n")
    source = {"type": "fiber", "position": CENTRE, "direction": OBLIQUE, "radius": 0.3, "profile": hollow}
    rays = launch(simulate, source, OBLIQUE, body=body, n=1.4)
    least = np.sin(np.radians(10)) ** 2
    assert_independent_uniforms(
        (1.96 * rays.sine_squared - least) / (0.25 - least), rays.radius_squared / 0.09
    )


def test_diffuser_with_both_profiles(simulate):
    """The intensity is 1 + cos from the axis. The first fifth is dark, and then the power rises evenly."""
    source = {
        "type": "cylinder",
        "position": CENTRE,
        "end": END,
        "radius": 0.5,
        "profile": table(simulate, "0,2\n180,0\n"),
        "axial_profile": table(simulate, "0,0\n1,0\n2,1\n5,4\n", "along.csv"),
    }
    rays = launch(simulate, source, OBLIQUE)
    aside = 2 * np.pi * (turn(rays.direction) - turn(rays.start))
    assert np.cos(aside).min() > -1e-3
    assert_independent_uniforms(
        ((rays.start[:, 2] - 1) / 4) ** 2,
        ((1 + rays.direction[:, 2]) / 2) ** 2,
        (1 + np.sin(aside)) / 2,
        turn(rays.start),
    )


def test_glow_goes_by_density_times_volume(simulate):
    edges = np.array([-9, -6, 0, 2, 9])
    mesh = rectilinear(edges, (-9, 9), (-9, 9), lambda at: 1 + (at[:, 0] > 2))
    slab = np.searchsorted(edges, mesh.centres[:, 0]) - 1
    values = np.array([4e-20, np.nan, 3e-20, 1.0])[slab]
    density = table(simulate, "density (W/mm3)\n" + "\n".join(map(str, values)))
    body = mesh, merged({"region.1": medium(), "region.2": medium()}, recorders(mesh))
    rays = launch(simulate, {"type": "volume", "density": density, "region": 1}, up=(0, 1, 0), body=body)
    shares = np.histogram(rays.start[:, 0] + CENTRE[0], edges)[0] / len(rays.start)
    expected = np.array([2, 0, 1, 0]) / 3
    assert_agrees(Estimate(shares, np.sqrt(2 / 9 / len(rays.start))), expected)


def test_glow_from_an_earlier_result(simulate_cpu):
    mesh, config = block()
    first = simulate_cpu(mesh, config)
    glow = {**config, "source": {"type": "volume", "density": first.path.name}}
    chained = simulate_cpu(mesh, glow)
    assert np.array_equal(chained["/inputs/source.source.density"][:, 0], first["/VTKHDF/CellData/absorbed"])
    report = json.loads(simulate_cpu.run("check", chained.path.with_suffix(".ini"), "--json").stdout)
    integral = report["sources"]["source"]["density_integral"]
    assert integral == pytest.approx(first.quantity("fractions.absorbed").value, rel=1e-5)

    job = simulate_cpu.prepare(mesh, glow)
    simulate_cpu.run(job, "--device", "cpu", "-n", 3000)
    simulate_cpu.run(job, "--device", "cpu", "--resume")
    assert_same_bits(type(first)(job.with_suffix(".hdf")), chained)
    simulate_cpu.run(first.path.with_suffix(".ini"), "--seed", 2)
    assert "has changed" in simulate_cpu.run(job, "--resume", "-n", 20000, status=2).stderr


@pytest.mark.parametrize(
    ("key", "text", "warning"),
    [
        ("profile", "n/a,1\n10,1\n90,0\n", "starts at 10 degrees"),
        ("profile", "0,1\n1.57,0\n", "not in radians"),
        ("profile", "0,0\n90,1\n180,0\n", "shines sideways"),
        ("axial_profile", "-1,0\n5,1\n", "stretched over its 2 mm"),
    ],
)
def test_doubtful_tables(simulate_cpu, key, text, warning):
    mesh, config = block()
    slit = {"type": "slit", **AIMED, "end": (2, 0, -1), key: table(simulate_cpu, text)}
    assert warning in simulate_cpu.run("check", simulate_cpu.prepare(mesh, {**config, "source": slit})).stderr


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        (
            {"type": "led", **AIMED, "profile": "table.csv"},
            "0 1\n20 1\n10 1\n",
            "table.csv:3: 10 is out of order",
        ),
        ({"type": "led", **AIMED, "profile": "table.csv"}, "0 0\n20 -3\n", "not in dB"),
        ({"type": "led", **AIMED, "profile": "table.csv"}, "0 1\n360 1\n", "the angle 360"),
        ({"type": "led", **AIMED, "profile": "table.csv"}, "0 0\n90 0\n", "dark everywhere"),
        ({"type": "fiber", **AIMED, "radius": 1, "profile": "table.csv"}, "0 1\n120 1\n", "backwards"),
        (
            {"type": "fiber", **AIMED, "radius": 1, "na": 0.2, "profile": "table.csv"},
            "",
            "both `na` and `profile`",
        ),
        ({"type": "ring", **AIMED, "radius": 1, "inner_radius": 2}, "", "larger than `radius`"),
        ({"type": "ring", **AIMED, "radius": 1, "inner_radius": 0, "arc": (90, 0)}, "", "does not rise"),
        ({"type": "volume", "density": "table.csv"}, "1\n2\n", "there are 2 values"),
        ({"type": "volume"}, "", "`density`"),
    ],
)
def test_refusals(simulate_cpu, source, text, message):
    mesh, config = block()
    table(simulate_cpu, text)
    assert message in simulate_cpu.refusal(mesh, {**config, "source": source})
