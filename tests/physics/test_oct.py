"""OCT detectors: their A-scans against theory and against the plain walks, and their errors."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import Simulator, assert_agrees, assert_standard_normal, mean_of, merged, pencil

from . import oct_bodies
from .bodies import slab
from .oct_bodies import PARTS, PLAIN, as_disk, curve, probe
from .slab_solver import Layer

CASES = json.loads(Path(__file__).with_name("oct.json").read_text())["cases"]


def fresnel(n1, n2, sine=0.0):
    """The reflectance for light that comes through n1 with this sine of its angle to the normal."""
    before, after = np.sqrt(1 - sine**2), np.sqrt(1 - (sine * n1 / n2) ** 2)
    s = (n1 * before - n2 * after) / (n1 * before + n2 * after)
    p = (n2 * before - n1 * after) / (n2 * before + n1 * after)
    return (s**2 + p**2) / 2


@pytest.mark.numeric
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_case(simulate, case):
    """A detector for each bin, since their widths differ."""
    geometry, edges = case["geometry"], case["bins"]
    mesh, config = slab([Layer(**layer) for layer in geometry["layers"]], geometry["min_half_width"])
    aperture = {"radius": geometry["min_half_width"], **case["detector"]}
    common = {"type": "oct", "position": (0, 0, 0), "path_bins": 1, **aperture}
    names = [f"bin{i}" for i in range(len(edges) - 1)]
    detectors = {
        f"detector.{name}": {**common, "path_start": start, "path_stop": stop}
        for name, start, stop in zip(names, edges, edges[1:], strict=False)
    }
    ambient = {"ambient": {"n_zmin": geometry["n_above"], "n_zmax": geometry["n_below"]}}
    result = simulate(mesh, merged(config, ambient, detectors), "-n", simulate.photons(6e4))
    for quantity, expected in case["expected"].items():
        part = {"r_single": "single_scatter", "r_path": "power"}[quantity]
        measured, value = result.quantities(f"detectors.{{}}.{part}", names), np.array(expected["value"])
        slack = np.array(expected["uncertainty"]) + 2e-5 * value
        # A bin that is this faint is fed by too few photons for their spread to be known.
        faint = (6e-3 if case["kind"] == "oct_single" else 0.6) / result.summary["photons"]
        assert_agrees(measured, value, slack + faint * (value < faint))
        assert_agrees(measured[:2], value[:2], slack[:2], sees=0.4 if quantity == "r_path" else 0.15)


@pytest.mark.study
@pytest.mark.parametrize("job", ["phase_functions", "spheres", "hollow", "dome", "dense", "strata"])
def test_aiming_changes_no_mean(simulate, job):
    mesh, config = getattr(oct_bodies, job)(simulate.folder)
    aimed = simulate(mesh, config, "-n", simulate.photons(2e5, 30))
    plain = simulate(mesh, merged(config, PLAIN), "-n", simulate.photons(5e6, 60), "--seed", 2)
    for part in PARTS:
        expected = curve(plain, part)
        fed = (expected.value > 0) & (expected.error < 0.1 * expected.value)
        assert_agrees(curve(aimed, part)[fed], expected[fed])


@pytest.mark.numeric
@pytest.mark.parametrize(
    "job",
    [
        "strata",
        *(pytest.param(job, marks=pytest.mark.study) for job in ("phase_functions", "spheres", "hollow")),
    ],
)
def test_it_agrees_with_the_ordinary_walk(simulate, job):
    """A `disk` takes the surface's own reflection no more than an `oct` does."""
    mesh, config = getattr(oct_bodies, job)(simulate.folder)
    aimed = simulate(mesh, config, "-n", simulate.photons(4e4, 300))
    plain = simulate(mesh, as_disk(config), "-n", simulate.photons(1e6, 1000), "--seed", 2)
    expected = curve(plain, "time_of_flight")
    fed = (expected.value > 0) & (expected.error < 0.2 * expected.value)
    assert fed.sum() >= 3
    assert_agrees(curve(aimed)[fed], expected[fed])


@pytest.mark.gpu
def test_a_narrow_probe_agrees_with_a_long_plain_run(tmp_path):
    simulate = Simulator(tmp_path, "cuda")
    mesh, config = oct_bodies.tissue(simulate.folder, 10)
    plain = curve(simulate(mesh, as_disk(config), "-n", 1e10, "--seed", 2), "time_of_flight")
    assert_agrees(curve(simulate(mesh, config, "-n", 2e7)), plain, sees=0.3)


