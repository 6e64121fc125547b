"""tetmc plan"""

import itertools
import json

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, box, medium, merged

PLACES = {"a": (1.8, 0.1, 0.2), "b": (-1.1, 1.6, 0.1), "c": (-1.2, -1.4, -0.3)}
JOB = {
    "run": {"photons": 60_000},
    "dose": {"exposure": "100 s"},
    **{f"region.{i}": medium(0.1, 1, name=name) for i, name in enumerate(("rest", "tumour", "nerve"), 1)},
    **{f"source.{name}": {"type": "isotropic", "position": place} for name, place in PLACES.items()},
}
QUICK = ("-n", 3000)


def body():
    def label(centres):
        inner = abs(centres) < 3
        return 1 + inner.all(axis=1) + 2 * (inner[:, 1:].all(axis=1) & (centres[:, 0] > 3))

    return box(-5, 5, 10, label)


def plan(simulate, *arguments, config=JOB, status=0):
    path = simulate.prepare(body(), config)
    done = simulate.run("plan", path.name, "--device", simulate.device, "--json", *arguments, status=status)
    return json.loads(done.stdout), done.stderr


def powers_of(report):
    return np.array([source["power"] for source in report["sources"].values()])


def doses_of_every_mixture(simulate):
    """D90 of the tumour and D2 of the nerve for a watt in all, from the photons that a plan has."""
    result = simulate(body(), merged(JOB, {"run": {"separate_sources": True}}))
    maps = 100 * np.array([result.cells(f"fluence.{name}").value for name in PLACES])
    mixtures = (
        np.array([(a, b, 60 - a - b) for a, b in itertools.product(range(61), repeat=2) if a + b <= 60]) / 60
    )

    def reached(label, share):
        doses = -np.sort(-mixtures @ maps[:, result.mesh.regions == label])
        return doses[:, int(np.ceil(share * doses.shape[1])) - 1]

    return reached(2, 0.9), reached(3, 0.02)


@pytest.mark.numeric
def test_another_seed_bears_a_plan_out(simulate):
    free, _ = plan(simulate, "--cover", "tumour=1", "--spare", "nerve=100")
    report, _ = plan(simulate, "--cover", "tumour=100 J/cm2", "--spare", "nerve=1.6")
    assert report["met"] and report["certain"]
    assert powers_of(report)[0] < 0.8 * powers_of(free)[0] and report["power"] > free["power"]
    simulate.run("job2.planned.ini", "--seed", 2, "--device", simulate.device)
    check = Result(simulate.folder / "job2.planned.hdf")
    assert check.summary["power"] == pytest.approx(report["power"])
    for label, name in itertools.product("23", ("share_above_dose", "d90")):
        assert_agrees(check.quantity(f"regions.{label}.{name}"), Estimate(**report["regions"][label][name]))
    assert check.quantity("regions.2.share_above_dose").value >= 0.9
    assert check.quantity("regions.3.share_above_dose").value <= 0.02


@pytest.mark.numeric
def test_no_mixture_on_a_grid_does_better(simulate_cpu):
    covered, spared = doses_of_every_mixture(simulate_cpu)
    report, _ = plan(simulate_cpu, "--cover", "tumour=1")
    dose = report["goals"][0]["dose_at_share"]
    assert dose["value"] - 1 == pytest.approx(3 * dose["error"], rel=0.25)
    assert dose["value"] / report["power"] == pytest.approx(covered.max(), rel=0.01)

    report, message = plan(simulate_cpu, "--cover", "tumour=1", "--spare", "nerve=0.2", status=1)
    assert not report["met"] and report["certain"] and not any(goal["met"] for goal in report["goals"])
    assert report["miss"] == pytest.approx(np.sqrt((spared / covered).min() / 0.2), rel=0.01)
    assert f"a factor of up to {report['miss']:.4g}" in message
    assert not (simulate_cpu.folder / "job3.planned.ini").exists()


@pytest.mark.numeric
def test_a_region_of_many_tets_is_planned_as_well(simulate_cpu):
    """The search thins out such a region. By symmetry the two sources are due the same power."""
    ends = {
        f"source.{name}": {"type": "isotropic", "position": (x, 0.1, 0.2)}
        for name, x in (("a", -3), ("b", 3))
    }
    job = {"run": {"photons": 1e5}, "dose": JOB["dose"], "region.1": medium(0.1, 0.5), **ends}
    path = simulate_cpu.prepare(box((-6, -2, -2), (6, 2, 2), (36, 12, 12)), job)
    done = simulate_cpu.run("plan", path, "--device", "cpu", "--json", "--cover", "1=1")
    report = json.loads(done.stdout)
    assert powers_of(report) / report["power"] == pytest.approx([0.5, 0.5], abs=0.03)
    assert report["met"] and report["goals"][0]["share_above_dose"]["value"] < 0.95


