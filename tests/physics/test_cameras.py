"""The lens, radiance and `estimate = diffuse`, against closed forms."""

import csv

import numpy as np
import pytest
from support import medium, merged, pencil
from support.meshes import box, cube
from support.results import Result, assert_same_bits
from support.stats import Estimate, assert_agrees, assert_standard_normal

from .bodies import camera as camera_section
from .bodies import spherical_shells

DIFFUSE = {"estimate": "diffuse"}
MIRRORS = {f"boundary_{side}": "mirror" for side in ("xmin", "xmax", "ymin", "ymax", "zmax")}


def optics(kind, position, size, pixels, direction):
    keys = camera_section(position, direction, size, pixels)["detector.camera"]
    return keys | {"type": kind}


def lens(position, size, aperture, pixels=1, direction=(0, 0, 1), **more):
    return optics("lens", position, size, pixels, direction) | {"aperture": aperture, **more}


def camera(position, size, na, pixels=1, direction=(0, 0, 1), **more):
    return optics("camera", position, size, pixels, direction) | {"na": na, **more}


def job(simulate, photons, properties, source, **detectors):
    run = {"photons": simulate.photons(photons), "batches": 256}
    named = {f"detector.{name}": keys for name, keys in detectors.items()}
    return {"run": run, "region.1": properties, "source": source, **named}


def radiance(result, name):
    return result.map(f"/detectors/{name}/radiance")


def transmittance(cosine, ratio):
    """From a medium into one whose index is `ratio` times as great."""
    inner = np.sqrt(1 - (1 - cosine**2) / ratio**2)
    s = (cosine - ratio * inner) / (cosine + ratio * inner)
    p = (inner - ratio * cosine) / (inner + ratio * cosine)
    return 1 - (s**2 + p**2) / 2


def test_a_lens_images_a_point_in_perspective_and_blurs_it_out_of_focus(simulate):
    """The point is 10 mm before the lenses. Seen along z with y up, columns run along -x."""
    here = (0, 0, -5)
    config = job(
        simulate,
        2e5,
        medium(),
        {"type": "isotropic", "position": (0, 0, 5)},
        sharp=lens((-2, -1, -5), 9, 3, 9, focus=10),
        centred=lens(here, 9, 4, 9, focus=10),
        near=lens(here, 2, 4, 2, focus=5),
        within=lens(here, 1, 4, 2, focus=5),
        far=lens((-2, -1, -5), 18, 0.9, 9, focus=20),
    )
    result = simulate(cube(), config)
    assert np.argwhere(result["/detectors/sharp/image"]).tolist() == [[3, 2]]
    assert np.argwhere(result["/detectors/far/image"]).tolist() == [[3, 2]]
    whole = (1 - 10 / np.hypot(10, 2)) / 2
    assert_agrees(result.map("/detectors/centred/image")[4, 4], whole, sees=0.1)
    # Half way to the point, the blur is half as wide as the aperture. A square in it takes a pyramid of rays.
    assert_agrees(result.map("/detectors/near/image"), np.full((2, 2), whole / 4))
    assert_agrees(result.quantity("detectors.within.power"), np.arcsin(0.25 / 25.25) / np.pi, sees=0.2)
    assert result.attributes["/detectors/sharp"]["origin"] == pytest.approx((2, 3, 5))


@pytest.mark.numeric
def test_a_body_in_even_light_has_one_radiance_through_any_optics(simulate):
    """Light leaves a clear body as it entered. The wide lens's corners get 0.4 of its centre's power."""
    config = job(
        simulate,
        6e5,
        medium(),
        {"type": "diffuse"},
        wide=lens((0, 0, -3), 6, 3, 3),
        blurred=lens((0, 0, -3), 8, 3, 2, focus=12),
        touching=lens((0, 0, 0), 8, 6, focus=4),
        askew=lens((-6, 0, -1), 3, 3, 2, (1, 0, 1), focus=6),
        flat=camera((0, 0, -1), 10, 0.4, 2),
    )
    result = simulate(cube(), config)
    for name in ("wide", "blurred", "touching", "askew", "flat"):
        assert_agrees(radiance(result, name), 1 / (600 * np.pi))
    assert_agrees(radiance(result, "touching"), 1 / (600 * np.pi), sees=0.04)
    assert result.attributes["/detectors/wide"]["focus"] == pytest.approx(3)
    assert result.attributes["/detectors/wide/radiance"]["units"] == b"W/(mm^2 sr)"