@pytest.mark.study
def test_the_errors_are_honest_and_far_below_the_plain_walk_s(simulate):
    """Bins share photons, so only every fifth is compared."""
    mesh, config = oct_bodies.tissue(simulate.folder)
    photons = simulate.photons(2e4)
    runs = [curve(simulate(mesh, config, "-n", photons, "--seed", seed)) for seed in range(16)]
    differences = [(first - second)[::5] for first, second in zip(runs[::2], runs[1::2], strict=True)]
    assert_standard_normal(np.concatenate([each.value / each.error for each in differences]))
    # A plain photon gives its whole weight or nothing, so its variance is the bin's mean.
    assert np.median(runs[0].value / (photons * runs[0].error ** 2)) > 5000


def test_echoes_come_at_their_optical_paths(simulate):
    """Clear plates under a gap of air. They scatter nothing, and a second round trip is of class II."""
    mesh, config = slab([Layer(0.2, 0.5, 0, 0, 1.5), Layer(0.3, 0, 0, 0, 1.2)], 1)
    eye = probe(0.01, 0.1, 1.55, 10, (0, 0, -0.1), path_start=0.55)
    result = simulate(mesh, merged(config, eye, {"source": pencil((0, 0, -7))}), "-n", simulate.photons(1e4))
    top, middle, bottom, there_and_back = fresnel(1, 1.5), fresnel(1.5, 1.2), fresnel(1.2, 1), np.exp(-0.2)
    first = (1 - top) ** 2 * there_and_back * middle
    expected = np.zeros(10)
    expected[2], expected[9] = first, (1 - top) ** 2 * there_and_back * (1 - middle) ** 2 * bottom
    assert result["/detectors/eye/path_edges"] == pytest.approx(np.linspace(0.55, 1.55, 11))
    assert_agrees(curve(result, "class_1"), expected)
    assert_agrees(curve(result, "class_1")[[2, 9]], expected[[2, 9]], sees=0.1)
    assert np.flatnonzero(result["/detectors/eye/class_2"]).tolist() in ([], [8])
    assert not result["/detectors/eye/single_scatter"].any()


@pytest.mark.numeric
def test_the_classes_part_by_the_coherence_length(simulate):
    """Light that is scattered once at the depth z, by the angle t from straight back, is z (1 / cos t - 1)
    too long. In a thin, clear and isotropic slab, class II is then a simple share of it."""
    mesh, config = slab([Layer(1, 0, 1e-2, 0, 1)], 20)
    eye = probe(10, 0.8, 1, 1, coherence_length=0.05, path_start=0.5)
    result = simulate(mesh, merged(config, eye), "-n", simulate.photons(1e6))
    cosine, depth = np.meshgrid(*(np.linspace(low, 1, 2001)[1:] - (1 - low) / 4000 for low in (0.6, 0)))
    taken = np.abs(depth * (1 + 1 / cosine) - 0.75) < 0.25
    power = 1e-2 / 2 * np.exp(-1e-2 * depth * (1 + 1 / cosine)) * taken * 0.4 / 2000**2
    late = depth * (1 / cosine - 1) > 0.05
    for part, expected in ("class_1", power[~late].sum()), ("class_2", power[late].sum()):
        assert_agrees(result.quantity(f"detectors.eye.{part}"), expected, 0.02 * expected, sees=0.35)
    total = result["/detectors/eye/class_1"] + result["/detectors/eye/class_2"]
    assert total == pytest.approx(result["/detectors/eye/a_scan"], rel=1e-6)


def test_an_oblique_beam_returns_from_the_face_that_is_square_to_its_refraction(simulate):
    """It meets the surface at 40°. The buried face is tilted by Snell's angle, so its echo retraces it."""
    sine, gap, depth = np.sin(np.radians(40)), 0.2, 0.3
    inside = np.arcsin(sine / 1.5)
    mesh, config = slab([Layer(depth, 0, 0, 0, 1.5), Layer(depth, 100, 0, 0, 1.2)], 0.5)
    x, _y, z = mesh.nodes.T
    mesh = mesh.with_nodes(mesh.nodes - np.outer(x * z * np.tan(inside) / depth, (0, 0, 1)))
    axis = np.array([sine, 0, np.sqrt(1 - sine**2)])
    path = 2 * (gap + 1.5 * depth * np.cos(inside))
    eye = probe(0.001, 0.002, path + 0.0015, 3, -gap * axis, direction=axis, path_start=path - 0.0015)
    source = {"source": pencil(-gap * axis, axis)}
    result = simulate(mesh, merged(config, eye, source), "-n", simulate.photons(1e4))
    echo = (1 - fresnel(1, 1.5, sine)) ** 2 * fresnel(1.5, 1.2)
    assert_agrees(curve(result, "class_1")[1], echo, sees=0.1)
    assert np.flatnonzero(result["/detectors/eye/a_scan"]).tolist() == [1]