def test_limits_hold(simulate_cpu):
    limits = ("--max-power", "b=0", "--max-power", "1 mW", "--max-power", "c=2mW")
    report, _ = plan(simulate_cpu, "--cover", "2=1@50%", *limits, *QUICK, status=1)
    assert powers_of(report) == pytest.approx([1e-3, 0, 2e-3], rel=1e-3)
    assert all(source["at_limit"] for source in report["sources"].values())
    assert report["miss"] == pytest.approx(1 / report["goals"][0]["dose_at_share"]["value"])


def test_a_useless_source_is_switched_off_and_a_diffuser_gets_its_power_by_length(simulate_cpu):
    line = {"type": "line", "position": (0, 0, -2), "end": (0, 0, 2), "power": 0}
    config = merged(JOB, {"source.a": line, "source.b": {"position": (4.9, 4.9, 4.9)}})
    report, _ = plan(
        simulate_cpu, "--cover", "tumour=1@50%", "--set", "source.a.power=0mW/cm", *QUICK, config=config
    )
    assert report["sources"]["b"]["power"] == 0
    assert report["sources"]["a"]["power_per_length"] == report["sources"]["a"]["power"] / 4 > 0


def test_a_miss_that_more_photons_might_mend_is_not_certain(simulate_cpu):
    """Hardly a photon gets through the tumour, so the nerve's dose, which holds the powers down, is noise."""
    goals = ("--cover", "tumour=1@5%", "--spare", "nerve=1e-6@0%")
    report, message = plan(simulate_cpu, *goals, "--set", "region.2.mua=3", *QUICK, status=1)
    assert [goal["certain"] for goal in report["goals"]] == [True, False]
    assert not report["certain"] and "within the noise" in message

    report, _ = plan(simulate_cpu, "--cover", "tumour=1", "--set", "region.2.mua=10", *QUICK, status=1)
    assert report["miss"] is None and not report["certain"]


def test_it_is_told_in_words(simulate_cpu):
    config = simulate_cpu.prepare(body(), JOB)
    common = ("plan", config, "--device", "cpu", "--cover", "tumour=1@50%")
    text = simulate_cpu.run(*common, *QUICK, "-o", "mine.ini").stdout
    assert "Cover tumour: at least 50% of it at 100 J/cm²" in text and "Wrote mine.ini" in text
    before = (simulate_cpu.folder / "mine.ini").read_text()
    dark = simulate_cpu.run(*common, "-n", 1, "-o", "mine.ini", status=1)
    assert "MISSED" in dark.stdout and "no light reached" in dark.stderr
    assert (simulate_cpu.folder / "mine.ini").read_text() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "no region to cover"),
        (("--cover", "tumour"), "needs a region and a dose"),
        (("--cover", "tumor=1"), "did you mean `tumour`"),
        (("--cover", "tumour=1 W"), "not a unit"),
        (("--cover", "tumour=0"), "out of range"),
        (("--cover", "tumour=1@95"), "the share is 9500%"),
        (("--cover", "tumour=1@"), "share"),
        (("--cover", "tumour=1", "--spare", "nerve=1@100%"), "asks for nothing"),
        (("--cover", "tumour=1") * 65, "more than 64 goals"),
        (("--cover", "tumour=1", "--max-power", "d=1"), "no source `d`"),
        (("--cover", "tumour=1", "--max-power", "1mW/cm"), "source `a` has no length"),
        (("--cover", "tumour=1", "--max-power", "0"), "limited to 0"),
        (("--cover", "tumour=1", "-o", "job1.ini"), "job1.ini"),
        (("--cover", "tumour=1", "-o", "job1.hdf"), "the name of a result"),
        (("--cover", "tumour=1", "--sweep", "run.seed=1,2"), "--sweep"),
    ],
)
def test_bad_input_is_refused_before_the_run(simulate_cpu, arguments, words):
    config = simulate_cpu.prepare(body(), JOB)
    done = simulate_cpu.run("plan", config.name, "-n", 1e14, *arguments, status=2, timeout=60)
    assert words in done.stderr


def test_it_needs_an_exposure(simulate_cpu):
    config = simulate_cpu.prepare(body(), merged(JOB, {"dose": {"exposure": None}}))
    assert "how long the sources shine" in simulate_cpu.run("plan", config, "--cover", "2=1", status=2).stderr