def even_light_as_estimated(ratio, degrees=45):
    """Over the true radiance along the normal. Even light lacks the flux that the estimate assumes."""
    sine = np.sqrt(np.linspace(0, 1, 2001)) * np.sin(np.radians(degrees)) / max(ratio, 1)
    flux = 1.5 / max(ratio, 1) ** 3
    return np.mean((1 + flux) / (1 + flux * np.sqrt(1 - sine**2)))


@pytest.mark.numeric
@pytest.mark.parametrize(("inner", "outer"), [(1.4, 1), (1, 1.33)])
def test_the_estimate_follows_fresnel_and_snell(simulate, inner, outer):
    config = job(
        simulate,
        2.5e5,
        medium(0, 0.2, 0, inner),
        {"type": "diffuse"},
        flat=camera((0, 0, -1), 10, 0.01, **DIFFUSE),
        far=lens((0, 0, -500), 9, 0.1, **DIFFUSE),
        narrow=camera(
            (-4, 0, -3), (3, 9), 0.01, 1, (4, 0, 3 if inner > outer else 6), **DIFFUSE, estimate_angle=15
        ),
    )
    result = simulate(cube(), merged(config, {"ambient": {"n": outer}}))
    even, ratio = 1 / (600 * np.pi), inner / outer
    for name in ("flat", "far"):
        expected = even * transmittance(1, ratio) * even_light_as_estimated(ratio)
        assert_agrees(radiance(result, name), expected, sees=0.05)
    expected = even * transmittance(0.6 if inner > outer else 6 / np.hypot(4, 6), ratio)
    assert_agrees(radiance(result, "narrow"), expected, slack=0.01 * expected)


@pytest.mark.numeric
def test_the_estimate_gives_the_limb_darkening_of_milnes_problem(simulate):
    """One watt leaves 100 mm² from the depths, with Chandrasekhar's H for lossless isotropic scattering."""
    mesh = box((-5, -5, 0), (5, 5, 4), (1, 1, 4), lambda at: 1 + (at[:, 2] > 3))
    config = job(
        simulate,
        1e5,
        medium(0, 1),
        {"type": "volume", "region": 2},
        square=camera((0, 0, -1), 10, 0.02, **DIFFUSE),
        oblique=camera((-6, 0, -8), (8, 10), 0.02, 1, (3, 0, 4), **DIFFUSE),
        grazing=camera((-10 * 0.75**0.5, 0, -5), (5, 10), 0.02, 1, (0.75**0.5, 0, 0.5), **DIFFUSE),
        far=lens((0, 0, -200), 9.9, 5, **DIFFUSE),
    )
    result = simulate(mesh, merged(config, {"region.2": medium(0, 1), "ambient": MIRRORS}))
    for name, h in {"square": 2.90781, "oblique": 2.55270, "grazing": 2.01278, "far": 2.90781}.items():
        expected = h * np.sqrt(3) / (400 * np.pi)
        assert_agrees(radiance(result, name), expected, slack=0.005 * expected, sees=0.03)
    assert result.summary["detectors"]["far"]["estimate"] == "diffuse"
    assert result.attributes["/detectors/far/radiance"]["estimate"] == b"diffuse"
    assert "diffuse" not in result.warnings


@pytest.mark.numeric
@pytest.mark.parametrize("reentry", [False, True])
def test_shadows_fall_from_the_lens(simulate, reentry):
    """Two clear plates in even light. Shadows along the axis would leave pixels black or twice as bright.

    With re-entry each plate would brighten the other, so the front one is black then.
    """

    def label(at):
        return (at[:, 2] > 8) + 2 * (
            (at[:, 2] < 2) & (at[:, 0] > 0) & (at[:, 1] > 0) & (at.max(axis=1) < 2.5)
        )

    views = {
        "exact": lens((-1, -1, -4), 7, 3, 3, focus=12),
        "estimated": lens((-1, -1, -4), 7, 3, 3, focus=12, **DIFFUSE, estimate_angle=25),
    }
    config = job(simulate, 4e5, medium(), {"type": "diffuse"}, **views)
    config |= {"region.2": medium(mua=1e4 * reentry), "ambient": {"reentry": reentry}}
    result = simulate(cube((4, 4, 5), label), config)
    exact, estimated = radiance(result, "exact"), radiance(result, "estimated")
    # The estimate takes radiance to go as 1 + 1.5 cos, so it reads even light high on a plate that it faces.
    cosine = np.sqrt(np.linspace(np.cos(np.radians(25)) ** 2, 1, 1001))
    even, excess = 1 / (312.5 * np.pi), np.mean(2.5 / (1 + 1.5 * cosine))
    if reentry:
        assert exact.value[0, 0] < 0.8 * exact.value[2, 2]  # The black plate covers over a third of it.
        assert_agrees(estimated[0, 0], exact[0, 0], slack=0.03 * even)
        assert_agrees(estimated[2], excess * even, slack=0.02 * even)
    else:
        assert_agrees(exact, even)
        expected = np.full((3, 3), excess * even)
        expected[0, 0] = even  # It also sees the small plate's rim, nearly edge on, where it reads low.
        assert_agrees(estimated, expected, slack=0.02 * even, sees=0.25)
    counted = result.quantity("detectors.estimated.exact_power")
    assert counted == result.quantity("detectors.exact.power")


