"""tetmc.plan"""

import json

import pytest
from support import ROOT
from support.package import package

CONFIG = ROOT / "configs/three_diffusers.ini"
QUICK = {"photons": 3000, "device": "cpu"}


def test_it_plans_as_the_program_does_and_the_plan_runs(tetmc):
    output = tetmc.folder / "python.ini"
    goals = {"cover": {"tumour": "25 J/cm2 @ 80%"}, "spare": {4: 1.0}, "max_power": "200 mW/cm"}
    plan = package.plan(CONFIG, **goals, output=output, **QUICK)
    flags = ("--cover", "tumour=25J/cm2@80%", "--spare", "4=1", "--max-power", "200mW/cm")
    done = tetmc("plan", CONFIG, *flags, "-n", 3000, "--device", "cpu", "--json", "-o", "program.ini")
    assert plan.met and plan.report == json.loads(done.stdout)
    assert output.read_text() == (tetmc.folder / "program.ini").read_text()
    summary = package.run(CONFIG, set=plan.changes, summary_only=True, **QUICK).summary
    assert summary["power"] == pytest.approx(sum(plan.powers.values()))
    assert summary["regions"]["3"]["share_above_dose"]["value"] > 0.8


def test_an_impossible_plan_is_an_answer_and_a_bad_goal_is_an_error():
    limits = {"near": 1e-3, "left": 0, "right": 0}
    plan = package.plan(CONFIG, cover={"tumour": "25 J/cm2 @ 10%"}, max_power=limits, **QUICK)
    assert not plan.met and plan.powers == limits and plan.report["miss"] > 1
    with pytest.raises(package.InputError, match="no region `liver`"):
        package.plan(CONFIG, cover={"liver": 1}, **QUICK)


def test_an_absorber_may_be_an_array():
    changes = {"run.wavelength": 650, "region.3.absorber": [[600, 0.1], [700, 0.3]]}
    result = package.run(CONFIG, set=changes, photons=500, device="cpu")
    assert result.summary["regions"]["3"]["mua"] == pytest.approx(0.24)
