"""Meshes from shapes files have the volumes, places and element sizes that were asked for."""

import os
import re
import shutil
from math import pi

import numpy as np
import pytest
from support import Result, assert_ledger_closes

SKIN = """\
[box]
size = 10 10
element_size = 1.5
[layer.top]
thickness = 1
[layer.deep]
thickness = 4
[sphere.tumour]
center = 2 0 3
radius = 1.2
[vessel.blood]
center = -2 0 2.5
direction = 0 1 0
radius = 0.5
"""
BLOCK = "[box]\nsize = 10 10 10\nelement_size = 2.5\n"


def test_layers_with_a_sphere_and_a_vessel_run_from_the_starter_config(mesher):
    mesh = mesher(mesher.write("skin.ini", SKIN))
    sphere, vessel = 4 / 3 * pi * 1.2**3, pi * 0.5**2 * 10
    assert mesher.volumes == pytest.approx({1: 100, 2: 400 - sphere - vessel, 3: sphere, 4: vessel}, rel=1e-3)
    ends = mesh.nodes[mesh.tets[mesh.regions == 4]][..., 1]
    assert (ends.min(), ends.max()) == (-5, 5)
    mesher.tetmc("made.ini", "-n", 1000, "--device", "cpu")
    result = Result(mesher.folder / "made.hdf")
    assert_ledger_closes(result)
    assert [each["name"] for each in result.summary["regions"].values()] == ["top", "deep", "tumour", "blood"]
    assert result.quantity("fractions.absorbed").value > 0


@pytest.mark.parametrize(
    ("shape", "volume", "centre"),
    [
        ("[ellipsoid]\ncenter = 1 0 5\nradii = 3 2 1", 8 * pi, (1, 0, 5)),
        ("[cylinder]\nstart = -2 -1 3\nend = 2 1 7\nradius = 1", 6 * pi, (0, 0, 5)),
        ("[box.inner]\nmin = 0 0 1\nmax = 1 2 4", 6, (0.5, 1, 2.5)),
        ("[vessel]\ncenter = 0 0 5\ndirection = 4 0 3\nradius = 500 um", 12.5 * pi / 4, (0, 0, 5)),
        ("[sphere]\ncenter = 0 0 0\nradius = 2\noutside = cut", 16 * pi / 3, (0, 0, 0.75)),
    ],
)
def test_a_shape_has_its_volume_and_place(mesher, shape, volume, centre):
    mesh = mesher(mesher.write("shapes.ini", BLOCK + shape))
    assert mesher.volumes == pytest.approx({1: 1000 - volume, 2: volume}, rel=2e-3)
    inner = mesh.regions == 2
    assert np.average(mesh.centres[inner], axis=0, weights=mesh.volumes[inner]) == pytest.approx(
        centre, abs=0.01
    )
    assert not mesher.warnings


def test_a_shape_that_sticks_out_is_cut_with_a_warning_or_kept(mesher):
    dome = BLOCK + "[sphere.dome]\ncenter = 0 0 0\nradius = 2\n"
    mesher(mesher.write("cut.ini", dome))
    assert "dome" in mesher.warnings and sum(mesher.volumes.values()) == pytest.approx(1000)
    mesher(mesher.write("kept.ini", dome + "outside = keep\n"))
    assert mesher.volumes[2] == pytest.approx(32 * pi / 3, rel=2e-3)


def test_label_0_is_a_hole(mesher):
    mesher(mesher.write("hole.ini", BLOCK + "[box.hole]\ncenter = 0 0 5\nsize = 2 2 2\nlabel = 0\n"))
    assert mesher.report["cavities"] == pytest.approx({"count": 1, "volume": 8})


def test_element_size_by_region(mesher):
    mesh = mesher(mesher.write("skin.ini", SKIN), "--size", "tumour=0.25", "--size", "top=0.6")
    edges = np.linalg.norm(mesh.nodes[mesh.tets[:, 0]] - mesh.nodes[mesh.tets[:, 1]], axis=1)
    assert [np.median(edges[mesh.regions == label]) for label in (1, 3)] == pytest.approx(
        [0.6, 0.25], rel=0.35
    )