@pytest.mark.numeric
def test_a_lens_in_a_cavity_reads_light_that_would_enter_again(simulate):
    """A point on its axis shines at it across a hollow, and the far wall would take the light."""
    mesh = cube((3, 3, 3), lambda at: np.abs(at - (0, 0, 5)).max(axis=1) > 5 / 3)
    source = {"type": "isotropic", "position": (0, 0, 8)}
    config = job(simulate, 5e4, medium(), source, inside=lens((0, 0, 5), 1, 2, focus=3))
    result = simulate(mesh, merged(config, {"ambient": {"reentry": True}}))
    assert_agrees(result.quantity("detectors.inside.power"), (1 - 3 / np.hypot(3, 1)) / 2, sees=0.12)


@pytest.mark.numeric
@pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.study), 1.37])
def test_the_estimate_needs_under_a_hundredth_of_the_photons_for_a_ball(simulate, n):
    views = {"flat": camera((0, 0, -50), 8, 0.05, 4), "lens": lens((0, 0, -50), 8, 5, 4, focus=50)}
    estimates = {f"{name}_estimate": keys | DIFFUSE for name, keys in views.items()}
    source = {"type": "isotropic", "position": (0, 0, 0)}
    config = job(simulate, 3e5, medium(0.01, 0.8, 0, n), source, **views, **estimates)
    result = simulate(spherical_shells([5], 100), config)
    for name in views:
        exact, estimate = radiance(result, name), radiance(result, f"{name}_estimate")
        assert np.sum(exact.error**2) > 100 * np.sum(estimate.error**2)
        assert estimate.value[0, 0] < estimate.value[0, 1] < estimate.value[1, 1]  # No bright rim.


def test_an_estimate_of_light_that_is_not_diffuse_is_called_out(simulate):
    config = job(simulate, 2e3, medium(0, 0.1), pencil(), behind=camera((0, 0, 11), 10, 0.05, 1, (0, 0, -1)))
    result = simulate(cube(), merged(config, {"detector.behind": DIFFUSE}))
    assert "`estimate = diffuse` differs" in result.warnings and "`behind`" in result.warnings


def small_job(simulate, **more):
    return job(
        simulate,
        2e4,
        medium(0.02, 0.5, 0, 1.4),
        pencil(),
        eye=lens((0, 0, -30), 12, 2, 4, **DIFFUSE, **more),
    )


def test_an_estimate_leaves_the_walk_alone_and_its_readings_agree(simulate):
    config = small_job(simulate)
    result = simulate(cube(), config)
    exact = simulate(cube(), merged(config, {"detector.eye": {"estimate": None}}))
    assert np.array_equal(result["/VTKHDF/CellData/fluence"], exact["/VTKHDF/CellData/fluence"])
    assert "estimate" not in exact.summary["detectors"]["eye"]
    power = result.quantity("detectors.eye.power").value
    for array in ("image", "time_of_flight"):
        assert result[f"/detectors/eye/{array}"].sum() == pytest.approx(power, rel=1e-4)


