"""The light that dyes emit, against adding-doubling, closed forms and other ways to the same answer."""

import numpy as np
import pytest
from physics import beyond
from physics.bodies import LIGHT_SPEED, camera, slab
from physics.slab_solver import Layer
from support import SIDES, Estimate, Mesh, assert_agrees, assert_ledger_closes, box, medium, merged, pencil
from support.stats import assert_standard_normal

from .dyes import COLOURS, RATIO, assert_emission_closes, dye, dyed_phantom, dyed_slab, emitting, integral


def emitted(result, pattern, keys):
    return result.quantities(f"emission.{pattern}", keys)


def assert_same_emission(first, second, sees):
    """Of independent runs."""
    for pattern, keys in (("escaped_by_side.{}", SIDES), ("regions.{}.absorbed", (1, 2))):
        assert_agrees(emitted(first, pattern, keys), emitted(second, pattern, keys), sees=sees)


@pytest.mark.numeric
@pytest.mark.parametrize(
    ("name", "importance"),
    [(name, "off") for name in beyond.names_of("fluorescence")]
    + [pytest.param("fluorescence_matched", "map", marks=pytest.mark.study)],
)
def test_slabs_agree_with_adding_doubling(simulate, name, importance):
    case = beyond.CASES[name]
    result = simulate(*dyed_slab(name), "-n", simulate.photons(1e5), "--set", f"run.importance={importance}")
    photons = case["emission_nm"] / case["excitation_nm"]
    for face, side in (("r", "zmin"), ("t", "zmax")):
        escaped, seen = f"escaped_by_side.{side}", f"emission.detectors.{face}"
        specular = result.quantity("fractions.specular") * (face == "r")
        for quantity, measured in {
            "excitation": result.quantity(escaped) + specular,
            "emission": result.quantity(f"emission.{escaped}") * photons,
            "emission_energy": result.quantity(f"{seen}.power"),
            "emission_mean_time": result.quantity(f"{seen}.mean_time"),
            "emission_amplitude": result.quantity(f"{seen}.frequencies.0.amplitude") * photons,
            "emission_phase": result.quantity(f"{seen}.frequencies.0.phase"),
        }.items():
            beyond.assert_expected(name, f"{face}_{quantity}", measured, sees=0.05)
    labels = range(1, len(case["geometry"]["layers"]) + 1)
    assert_agrees(result.quantity("emission.fractions.roulette"), 0)
    beyond.assert_expected(name, "generated", emitted(result, "regions.{}.generated", labels) * photons)


@pytest.mark.numeric
def test_the_fine_walk_emits_alike(simulate):
    """Floats cannot resolve a free path in so wide a slab."""
    name = "fluorescence_matched"
    mesh, config = dyed_slab(name)
    wide = Mesh(mesh.nodes * (2000, 2000, 1), mesh.tets, mesh.regions)
    result = simulate(wide, config, "-n", simulate.photons(5e4))
    assert_emission_closes(result.summary["emission"])
    for face, side in (("r", "zmin"), ("t", "zmax")):
        beyond.assert_expected(
            name, f"{face}_emission_energy", result.quantity(f"emission.escaped_by_side.{side}"), 0.03
        )


def test_energy_and_photons_both_balance(simulate):
    mesh, config = dyed_phantom(3000, {"time": {"stop": 0.5}, "source": {"power": 3}})
    result = simulate(mesh, config)
    emission = result.summary["emission"]
    assert_ledger_closes(result)
    assert_emission_closes(emission)
    assert emission["fractions"]["timed_out"]["value"] > 0.1 * emission["generated"]["value"]
    shares = [
        each["quantum_yield"] * each["dye_mua"] / each["mua"]
        for each in (config["region.1"], config["region.2"])
    ]
    photons = np.dot(shares, result.by_region("absorbed").value)
    assert emission["generated_photons"]["value"] == pytest.approx(photons, rel=1e-5)
    assert emission["generated"]["value"] == pytest.approx(photons * RATIO, rel=1e-5)
    assert_agrees(result.quantity("emission.fractions.roulette"), 0)
    for measured, name in (
        (integral(result, "generated.emission"), "generated"),
        (integral(result, "absorbed.emission"), "fractions.absorbed"),
        (result["/surface/CellData/exitance.emission"] @ result.triangle_areas, "fractions.escaped"),
        (result["/detectors/top/time_of_flight.emission"].sum() * 3, "detectors.top.power"),
    ):
        assert measured == pytest.approx(3 * result.quantity(f"emission.{name}").value, rel=1e-4)


