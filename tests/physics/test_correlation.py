"""A detector's g1 for Brownian motion, and the momentum transfer of saved photons."""

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, assert_same_bits, mean_of, merged

from . import beyond
from .bodies import phantom


def moving(photons: int, **detector):
    mesh, config = phantom(photons)
    return mesh, merged(
        config,
        {
            "run": {"wavelength": 785},
            "region.1": {"brownian": "1e-8 cm2/s"},
            "region.2": {"brownian": 5e-6},
            "detector.far": {"position": (0, 0, 10), "radius": 3, "lags": "1 us:10 ms:9:log", **detector},
        },
    )


@pytest.mark.numeric
@pytest.mark.parametrize("name", beyond.names_of("dcs"))
def test_slabs_agree_with_adding_doubling(simulate, name):
    case = beyond.CASES[name]
    layers = case["geometry"]["layers"]
    mesh, config = beyond.slab_of(name)
    motion = {f"region.{i}": {"brownian": layer["brownian_mm2_per_s"]} for i, layer in enumerate(layers, 1)}
    # After the last lag only light that never scattered is correlated, and the reference leaves that out.
    lags = {"lags": [*case["lags_s"], 1000, "s"], "radius": 500}
    faces = {
        f"detector.{face}": {"position": (0, 0, z), **lags}
        for face, z in (("r", 0), ("t", mesh.nodes[:, 2].max()))
    }
    result = simulate(
        mesh,
        merged(config, motion, faces, {"run": {"wavelength": case["wavelength_nm"]}}),
        "-n",
        simulate.photons(3e5),
    )
    for face in "rt":
        g1 = result.map(f"/detectors/{face}/g1")
        # Of these slabs, only the thin one lets through more than 1e-9 unscattered.
        unscattered = g1[-1] if (name, face) == ("dcs_thin_matched", "t") else Estimate(0.0, 0.0)
        scattered = (g1[:-1].value - unscattered.value) / (1 - unscattered.value)
        error = np.hypot(g1.error[:-1], (1 - scattered) * unscattered.error) / (1 - unscattered.value)
        beyond.assert_expected(name, f"{face}_g1", Estimate(scattered, error))
        assert np.all(error < 0.004)


def test_saved_photons_give_the_curve(simulate):
    result = simulate(*moving(20_000, save_photons=True))
    lags, photons = result["/detectors/far/lags"], result.photons("far")
    assert (
        lags == pytest.approx(np.logspace(-6, -2, 9))
        and result.attributes["/detectors/far/lags"]["units"] == b"s"
    )
    rates = photons["momentum_transfer"] @ (
        2 * (2 * np.pi * np.array([1.37, 1.5]) / 785e-6) ** 2 * [1e-6, 5e-6]
    )
    expected = np.average(np.exp(-np.outer(lags, rates)), axis=1, weights=photons["weight"])
    assert result["/detectors/far/g1"] == pytest.approx(expected, rel=1e-4)
    assert expected[0] > 0.99 and expected[-1] < 0.02
    assert np.array_equal(photons["momentum_transfer"] > 0, photons["scatters"] > 0)


def test_a_single_scatter_transfers_one_less_its_cosine(simulate, tmp_path):
    (tmp_path / "forward.txt").write_text("0 5\n60 2\n180 1\n")
    mesh, config = beyond.slab_of("dcs_thin_matched")
    more = {
        "region.1": {"brownian": 0, "g": None, "phase_function": "forward.txt"},
        "detector.r": {"position": (0, 0, 0), "radius": 50, "save_photons": True},
    }
    photons = simulate(mesh, merged(config, more), "-n", 5000).photons("r")
    once = photons["scatters"][:, 0] == 1
    assert once.sum() > 100
    assert photons["momentum_transfer"][once, 0] == pytest.approx(1 - photons["direction"][once, 2], abs=1e-5)


@pytest.mark.numeric
def test_an_aimed_run_gives_the_same_curve_and_the_errors_are_honest(simulate):
    mesh, config = moving(20_000, radius=1)
    config = merged(config, {"region.1": {"mus": 4, "mua": 0.1}})
    runs = [
        simulate(mesh, config, "--seed", seed, "-n", 100_000).map("/detectors/far/g1")[:6]
        for seed in range(10)
    ]
    plain = mean_of([run.value for run in runs])
    stated = np.sqrt(np.mean([run.error**2 for run in runs], axis=0) / len(runs))
    # With 9 degrees of freedom, a spread is this far from its true value once in 16,000 times.
    assert np.all((plain.error > 0.24 * stated) & (plain.error < 2.0 * stated))
    aimed = simulate(mesh, merged(config, {"run": {"importance": "detectors", "seed": 99}}))
    assert "plain walk" not in aimed.warnings
    assert_agrees(aimed.map("/detectors/far/g1")[:6], Estimate(plain.value, stated))


def test_it_resumes_and_merges(simulate):
    mesh, config = moving(4000, save_photons=True)
    whole, other, half = (
        simulate(mesh, config),
        simulate(mesh, config, "--seed", 2),
        simulate(mesh, config, "-n", 999),
    )
    simulate.run(half.path.with_suffix(".ini"), "--device", simulate.device, "--resume")
    assert_same_bits(whole, Result(half.path))
    simulate.run("merge", whole.path, other.path, "-o", "both.hdf")
    both = Result(simulate.folder / "both.hdf")
    powers = [result.quantity("detectors.far.power").value for result in (whole, other)]
    pooled = np.average([whole["/detectors/far/g1"], other["/detectors/far/g1"]], axis=0, weights=powers)
    assert both["/detectors/far/g1"] == pytest.approx(pooled, rel=1e-9)
    assert len(both.photons("far")["momentum_transfer"]) == both.summary["detectors"]["far"]["count"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"run": {"wavelength": None}}, "wavelength"),
        ({"region.1": {"brownian": None}, "region.2": {"brownian": None}}, "`brownian`"),
        ({"region.1": {"brownian": -1e-6}}, "out of range"),
        ({"detector.far": {"lags": "1e-6 1e-5"}}, "needs a unit"),
        ({"detector.far": {"lags": "1e-6:1e-2:20:log"}}, "needs a unit"),
        ({"detector.far": {"lags": "0:1 ms:20:log"}}, "above 0"),
        ({"detector.far": {"lags": "1 us:1 ms:257"}}, "up to 256"),
        ({"detector.far": {"lags": "1 us:1 ms:5, 2 ms:3 ms:5"}}, "`log`"),
        ({"detector.far": {"lags": "1 " * 257 + "us"}}, "1 to 256"),
    ],
)
def test_what_cannot_give_a_curve_is_refused(simulate_cpu, change, words):
    mesh, config = moving(10)
    assert words in simulate_cpu.refusal(mesh, merged(config, change))


def test_the_longest_list_of_lags_repeats_from_the_stored_config(simulate_cpu):
    first = simulate_cpu(*moving(2000, lags="0.1234567:987.65 us:256:log"))
    (simulate_cpu.folder / "again.ini").write_text(first.text("/config"))
    simulate_cpu.run("again.ini", "--device", "cpu")
    assert_same_bits(first, Result(simulate_cpu.folder / "again.hdf"))
