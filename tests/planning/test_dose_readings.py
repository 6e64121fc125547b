"""D90 and the share of a region above a dose; powers by length and by area, and of 0."""

import csv
import io
import itertools
import json

import numpy as np
import pytest
from support import SANITIZED, Result, assert_agrees, assert_same_bits, box, cube, medium, merged, pencil

TISSUE = medium(0.1, 1)
JOB = {
    "run": {"photons": 4000},
    "region.1": TISSUE,
    "region.2": TISSUE | {"dose_threshold": "4 J/cm2"},
    "source": {"type": "isotropic", "position": (0.3, 0.2, 0.1)},
    "dose": {"exposure": "2 s", "threshold": 0.01},
}
LINE = {"type": "line", "position": (0, 0, 1), "end": (0, 3, 5)}


def body(cells=8):
    return box(-5, 5, cells, lambda centres: 1 + (abs(centres).max(axis=1) < 3.5))


def test_they_are_read_from_the_tets_doses(simulate):
    mesh = body()
    mesh.nodes[:] += np.random.default_rng(1).uniform(-0.1, 0.1, mesh.nodes.shape)
    second = {"source.weak": JOB["source"] | {"position": (4, 4, 4), "power": 0.05}}
    result = simulate(mesh, merged(JOB, second, {"run": {"separate_sources": True}, "time": {"gates": 2}}))
    for label, threshold in ((1, 0.01), (2, 0.04)):
        inside = result.mesh.regions == label
        doses, volumes = result["/VTKHDF/CellData/dose"][inside], result.mesh.volumes[inside]
        region = result.summary["regions"][str(label)]
        above, d90 = region["share_above_dose"]["value"], region["d90"]["value"]
        assert region["dose_threshold"] == threshold and 0 < above < 1
        assert above == pytest.approx(volumes[doses >= threshold].sum() / volumes.sum(), rel=1e-5)
        assert (
            volumes[doses > d90 * 1.00001].sum() < 0.9 * volumes.sum() <= volumes[doses > d90 * 0.99999].sum()
        )


@pytest.mark.numeric
def test_their_errors_hold_the_noise_and_the_bias(simulate_cpu):
    """D90 of the outer region is too low by more than its spread. With 1,000 photons many tets get
    next to none, and the errors are then only bounds."""
    config = simulate_cpu.prepare(body(), JOB)
    common = (config, "--device", "cpu", "--no-output")
    truth = json.loads(simulate_cpu.run(*common, "-n", 1e6, "--json").stdout)["regions"]
    sweeps = ("--sweep", "run.photons=1000,10000", "--sweep", "run.seed=2:41:40")
    table = list(csv.DictReader(io.StringIO(simulate_cpu.run(*common, *sweeps).stdout)))
    for (rows, least), label in itertools.product(((table[:40], 0), (table[40:], 1 / 1.6)), "12"):
        for name in ("d90", "share_above_dose"):
            column = f"regions.{label}.{name}"
            misses = np.array([float(row[column]) for row in rows]) - truth[label][name]["value"]
            errors = np.array([float(row[f"{column}.error"]) for row in rows])
            # Forty seeds give the spread to 11%, and 1.6 is four times that in the logarithm.
            assert least < np.sqrt(np.mean(misses**2) / np.mean(errors**2)) < 1.6, column


def test_a_dark_region_is_not_known_exactly(simulate_cpu):
    result = simulate_cpu(body(), JOB, "-n", 2)
    assert result.quantity("regions.1.d90").value == 0 < result.quantity("regions.1.d90").error
    assert result.quantity("regions.1.share_above_dose").error > 0.5


def test_a_mua_that_the_tets_replace_does_not_shrink_an_error(simulate_cpu):
    (simulate_cpu.folder / "mua.txt").write_text("0.1\n" * len(body().tets))
    replaced = {"per_tet": {"mua": "mua.txt"}, "region.1": {"mua": 1000}}
    plain, by_tet = (simulate_cpu(body(), merged(JOB, more), "-n", 2) for more in ({}, replaced))
    assert by_tet.quantity("regions.1.d90").error == pytest.approx(plain.quantity("regions.1.d90").error)