@pytest.mark.numeric
@pytest.mark.parametrize("mua", [0.01, 1, 40])
def test_light_is_emitted_where_and_when_the_dye_absorbed_it(simulate, mua):
    """Nothing turns the emitted light, so its rays lead back to the beam. Half of them leave by the top."""
    mesh, config = slab([Layer(3, mua, 0, 0, 1)], 2000)
    more = {
        "region.1": {**dye(mua / 2, 1, 0.7), **emitting(0, 0)},
        "detector.all": {"position": (0, 0, 0), "radius": 4000, "save_photons": True},
    }
    result = simulate(mesh, merged(config, COLOURS, more), "-n", 20_000)
    saved = result.photons("all")
    weight, path, time, number = (
        saved[f"{name}.emission"].ravel() for name in ("weight", "path", "time", "number")
    )
    cosine = saved["direction.emission"][:, 2]
    depth = saved["position.emission"][:, 2] - path * cosine
    delay = time - (depth + path) / LIGHT_SPEED
    for share in (np.expm1(-mua * depth) / np.expm1(-3 * mua), -np.expm1(-delay / 0.7), -cosine):
        sums = np.histogram2d(number % 200, share, (200, 10), ((0, 200), (0, 1)), weights=weight)[0] / 100
        measured = Estimate(sums.mean(axis=0), sums.std(axis=0, ddof=1) / np.sqrt(200))
        assert_agrees(measured, RATIO / 4 * -np.expm1(-3 * mua) / 10, sees=0.15)


@pytest.mark.numeric
def test_a_faint_dye_is_no_noisier_than_a_bright_one(simulate):
    results = []
    for share in (1, 1e-4, 1e-14):
        dyes = {"region.1": {"dye_mua": 0.003 * share}, "region.2": {"dye_mua": 0.06 * share}}
        results.append((share, simulate(*dyed_phantom(5000, dyes))))
        assert_emission_closes(results[-1][1].summary["emission"])
    bright = results[0][1]
    for share, faint in results[1:]:
        for read in (
            lambda run: emitted(run, "escaped_by_side.{}", SIDES),
            lambda run: run.cells("fluence.emission"),
        ):
            assert_agrees(read(faint) / share, read(bright).value)
            assert np.median(read(faint).error / share / read(bright).error) < 1.2


@pytest.mark.numeric
def test_the_emitted_reflectance_of_a_faint_dye_needs_few_more_photons_than_the_excitation(simulate):
    mesh, config = dyed_slab("fluorescence_mismatched")
    result = simulate(mesh, merged(config, {"region.1": {"dye_mua": 5e-6}}), "-n", 20_000)
    own, other = (result.quantity(f"{colour}escaped_by_side.zmin") for colour in ("emission.", ""))
    assert (own.error / own.value) ** 2 < 3 * (other.error / other.value) ** 2


@pytest.mark.numeric
def test_one_run_agrees_with_two_chained_through_the_weighted_source(simulate):
    """The second takes each tet to glow evenly, so the light is nearly even: a clear, weak absorber."""
    photons = simulate.photons(4e4, 10)
    lamp = {"type": "diffuse", "position": None, "direction": None}
    weak = {"region.1": {"mua": 0.004, "mus": 0.1}, "region.2": {"mua": 0.02, "mus": 0.1, "dye_mua": 0.015}}
    mesh, config = dyed_phantom(photons, weak, {"source": lamp})
    both = simulate(mesh, config)
    plain = {"region.1": dict.fromkeys([*dye(0, 0), *emitting(0, 0)]), "run": {"wavelength": None}}
    plain["region.2"] = plain["region.1"]
    alone = {name: keys for name, keys in merged(config, plain).items() if name != "fluorescence"}
    first = simulate(mesh, alone, "--seed", 2)
    glow = np.where(mesh.regions == 1, 0.003 * 0.2, 0.015 * 0.5) * RATIO * first["/VTKHDF/CellData/fluence"]
    np.savetxt(simulate.folder / "glow.txt", glow)
    power = float(glow @ first["/VTKHDF/CellData/volume"])
    second = {
        "region.1": {"mua": 0.05, "mus": 0.8},
        "region.2": {"mua": 0.02, "mus": 1.5, "g": 0.7},
        "source": {"type": "volume", "density": "glow.txt", "power": power},
    }
    chained = simulate(mesh, merged(alone, second), "--seed", 3)
    share_of_first = np.max(first.paths.error / first.paths.value)
    for pattern, keys in (("escaped_by_side.{}", SIDES), ("regions.{}.absorbed", (1, 2))):
        expected = chained.quantities(pattern, keys) * power
        expected = Estimate(expected.value, np.hypot(expected.error, share_of_first * expected.value))
        assert_agrees(emitted(both, pattern, keys), expected, sees=0.12)


@pytest.mark.numeric
def test_values_by_tet_act_as_the_regions_own(simulate):
    photons = simulate.photons(2e4)
    mesh, config = dyed_phantom(photons, {"region.1": {"quantum_yield": 0.5}})
    tables = {}
    for key in ("mua", "dye_mua", "emission_mua", "emission_mus"):
        np.savetxt(simulate.folder / f"{key}.txt", [config[f"region.{label}"][key] for label in mesh.regions])
        tables[key] = f"{key}.txt"
    wrong = dict.fromkeys(tables, 0.5)
    by_tet = simulate(
        mesh, merged(config, {"per_tet": tables, "region.1": wrong, "region.2": wrong}), "--seed", 2
    )
    assert_same_emission(by_tet, simulate(mesh, config), sees=0.15)
    assert_emission_closes(by_tet.summary["emission"])
    absorbed = by_tet.quantity("emission.fractions.absorbed").value
    assert integral(by_tet, "absorbed.emission") == pytest.approx(absorbed, rel=1e-4)


