"""Where the light goes: each of the seven fractions, and roulette."""

import numpy as np
import pytest
from support import assert_agrees, assert_ledger_closes, cube, medium, merged, pencil

from .bodies import LIGHT_SPEED, phantom, slab
from .cases import CASES, layers_of


def test_the_ledger_closes_with_every_fraction_in_use(simulate):
    mesh, config = phantom(simulate.photons(2e4))
    options = {
        "run": {"roulette": 0.1},
        "time": {"stop": 0.2},
        "source": {"type": "disk", "radius": 8, "position": (0, 0, -1), "direction": (0, 0, 1)},
    }
    result = simulate(mesh, merged(config, options))
    assert_ledger_closes(result)
    assert all(part["value"] != 0 for name, part in result.summary["fractions"].items() if name != "lost")
    on_target = 100 / (np.pi * 8**2)
    assert_agrees(result.quantity("fractions.missed"), 1 - on_target)
    assert_agrees(result.quantity("fractions.specular"), on_target * (0.37 / 2.37) ** 2)
    assert_agrees(result.quantity("fractions.roulette"), 0)


@pytest.mark.parametrize("threshold", [0, 0.1])
@pytest.mark.numeric
def test_roulette_is_fair(simulate, threshold):
    mesh, config = slab(layers_of("slab_three_layer"), 30)
    result = simulate(
        mesh, merged(config, {"run": {"photons": simulate.photons(5e4), "roulette": threshold}})
    )
    expected = CASES["slab_three_layer"]["expected"]
    assert_agrees(result.by_region("absorbed"), expected["absorbed"]["value"])
    assert_agrees(result.sides[5], expected["t_total"]["value"])
    assert (result.quantity("fractions.roulette").error > 0) == (threshold > 0)
    assert_ledger_closes(result)


@pytest.mark.parametrize("mua", [10, 1e6])
def test_a_black_body_absorbs_within_its_first_tet(simulate, mua):
    result = simulate(
        cube(), {"run": {"photons": 10_000}, "region.1": medium(mua), "source": pencil((1, 2, -1))}
    )
    assert_ledger_closes(result)
    assert_agrees(result.quantity("fractions.absorbed"), 1, slack=1e-4)
    assert_agrees(result.paths, 1 / mua, slack=1e-4 / mua)


def test_light_in_flight_at_the_stop_time_is_timed_out(simulate):
    config = {
        "run": {"photons": 1000},
        "time": {"stop": (1 + 6 * 1.5) / LIGHT_SPEED},
        "region.1": medium(0.1, n=1.5),
        "source": pencil((1, 2, -1)),
    }
    result = simulate(cube(), config)
    assert_agrees(result.quantity("fractions.timed_out"), 0.96 * np.exp(-0.6))
    assert_agrees(result.quantity("fractions.absorbed"), 0.96 * -np.expm1(-0.6))
    assert_ledger_closes(result)


def test_power_scales_the_maps_and_leaves_the_fractions(simulate):
    mesh, config = phantom(2000)
    one, weak = (simulate(mesh, merged(config, {"source": {"power": power}})) for power in (1, "3 mW"))
    assert weak.summary["fractions"] == one.summary["fractions"]
    assert weak.paths.value == pytest.approx(0.003 * one.paths.value)
    for path in ("/VTKHDF/CellData/fluence", "/VTKHDF/CellData/absorbed", "/surface/CellData/exitance"):
        assert weak[path] == pytest.approx(0.003 * one[path], rel=1e-6)