@pytest.mark.numeric
def test_light_that_retraces_a_bent_axis_is_of_class_1(simulate):
    """The axis crosses a tilted window and a gap of air, and has another direction in each of the three."""
    sine, layers = 0.5, [Layer(1, 0, 0, 0, 1.5), Layer(2, 0, 0, 0, 1), Layer(1, 0, 0.1, 0, 1.2)]
    mesh, config = slab(layers, 5)
    axis = np.array([sine, 0, np.sqrt(1 - sine**2)])
    top = 2 + 2 * sum(each.n * each.thickness / np.sqrt(1 - (sine / each.n) ** 2) for each in layers[:2])
    eye = probe(0.01, 0.01, top + 1, 1, -axis, direction=axis, path_start=top + 0.01, coherence_length=1e-3)
    result = simulate(mesh, merged(config, eye, {"source": pencil(-axis, axis)}), "-n", simulate.photons(1e4))
    assert result["/detectors/eye/class_1"] >= 0.999 * result["/detectors/eye/single_scatter"] > 0


@pytest.mark.numeric
def test_a_focused_probe_s_single_scatter_is_that_of_ray_optics(simulate):
    """The reference draws a ray in, a depth and a ray out, and asks whether that passes the aperture.

    Refraction puts a focus of 0.2 mm at a depth of 0.2 n, whose round trip is 0.4 n², in the fourth bin.
    """
    n, mus, gap, focus, waist, radius, na, deepest, count = 1.4, 0.5, 2, 2.2, 0.2, 0.01, 0.2, 0.6, 400_000
    mesh, config = slab([Layer(1, 0, mus, 0, n)], 1)
    beam = {"position": (0, 0, -gap), "direction": (0, 0, 1), "focus": focus}
    source = {"source": {"type": "gaussian", "waist": waist, **beam}}
    eye = probe(radius, na, 5.6, 7, path_start=4, **beam)
    single = curve(simulate(mesh, merged(config, source, eye), "-n", simulate.photons(1e5)), "single_scatter")

    # A ray's tilt is a complex number: its sine in the air, and its azimuth. Both rays are taken downwards.
    rng = np.random.default_rng(1)
    start = rng.normal(0, waist / 2, count) + 1j * rng.normal(0, waist / 2, count)
    tilt_out = na * np.sqrt(rng.random(count)) * np.exp(2j * np.pi * rng.random(count))
    tilts = np.array([-start / np.hypot(abs(start), focus), tilt_out])
    depth = deepest * rng.random(count)
    in_air, inside = np.sqrt(1 - abs(tilts) ** 2), np.sqrt(1 - abs(tilts / n) ** 2)
    aside = tilts * (
        depth / (n * inside) - (focus - gap) / in_air
    )  # From where it would cross the focus's plane.
    path = (focus - (focus - gap) / in_air + n * depth / inside).sum(axis=0)
    passed = ((1 - fresnel(1, n, abs(tilts))) * np.exp(-mus * depth / inside)).prod(axis=0)
    power = passed * mus * deepest * (na / n) ** 2 / (4 * inside.prod(axis=0))
    taken = power * (abs(aside[0] - aside[1]) < radius)
    expected = mean_of(taken[:, None] * (np.floor((path - 4) / 1.6 * 7)[:, None] == np.arange(7)))
    assert expected.value.argmax() == 3
    assert_agrees(single, expected, sees=0.2)


@pytest.mark.numeric
def test_each_line_of_a_b_scan_is_the_a_scan_at_its_place(simulate):
    mesh, config = oct_bodies.dome(simulate.folder)
    config = merged(config, {"run": {"photons": simulate.photons(2e4), "batches": 256}})
    start = np.array(config["source"]["position"])
    step = np.array([-0.12, 0.02, 0])
    scan = simulate(mesh, merged(config, {"detector.eye": {"scan_to": start + 2 * step, "scan_lines": 3}}))
    assert scan["/detectors/eye/scan_positions"] == pytest.approx(start + np.outer(range(3), step))
    last = {"position": start + 2 * step}
    alone = simulate(mesh, merged(config, {"source": last, "detector.eye": last}), "--seed", 2)
    assert_agrees(curve(scan, "b_scan")[:4, 2], curve(alone)[:4])
    for part in PARTS:
        lines = scan["/detectors/eye/b_scan" + ("" if part == "a_scan" else f"_{part}")]
        assert lines.mean(axis=1) == pytest.approx(scan[f"/detectors/eye/{part}"], rel=1e-4)
    difference = curve(scan, "b_scan")[:, 0] - curve(scan, "b_scan")[:, 2]
    assert (np.abs(difference.value) > 6 * difference.error).any()