def test_a_delay_of_microseconds_changes_no_path(simulate):
    """A float cannot resolve a free path on so late a clock."""
    late = {"region.1": {"lifetime": 4e4}, "region.2": {"lifetime": 4e4}, "time": {"stop": 1e6}}
    soon, delayed = (simulate(*dyed_phantom(1000, change)) for change in ({}, late))
    for pattern in ("regions.{}.absorbed", "detectors.top.mean_path.{}"):
        assert_agrees(emitted(delayed, pattern, (1, 2)), emitted(soon, pattern, (1, 2)).value, sees=0.8)
    assert_agrees(delayed.quantity("emission.detectors.top.mean_time"), 4e4, sees=0.5)


@pytest.mark.numeric
@pytest.mark.parametrize("boundary", ["mirror", "periodic", "diffuse"])
def test_a_closed_body_absorbs_all_that_its_dye_emits(simulate, boundary):
    region = {**medium(0.2, 1, 0.5, 1.4), **dye(0.05, 0.4), **emitting(0.5, 2)}
    walls = {"boundary": boundary, "reflectance": 1 if boundary == "diffuse" else None}
    config = {**COLOURS, "ambient": walls, "region.1": region, "source": pencil((0.3, 0.2, 1))}
    result = simulate(box((-2, -2, 0), (2, 2, 4), 2), config, "-n", simulate.photons(2000))
    generated = 0.05 / 0.2 * 0.4 * RATIO
    assert_agrees(result.quantity("emission.generated"), generated, sees=1e-3)
    assert_agrees(result.quantity("emission.regions.1.mean_fluence"), generated / 0.5 / 4**3, sees=0.02)


def test_gates_grids_waves_cameras_and_sources_have_their_emission(simulate):
    more = {
        "run": {"separate_sources": True},
        "time": {"stop": 4, "gates": 4, "frequencies": "0 200 MHz"},
        "grid": {"spacing": 2.5},
        "source.weak": {"position": (1, 1, 11), "direction": (0, 0, -1), "power": 0.01},
    }
    result = simulate(*dyed_phantom(2000, more, camera((0, 0, -5), (0, 0, 1), 12, 3)))
    close = {"rel": 1e-4}
    fluence = result["/VTKHDF/CellData/fluence.emission"]
    assert result["/VTKHDF/CellData/fluence_gated.emission"].reshape(4, -1).sum(0) == pytest.approx(
        fluence, **close
    )
    assert result["/VTKHDF/CellData/fluence_amplitude.0.emission"] == pytest.approx(fluence, **close)
    assert sum(
        result[f"/VTKHDF/CellData/fluence.{name}.emission"] for name in ("source", "weak")
    ) == pytest.approx(fluence, **close)
    assert result["/grid/PointData/fluence.emission"].sum() * 2.5**3 == pytest.approx(
        integral(result, "fluence.emission"), **close
    )
    assert result["/detectors/camera/image.emission"].sum() == pytest.approx(
        result.quantity("emission.detectors.camera.power").value, **close
    )
    parts = [result.summary["sources"][name]["emission"] for name in ("source", "weak")]
    for part in parts:
        assert_emission_closes(part)
    assert sum(part["detectors"]["top"]["power"]["value"] for part in parts) == pytest.approx(
        result.quantity("emission.detectors.top.power").value, **close
    )
    lag = result.quantity("emission.regions.2.frequencies.1.phase") - result.quantity(
        "regions.2.frequencies.1.phase"
    )
    assert np.degrees(np.arctan(2 * np.pi * 0.2 * 0.1)) < lag.value < 45


@pytest.mark.study
def test_aiming_at_a_detector_serves_both_colours(simulate):
    dark = {
        "region.1": {"mua": 0.6, "dye_mua": 0, "emission_mua": 0.5},
        "detector.top": {"position": (4, 0, 0), "radius": 0.7},
    }
    mesh, config = dyed_phantom(simulate.photons(3e5), dark)
    plain = simulate(mesh, config)
    aimed = simulate(
        mesh, merged(config, {"run": {"importance": "detectors"}}), "-n", simulate.photons(1e4), "--seed", 2
    )
    assert_emission_closes(aimed.summary["emission"])
    near, far = (run.quantities("{}detectors.top.power", ("", "emission.")) for run in (aimed, plain))
    assert_agrees(near, far)
    assert np.all(near.error**2 < 6 * far.error**2), "an aimed photon is worth five"


@pytest.mark.study
def test_the_errors_match_the_spread(simulate):
    names = [f"emission.{name}" for name in ("detectors.top.power", "detectors.top.mean_time", "generated")]
    mesh, config = dyed_phantom(5000)
    truth = simulate(mesh, config, "-n", simulate.photons(2e6, 10)).quantities("{}", names).value
    runs = [simulate(mesh, config, "--seed", seed).quantities("{}", names) for seed in range(2, 22)]
    for scores in np.transpose([(run.value - truth) / run.error for run in runs]):
        assert_standard_normal(scores)
