"""time.frequencies: the amplitude and phase of the fluence, by region and on every map."""

import numpy as np
import pytest
from support import SANITIZED, Estimate, Result, assert_agrees, assert_same_bits, merged, pencil
from support.stats import assert_standard_normal

from . import beyond
from .bodies import LIGHT_SPEED, phantom, slab
from .slab_solver import Layer

MAPS = ("/VTKHDF/CellData/fluence", "/surface/CellData/exitance", "/grid/PointData/fluence")
WAVES = {"time": {"frequencies": "0 0.4 5 GHz"}, "grid": {"spacing": 2.5}}


def field(result: Result, path: str, wave: int, suffix: str = ""):
    """Complex, with the delay as its angle."""
    amplitude, phase = (
        result[f"{path}_{part}.{wave}{suffix}"].astype(float) for part in ("amplitude", "phase")
    )
    return amplitude * np.exp(1j * np.radians(phase))


def region_field(result: Result, label, wave: int) -> complex:
    """Its integral over the region."""
    amplitude, phase = (
        result.quantity(f"regions.{label}.frequencies.{wave}.{part}").value for part in ("amplitude", "phase")
    )
    return result.summary["regions"][str(label)]["volume"] * amplitude * np.exp(1j * np.radians(phase))


@pytest.mark.numeric
@pytest.mark.parametrize("name", beyond.names_of("frequency"))
def test_slabs_agree_with_adding_doubling(simulate, name):
    case = beyond.CASES[name]
    mesh, config = beyond.slab_of(name, case["bins"])
    listed = {"frequencies": [*case["frequencies_ghz"], "GHz"]}
    faces = {
        f"detector.{face}": {"position": (0, 0, z), "radius": 500, **listed}
        for face, z in (("r", 0), ("t", case["bins"][-1]))
    }
    result = simulate(mesh, merged(config, faces, {"time": listed}), "-n", simulate.photons(2e5))
    waves, labels = range(len(case["frequencies_ghz"])), range(1, len(case["bins"]))
    volumes = np.array([result.summary["regions"][str(label)]["volume"] for label in labels])
    for part, factor in (("amplitude", volumes), ("phase", 1)):
        rows = [result.by_region(f"frequencies.{wave}.{part}") * factor for wave in waves]
        table = Estimate(np.array([row.value for row in rows]), np.array([row.error for row in rows]))
        beyond.assert_expected(name, f"path_{part}", table, sees=0.06)
        for face, quantity in (("r", "r_diffuse"), ("t", "t_total")):
            measured = result.quantities(f"detectors.{face}.frequencies.{{}}.{part}", waves)
            beyond.assert_expected(name, f"{quantity}_{part}", measured, sees=0.08)


@pytest.mark.parametrize(("mua", "gigahertz"), [(0, 0.01), (0, 70), (0.02, 2), (3, 0.1), (0.5, 900)])
def test_a_beam_in_a_clear_slab_is_integrated_exactly(simulate, mua, gigahertz):
    mesh, config = slab([Layer(2, 0, 0, 0, 1), Layer(3, mua, 0, 0, 1)], 5)
    delay = 0.0123
    more = {"time": {"frequencies": f"{gigahertz} GHz"}, "source": {"delay": delay}, "run": {"roulette": 0}}
    result = simulate(mesh, merged(config, more), "-n", 100)
    turn = 2j * np.pi * gigahertz
    rate = turn / LIGHT_SPEED - mua
    arriving = np.exp(turn * (delay + 2 / LIGHT_SPEED))
    # The clock is a float, so a phase is good to about 1e-7 of the whole delay.
    close = {"rel": 2e-5 + 5e-7 * abs(turn) * (delay + 5 / LIGHT_SPEED)}
    expected = arriving * np.expm1(3 * rate) / rate
    inside = result["/VTKHDF/CellData/region"] == 2
    assert region_field(result, 2, 0) == pytest.approx(expected, **close)
    assert (field(result, MAPS[0], 0) * result["/VTKHDF/CellData/volume"])[inside].sum() == pytest.approx(
        expected, **close
    )
    assert (field(result, MAPS[1], 0) * result.triangle_areas).sum() == pytest.approx(
        arriving * np.exp(3 * rate), **close
    )


@pytest.mark.parametrize(
    "more",
    [{}, {"per_tet": {"mua": "mua.txt"}}, {"run": {"importance": "region.2"}}],
    ids=["plain", "per tet", "aimed"],
)
def test_the_maps_add_up_to_the_regions_and_the_detector(simulate, more):
    if SANITIZED and "run" in more:
        pytest.skip("pilots are slow under the sanitizers")
    mesh, config = phantom(3000)
    np.savetxt(simulate.folder / "mua.txt", np.random.default_rng(1).uniform(0, 0.2, len(mesh.tets)))
    top = {"detector.top": {"position": (0, 0, 0), "radius": 50, "frequencies": WAVES["time"]["frequencies"]}}
    result = simulate(mesh, merged(config, WAVES, top, more))
    assert list(result["/frequencies"]) == [0, 0.4, 5]
    for path in MAPS:
        assert field(result, path, 0) == pytest.approx(result[path], rel=1e-4, abs=1e-9)
    on_top = np.all(result.triangles[:, :, 2] == 0, axis=1)
    for wave in (1, 2):
        tets = field(result, MAPS[0], wave) * result["/VTKHDF/CellData/volume"]
        for label in (1, 2):
            assert tets[mesh.regions == label].sum() == pytest.approx(
                region_field(result, label, wave), rel=1e-4
            )
        assert field(result, MAPS[2], wave).sum() * 2.5**3 == pytest.approx(tets.sum(), rel=1e-4)
        left = (field(result, MAPS[1], wave) * result.triangle_areas)[on_top].sum()
        seen = result.summary["detectors"]["top"]["frequencies"][wave]
        assert left == pytest.approx(
            seen["amplitude"]["value"] * np.exp(1j * np.radians(seen["phase"]["value"])), rel=1e-4
        )


