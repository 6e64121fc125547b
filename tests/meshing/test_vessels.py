"""Sets of vessels that cross each other at any angle mesh, with their true volumes."""

import configparser

import numpy as np
import pytest
from support.program import EFFORT

from .conftest import INPUTS
from .true_shapes import Shape, shapes_file, true_volume

BODY = Shape("box", {"min": (-10, -10, 0), "max": (10, 10, 10)})


def assert_vessels_hold_their_volume(mesher, vessels):
    """They are all region 2."""
    volumes, errors = np.transpose(
        [true_volume([BODY, *vessels], 1 + i, side=24) for i in range(len(vessels))]
    )
    assert abs(mesher.volumes[2] - volumes.sum()) < 0.02 * volumes.sum() + 4 * np.linalg.norm(errors)
    assert sum(mesher.volumes.values()) == pytest.approx(4000) and not mesher.warnings


@pytest.mark.parametrize(
    "name", ["four_vessels.ini", pytest.param("twenty_vessels.ini", marks=pytest.mark.study)]
)
def test_sets_that_are_hard_for_tetgen(mesher, name):
    mesher(INPUTS / name)
    sections = configparser.ConfigParser()
    sections.read(INPUTS / name)
    vessels = [
        Shape("vessel", {key: np.array(text.split(), float) for key, text in sections[title].items()})
        for title in sections.sections()[1:]
    ]
    assert_vessels_hold_their_volume(mesher, vessels)


@pytest.mark.parametrize("seed", range(int(2 * EFFORT)))
def test_random_vessels(mesher, seed):
    """From 2 to 20 of them."""
    rng = np.random.default_rng(seed)
    vessels = [
        Shape(
            "vessel",
            {
                "center": rng.uniform((-9, -9, 1), (9, 9, 9)).round(3),
                "direction": rng.normal(0, (1, 1, 0.2)).round(3),
                "radius": round(rng.uniform(0.1, 0.4), 2),
            },
            {"label": 2},
        )
        for _ in range(2 + 3 * seed % 19)
    ]
    mesher(mesher.write("vessels.ini", shapes_file([BODY, *vessels])))
    assert_vessels_hold_their_volume(mesher, vessels)