def test_resuming_and_merging_keep_the_radiance(simulate):
    config = merged(small_job(simulate), {"run": {"batches": 16, "keep_batches": "always"}})
    photons, path = config["run"]["photons"], simulate.prepare(cube(), config)

    def run(output, *arguments):
        simulate.run(path.name, "--device", simulate.device, "-o", output, *arguments)
        return Result(simulate.folder / output)

    whole = simulate(cube(), config)
    run("part.hdf", "-n", photons // 2)
    assert_same_bits(run("part.hdf", "--resume"), whole)
    other = run("other.hdf", "--seed", 99)
    simulate.run("merge", "part.hdf", "other.hdf", "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    mean = (radiance(whole, "eye") + radiance(other, "eye")) / 2
    assert radiance(both, "eye").value == pytest.approx(mean.value, rel=1e-5)
    assert both.summary["detectors"]["eye"]["estimate"] == "diffuse"


@pytest.mark.numeric
def test_importance_and_separate_sources_give_the_same_picture(simulate):
    config = merged(small_job(simulate), {"source": {"position": (0, 0, 11), "direction": (0, 0, -1)}})
    plain = simulate(cube(), merged(config, {"run": {"seed": 5}}))
    more = {
        "run": {"importance": "detector.eye", "separate_sources": True},
        "source.side": pencil((6, 0, 5), (-1, 0, 0)),
    }
    aimed = simulate(cube(), merged(config, more))
    parts = [aimed.map(f"/detectors/eye/radiance.{name}") for name in ("source", "side")]
    assert_agrees(parts[0], radiance(plain, "eye"))
    assert (parts[0] + parts[1]).value == pytest.approx(radiance(aimed, "eye").value, rel=1e-5)


def test_the_points_of_a_sweep_share_an_estimate(simulate):
    config = small_job(simulate)
    path = simulate.prepare(cube(), config)
    table = simulate.run(path.name, "--device", simulate.device, "--sweep", "region.1.mua=0.002,0.02").stdout
    row = list(csv.DictReader(table.splitlines()))[1]
    alone = simulate(cube(), merged(config, {"run": {"seed": 5}}))
    for name in ("detectors.eye.power", "detectors.eye.exact_power"):
        assert_agrees(Estimate(float(row[name]), float(row[f"{name}.error"])), alone.quantity(name))


@pytest.mark.study
def test_the_errors_of_an_estimates_pixels_are_honest(simulate):
    config = merged(small_job(simulate), {"detector.eye": {"size": (10, 10), "pixels": (16, 16)}})
    first, second = (
        radiance(simulate(cube(), config, "-n", simulate.photons(4e5, 20), "--seed", seed), "eye")
        for seed in (1, 2)
    )
    difference = first - second
    assert_standard_normal((difference.value / difference.error).ravel())


def test_an_estimate_reaches_a_precision_that_counting_could_not(simulate):
    target = {"photons": 1e6, "precision": 0.03, "precision_of": "detector.eye"}
    result = simulate(cube(), merged(small_job(simulate), {"run": target}))
    exact = result.quantity("detectors.eye.exact_power")
    assert result.summary["ended_by"] == "precision" and exact.error > 0.03 * exact.value


@pytest.mark.numeric
def test_an_estimate_includes_what_the_body_mirrors(simulate):
    """The plate is black, so all its light is that of the block, mirrored at about 65°."""
    mesh = cube(2, lambda at: np.where(at[:, 2] > 5, 2, at[:, 0] > 0))
    view = lens((-12.5, 0, 0), (1.2, 9), 3, 1, (2, 0, 1), focus=11.2, **DIFFUSE)
    config = job(simulate, 2e5, medium(0, 0.3, 0, 1.5), {"type": "volume", "region": 1}, eye=view)
    result = simulate(mesh, config | {"region.2": medium(1e3, 0, 0, 4), "ambient": {"reentry": True}})
    exact = result.quantity("detectors.eye.exact_power")
    assert exact.value > 4 * exact.error
    assert result.quantity("detectors.eye.power").value == pytest.approx(exact.value, rel=1e-6)


def test_a_lens_has_a_jacobian(simulate):
    """It stands beside a step, with re-entry, so the replay must end at the lens too."""
    view = lens((-2, 0, 2), 9, 3, 1, (1, 0, -0.2), focus=3, jacobian="mua")
    config = job(simulate, 1e4, medium(0.02, 0.5, 0, 1.4), pencil((2, 0, -1)), eye=view)
    mesh = cube(2, lambda at: (at[:, 2] > 5) | (at[:, 0] > 0))
    result = simulate(mesh, config | {"ambient": {"reentry": True}})
    power, path = (result.quantity(f"detectors.eye.{name}").value for name in ("power", "mean_path.1"))
    assert result["/VTKHDF/CellData/jacobian_mua.eye"].sum() == pytest.approx(-power * path, rel=1e-4) != 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"na": 0.1}, "`aperture` of 2"),
        ({"aperture": None}, "`aperture`"),
        ({"jacobian": "mua"}, "`jacobian`"),
        ({"save_photons": True}, "`save_photons`"),
        ({"position": (20, 0, -30)}, "to focus on"),
        ({"position": (0, 0, 20), "focus": 10}, "sees no surface"),
        ({"position": (30, 0, -30), "focus": 30}, "sees no surface"),
        ({"type": "camera", "aperture": None}, "`na`, which `estimate = diffuse` needs"),
    ],
)
def test_what_cannot_work_is_refused(simulate_cpu, change, words):
    assert words in simulate_cpu.refusal(cube(), merged(small_job(simulate_cpu), {"detector.eye": change}))