@pytest.mark.numeric
def test_the_maps_errors_are_honest_and_survive_a_merge(simulate):
    mesh, config = phantom(40_000)
    config = merged(config, WAVES, {"run": {"batches": 256}})
    first, second = (simulate(mesh, config, "--seed", seed) for seed in (1, 2))
    simulate.run("merge", first.path, second.path, "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    # Triangles share no photons, so their errors are independent.
    for part in ("amplitude", "phase"):
        a, b, pooled = (result.map(f"{MAPS[1]}_{part}.1") for result in (first, second, both))
        lit = both[f"{MAPS[1]}_amplitude.1_rel_error"] < 0.08
        assert lit.sum() > 80
        difference = (a - b)[lit]
        assert_standard_normal(difference.value / difference.error)
        assert pooled.error[lit] == pytest.approx(difference.error / 2, rel=0.1)
    for path in MAPS:
        assert field(both, path, 2) == pytest.approx(
            (field(first, path, 2) + field(second, path, 2)) / 2, rel=1e-4, abs=1e-9
        )


def test_a_phase_from_one_photon_is_not_exact(simulate):
    mesh, config = phantom(20)
    result = simulate(mesh, merged(config, WAVES))
    phases = result.map(f"{MAPS[1]}_phase.1")
    lone = result[f"{MAPS[1]}_rel_error"] > 0.85
    assert lone.sum() > 5 and np.all(phases.error[lone] > 89)


def test_a_delayed_source_cancels_another(simulate):
    mesh, config = phantom(20_000)
    late = {"source.late": {**config["source"], "delay": "1.25 ns"}, "run": {"separate_sources": True}}
    result = simulate(mesh, merged(config, WAVES, late))
    phases = result.quantities("sources.{}.regions.1.frequencies.1.phase", ("source", "late"))
    assert_agrees(phases[1] - phases[0], 180)
    assert abs(region_field(result, 1, 1)) < 0.03 * abs(region_field(result, 1, 0))
    apart = field(result, MAPS[0], 1, ".source") + field(result, MAPS[0], 1, ".late")
    assert apart == pytest.approx(field(result, MAPS[0], 1), abs=1e-6)


@pytest.mark.parametrize("keep", ["always", "never"])
def test_a_run_resumes(simulate, keep):
    mesh, config = phantom(3000)
    config = merged(config, WAVES, {"run": {"keep_batches": keep}})
    whole, half = simulate(mesh, config), simulate(mesh, config, "-n", 1000)
    simulate.run(half.path.with_suffix(".ini"), "--device", simulate.device, "--resume")
    resumed = Result(half.path)
    if keep == "always":
        assert_same_bits(whole, resumed)
    assert field(resumed, MAPS[0], 2) == pytest.approx(field(whole, MAPS[0], 2), rel=1e-4, abs=1e-9)


def test_points_that_share_a_walk_have_their_own_waves(simulate):
    mesh, config = slab([Layer(3, 0.1, 0, 0, 1)], 5)
    job = simulate.prepare(mesh, merged(config, {"time": {"frequencies": "20 GHz"}}))
    table = simulate.run(
        job, "--device", simulate.device, "-n", 100, "--sweep", "region.1.mua=0.1,0.7"
    ).stdout
    heads, *rows = (line.split(",") for line in table.splitlines())
    for row in rows:
        rate = 2j * np.pi * 20 / LIGHT_SPEED - float(row[0])
        phase = float(row[heads.index("regions.1.frequencies.0.phase")])
        assert phase == pytest.approx(np.degrees(np.angle(np.expm1(3 * rate) / rate)), rel=1e-5)


def test_the_waves_have_derivatives(simulate):
    mesh, config = slab([Layer(1, 0.2, 0, 0, 1), Layer(3, 0.3, 0, 0, 1)], 5)
    result = simulate(
        mesh, merged(config, {"time": {"frequencies": "1 20 GHz"}, "run": {"derivatives": "mua"}}), "-n", 100
    )
    for wave, gigahertz in enumerate((1, 20)):
        rate = 2j * np.pi * gigahertz / LIGHT_SPEED - 0.3
        slope = 1 / rate - 3 * np.exp(3 * rate) / np.expm1(3 * rate)  # Of the field's logarithm.
        name = f"regions.2.frequencies.{wave}"
        amplitude = result.quantity(f"{name}.amplitude").value
        for by, expected in (("1", -1 + 0j), ("2", slope)):
            assert result.quantity(f"derivatives.mua.{by}.{name}.amplitude").value == pytest.approx(
                amplitude * expected.real, rel=1e-4
            )
            assert result.quantity(f"derivatives.mua.{by}.{name}.phase").value == pytest.approx(
                np.degrees(expected.imag), rel=1e-4, abs=1e-4
            )


def test_a_delay_past_the_end_is_refused(simulate_cpu):
    mesh, config = phantom(10)
    message = simulate_cpu.refusal(mesh, merged(config, {"time": {"stop": 2}, "source": pencil(delay=2)}))
    assert "`delay`" in message and "time.stop" in message