def test_a_file_as_windows_saves_it_gives_the_same_mesh(mesher):
    clean = mesher(mesher.write("clean.ini", SKIN))
    (mesher.folder / "saved.ini").write_bytes(
        (
            "\ufeff" + SKIN.replace("radius", "  Radius").replace("= ", "=\u00a0").replace("\n", "\r\n")
        ).encode()
    )
    assert np.array_equal(mesher("saved.ini").nodes, clean.nodes)


def test_an_edited_config_is_kept(mesher):
    mesher(mesher.write("block.ini", BLOCK))
    config = mesher.folder / "made.ini"
    edited = config.read_text() + "[time]\ngates = 3\n"
    config.write_text(edited)
    mesher("block.ini")
    assert config.read_text() == edited


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BLOCK + "[spere]\n", "bad.ini:4: .*sphere"),
        (BLOCK + "[sphere]\ncenter = 0 0 5\n", "bad.ini:4: .*lacks `radius`"),
        (BLOCK + "[sphere]\ncenter = 0 0 5\nradius = -1\n", "bad.ini:6: `radius`"),
        (BLOCK + "[sphere.far]\ncenter = 0 0 50\nradius = 1\n", "bad.ini:4: .*far"),
        (BLOCK + "[layer]\nthickness = 11\n", "bad.ini:4: .*10 mm deep"),
        ("[box]\nsize = 10 10 10\nelement_size = 1 um\n", "larger elements"),
        ("", "no shapes"),
    ],
)
def test_faults_are_named(mesher, text, words):
    assert re.search(words, mesher.refusal(mesher.write("bad.ini", text)))


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [(None, 1, "apt install tetgen"), ("exit 0", 2, "no closed space"), ("kill -SEGV $$", 2, "crashed")],
)
def test_tetgen_is_not_trusted(mesher, script, status, words):
    assert words in mesher.refusal(
        mesher.write("block.ini", BLOCK), status=status, env=mesher.with_tetgen(script)
    )
    assert not list((mesher.folder / "scratch").iterdir())


def test_a_failure_of_tetgen_names_the_shapes_at_the_finest_detail(mesher):
    message = mesher.refusal(mesher.write("skin.ini", SKIN), env=mesher.with_tetgen("kill -ABRT $$"))
    assert re.search(
        r"skin.ini:\d+: TetGen crashed .* in region \d \(\w+\), .* on \[.+\] beside \[.+\]; ", message
    )


def test_a_tetgen_that_never_ends_is_stopped_and_run_again(mesher):
    ran = mesher.folder / "ran"
    script = f'[ -e {ran} ] && exec {shutil.which("tetgen")} "$@"\n: >{ran}\nwhile :; do :; done'
    mesher(mesher.write("block.ini", BLOCK), env=mesher.with_tetgen(script))
    assert ran.exists() and mesher.volumes == pytest.approx({1: 1000})


def test_time_is_in_proportion_to_the_layers(mesher):
    def cpu_seconds(count):
        text = "[box]\nsize = 10 10\nelement_size = 1.2\n" + f"[layer]\nthickness = {2 / count}\n" * count
        before = sum(os.times()[2:4])
        mesher.tetmc("mesh", mesher.write("layers.ini", text), "-o", "made")
        return sum(os.times()[2:4]) - before

    # Eight times the layers would take 64 times as long by the square.
    assert cpu_seconds(160) < 20 * cpu_seconds(20)


def test_the_kept_poly_holds_the_regions(mesher):
    mesher(mesher.write("ball.ini", BLOCK + "[sphere]\ncenter = 0 0 5\nradius = 2\n"), "--poly", "kept.poly")
    volumes = mesher.volumes
    mesher("kept.poly")
    assert mesher.volumes == pytest.approx(volumes, rel=1e-3) == mesher.asked
