"""Sources on faces, edges, corners and mirrors, and sources that send nothing in."""

import json

import numpy as np
import pytest
from support import assert_agrees, assert_ledger_closes, box, cube, medium, merged, pencil

from .bodies import spherical_shells, uniform, unit

BLOCK = box((-10, -10, 0), (10, 10, 10))


def lamp(position, properties):
    return {"region.1": properties, "source": {"type": "isotropic", "position": position}}


@pytest.mark.parametrize(
    ("position", "outward", "absorbed"), [((10, 10, 0), (1, 1, -1), 0.074), ((10, 1.3, 0), (1, 0, -1), 0.172)]
)
def test_a_lamp_on_a_corner_or_an_edge_shines_as_from_outside(simulate, position, outward, absorbed):
    count = ("-n", simulate.photons(1e5))
    on = simulate(BLOCK, lamp(position, medium(1, n=1.4)), *count)
    beside = simulate(BLOCK, lamp(position + 1e-4 * unit(outward), medium(1, n=1.4)), *count, "--seed", 2)
    assert_ledger_closes(on)
    assert_agrees(on.quantity("fractions.absorbed"), absorbed, slack=1e-3)  # It is given to three decimals.
    assert_agrees(on.quantity("fractions.absorbed"), beside.quantity("fractions.absorbed"))


def test_a_lamp_in_an_inner_corner_lights_all_but_the_gap(simulate):
    notched = cube(2, lambda at: ~((at[:, 0] > 0) & (at[:, 2] < 5)))
    result = simulate(notched, lamp((0, 0.7, 5), medium()), "-n", simulate.photons(3e4))
    assert_agrees(result.quantity("fractions.missed"), 1 / 4)


def test_a_lamp_on_a_mirror_is_just_inside_it(simulate):
    config = merged(lamp((-10, 1, 5), medium(0.1, 1, 0, 1.4)), {"ambient": {"boundary_xmin": "mirror"}})
    result = simulate(BLOCK, config, "-n", simulate.photons(2e4))
    assert_agrees(result.quantity("fractions.absorbed"), 0.936, slack=1e-3)
    assert result.warnings == ""


@pytest.mark.parametrize("z", [0, -1], ids=["on", "above"])
def test_a_quarter_between_two_mirrors_stands_for_the_whole(simulate, z):
    config = {
        "run": {"photons": simulate.photons(2e4)},
        "region.1": medium(0.1, 1, 0.5, 1.4),
        "source": pencil((0, 0, z)),
    }
    mirrors = {"ambient": {"boundary_xmin": "mirror", "boundary_ymin": "mirror"}, "run": {"seed": 2}}
    whole, quarter = simulate(cube(), config), simulate(box(0, (5, 5, 10)), merged(config, mirrors))
    keys = ["fractions.absorbed", "fractions.specular", "escaped_by_side.zmin"]
    assert_agrees(quarter.quantities("{}", keys), whole.quantities("{}", keys))


@pytest.mark.parametrize(
    "change",
    [
        {"ambient": {"boundary_zmin": "mirror"}},
        {"ambient": {"n": 2.5}, "source": {"direction": (1, 0, 1)}},
        {"time": {"stop": 1e-3}},
    ],
    ids=["mirror", "total reflection", "too late"],
)
def test_a_source_that_sends_nothing_in_is_named(simulate_cpu, change):
    config = {"region.1": medium(0.1, n=1.4), "source.shut": pencil()}
    change = {name.replace("source", "source.shut"): section for name, section in change.items()}
    result = simulate_cpu(cube(), merged(config, change), "-n", 100)
    assert "`shut`: no light enters" in result.warnings
    assert result.quantity("fractions.absorbed").value == 0


WIDE = {
    "disk": {"type": "disk", "radius": 4},
    "gaussian": {"type": "gaussian", "waist": 1},
    "rectangle": {"type": "rectangle", "size": (6, 2)},
    "led": {"type": "led", "radius": 3},
}


@pytest.mark.parametrize("shape", WIDE)
@pytest.mark.parametrize("direction", [None, (-1, -1, 3)], ids=["along the normal", "tilted"])
def test_a_snapped_wide_source_lies_outside_a_bumpy_body(simulate_cpu, shape, direction):
    ball = spherical_shells([20], 1500)
    bumps = 1 + 0.03 * np.random.default_rng(3).standard_normal((len(ball.nodes), 1))
    mesh = ball.with_nodes(ball.nodes * bumps)
    source = {**WIDE[shape], "position": (3, 5, -21), "direction": direction, "snap": True}
    path = simulate_cpu.prepare(mesh, merged(uniform(mesh, medium(n=1.4)), {"source": source}))
    done = simulate_cpu.run("check", path, "--json")
    placed = json.loads(done.stdout)["sources"]["source"]
    assert placed["location"] == "outside" and "partly" not in done.stderr
    assert placed["distance"] < 4


def test_a_snapped_source_ignores_what_is_behind_it(simulate_cpu):
    slot = cube((1, 1, 5), lambda at: np.abs(at[:, 2] - 5) > 1)
    source = {"type": "disk", "radius": 3, "position": (0, 0, 5.8), "snap": True}
    result = simulate_cpu(slot, {"region.1": medium(), "source": source}, "-n", 10)
    assert result["/sources/position"][0] == pytest.approx((0, 0, 6), abs=1e-6)