@pytest.mark.parametrize("way", ["merge", "never"] + ["always"] * (not SANITIZED))
def test_they_follow_a_result_that_grows(simulate_cpu, way):
    mesh, config = body(), merged(JOB, {"run": {"keep_batches": "always" if way == "always" else "never"}})
    first, whole = simulate_cpu(mesh, config), simulate_cpu(mesh, config, "-n", 16_000)
    if way == "merge":
        more = simulate_cpu(mesh, config, "-n", 12_000, "--seed", 2)
        simulate_cpu.run("merge", first.path, more.path, "-o", first.path)
    else:
        simulate_cpu.run("job1.ini", "--device", "cpu", "--resume", "-n", 16_000)
    grown = Result(first.path)
    if way == "always":
        assert_same_bits(grown, whole)
    for name in ("regions.2.d90", "regions.2.share_above_dose"):
        assert_agrees(grown.quantity(name), whole.quantity(name))
        assert 0.3 < grown.quantity(name).error / first.quantity(name).error < 0.8


@pytest.mark.parametrize(
    ("source", "watts"),
    [
        (LINE | {"power": "200 mW/cm"}, 0.1),
        (LINE | {"type": "cylinder", "radius": 0.5, "power_per_length": 0.02}, 0.1),
        (pencil(type="disk", radius=2, power="100 mW/cm²"), 0.004 * np.pi),
        (pencil(type="gaussian", waist=2, irradiance="1 W/cm^2"), 0.02 * np.pi),
        (pencil(type="rectangle", size=(2, 3), irradiance=1), 6),
    ],
)
@pytest.mark.numeric
def test_a_power_follows_from_the_size_of_its_source(simulate_cpu, source, watts):
    result = simulate_cpu(cube(), {"run": {"photons": 100}, "region.1": TISSUE, "source": source})
    assert result.summary["power"] == pytest.approx(watts, rel=1e-12)
    (simulate_cpu.folder / "again.ini").write_text(result.text("/config"))
    simulate_cpu.run("again.ini", "--device", "cpu")
    assert_same_bits(result, Result(simulate_cpu.folder / "again.hdf"))


def test_a_swept_power_by_length_keeps_its_unit(simulate_cpu):
    config = simulate_cpu.prepare(cube(), {"run": {"photons": 10}, "region.1": TISSUE, "source": LINE})
    done = simulate_cpu.run(config, "--device", "cpu", "--no-output", "--sweep", "source.power=1W,200mW/cm")
    rows = [(row["source.power"], row["power"]) for row in csv.DictReader(io.StringIO(done.stdout))]
    assert rows == [("1", "1"), ("200mW/cm", "0.1")]


@pytest.mark.parametrize("apart", [False, True])
def test_a_source_of_no_power_is_as_good_as_absent(simulate, apart):
    weak = {"source.weak": JOB["source"] | {"power": 0.01}, "run": {"separate_sources": apart}}
    with_it = simulate(body(2), merged(JOB, weak, {"source.off": pencil(power=0)}))
    without = simulate(body(2), merged(JOB, weak), "--seed", 2)
    assert_agrees(with_it.paths, without.paths, sees=0.1)
    assert "`off`" not in with_it.warnings
    if apart:
        assert with_it.quantity("sources.off.regions.2.mean_fluence").value == 0
        assert not with_it.cells("fluence.off").value.any()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"source": {"power": 0}}, "every source has a power of 0"),
        ({"source": {"power": "1 mW/cm"}}, "does not apply to type `isotropic`"),
        ({"source": pencil(type="led", irradiance=1)}, "falls on no area"),
        ({"source": LINE | {"power": 1, "power_per_length": 1}}, "both `power` and `power_per_length`"),
        ({"source": {"power": 1e-31}}, "out of range"),
        ({"dose": {"exposure": None}}, "needs an exposure"),
    ],
)
@pytest.mark.numeric
def test_bad_powers_and_doses_are_refused(simulate_cpu, changes, words):
    assert words in simulate_cpu.refusal(body(2), merged(JOB, changes))
