"""Curved shapes that are nested or nearly touch keep their volumes, and touch only what they truly touch."""

import re
from math import pi

import pytest
from support.program import EFFORT

from .conftest import INPUTS
from .contacts import contacts
from .random_shapes import Scene
from .true_shapes import shapes_file, true_volume

BLOCK = "[box]\nsize = 10 10 10\nelement_size = 2.5\n"


def ball(radius):
    return 4 / 3 * pi * radius**3


def sphere(centre, radius, more=""):
    return f"[sphere]\ncenter = {centre}\nradius = {radius}\nelement_size = 2.5\n{more}\n"


def vessel(centre, direction, radius):
    return f"[vessel]\ncenter = {centre}\ndirection = {direction}\nradius = {radius}\nelement_size = 2.5\n"


def test_a_thin_coat_covers_its_core(mesher):
    mesh = mesher(INPUTS / "thin_coat.ini")
    assert mesher.volumes[1] == pytest.approx(25.08, abs=0.005) == mesher.asked[1]
    assert contacts(mesh) == {(0, 1), (1, 2)} and not mesher.warnings


# The shapes, the volume of region 2, and the regions that touch, with 0 for the outside.
CASES = {
    "vessel wall": (
        BLOCK + vessel("0 0 5", "1 0 0", 1) + vessel("0 0.001 5", "-1 0 0", 0.998) + "segments = 12",
        10 * pi * (1 - 0.998**2),
        "01 02 03 12 23",
    ),
    "under a layer": (BLOCK + "[layer]\nthickness = 1\n" + sphere("0 0 4.001", 3), 100, "01 02 12 13"),
    "tangent to each face": (BLOCK + sphere("0 0 5", 5), ball(5), "01 12"),
    "tangent inside": (sphere("0 0 0", 10) + sphere("3 0 4", 5), ball(5), "01 12"),
    "tangent inside a coat": (sphere("0 0 0", 10) + sphere("0.1 0 0", 9.9), ball(9.9), "01 12"),
    "tangent vessels": (
        BLOCK + vessel("0 0 4", "1 0 0", 1) + vessel("0 0 6", "0 1 0", 1),
        10 * pi,
        "01 02 03 12 13",
    ),
    "corners inside a sphere": (
        sphere("0 0 0", 8.67) + "[box]\ncenter = 0 0 0\nsize = 10 10 10\nelement_size = 5",
        1000,
        "01 12",
    ),
    "coarse segments": (
        sphere("0 0 0", 10, "segments = 8") + sphere("6 0 0", 3.9, "segments = 8"),
        ball(3.9),
        "01 12",
    ),
    "shallow cap": (BLOCK + sphere("0 0 -1.999", 2, "outside = cut"), pi * 1e-6 * (2 - 1e-3 / 3), "01 02 12"),
    "crescent": (
        BLOCK + sphere("0 0 5", 2.5) + sphere("0 0 5.02", 2.5),
        pi * 0.02 * (2.5**2 - 0.02**2 / 12),
        "01 12 13 23",
    ),
    "coat of a far larger sphere": (
        BLOCK + sphere("0 0 1001", 1000, "outside = cut") + sphere("0 0 1001", 999.98, "outside = cut"),
        100 * 0.02,
        "01 02 03 12 23",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_close_shapes(mesher, case):
    text, volume, touching = CASES[case]
    mesh = mesher(mesher.write("close.ini", text))
    assert mesher.volumes[2] == pytest.approx(volume, rel=0.02)
    assert mesher.asked[2] == pytest.approx(volume, rel=0.01)
    assert contacts(mesh) == {(int(low), int(high)) for low, high in touching.split()}
    assert not mesher.warnings


def test_a_coat_too_thin_to_mesh_is_named_with_both_volumes(mesher):
    mesh = mesher(mesher.write("film.ini", sphere("0 0 0", 10) + sphere("0 0 0", 9.999999)))
    found = re.search(
        r"region 1 \(sphere\) has (\S+) mm³ .*% more than the (\S+) mm³ .*thicker", mesher.warnings
    )
    assert [*map(float, found.groups())] == pytest.approx(
        [mesher.volumes[1], ball(10) - ball(9.999999)], rel=0.01
    )
    assert contacts(mesh) == {(0, 1), (1, 2)}


@pytest.mark.parametrize("seed", range(int(6 * EFFORT)))
def test_random_shapes_keep_what_they_were_given(mesher, seed):
    scene = Scene(seed, features=1 + seed % 3)
    name = mesher.write("random.ini", shapes_file(scene.shapes))
    truths = [true_volume(scene.shapes, index) for index in range(len(scene.shapes))]
    if any(volume < 1e-9 for volume, _ in truths):
        assert re.search("nothing is left of|lies outside the body", mesher.refusal(name))
        return
    mesh = mesher(name)
    for label, (volume, error) in enumerate(truths, 1):
        assert abs(mesher.volumes[label] - volume) < 0.02 * volume + 4 * error
    assert not contacts(mesh) & {tuple(sorted(pair)) for pair in scene.apart}
    assert not mesher.warnings
