"""Meshes from STL, OFF, .poly and .smesh."""

import itertools
import re
import struct

import numpy as np
import pytest

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), dtype=float)
SQUARES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [triangle for a, b, c, d in SQUARES for triangle in ((a, b, c), (a, c, d))]


def words(row):
    return " ".join(map(str, row))


def off(corners, faces=SQUARES):
    rows = [*map(words, corners), *(words([len(face), *face]) for face in faces)]
    return "\n".join(["OFF", f"{len(corners)} {len(faces)} 0", *rows]) + "\n"


def text_stl(triangles):
    loops = ("".join(f"vertex {words(corner)}\n" for corner in triangle) for triangle in triangles)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid cube\n{facets}endsolid cube\n"


def binary_stl(triangles):
    """Its header begins as a text file does, as that of several CAD programs."""
    rows = (struct.pack("<12fH", 0, 0, 0, *triangle.ravel(), 0) for triangle in triangles)
    return b"solid cube".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(rows)


def cubes_file(kind, squares=SQUARES):
    """A cube of side 10 around one of side 4, as regions 7 and 3."""
    nodes = [words([i + 1, *node]) for i, node in enumerate([*5 * CORNERS, *2 * CORNERS])]
    lead = "1\n" if kind == "poly" else ""
    facets = [f"{lead}4 {words(np.add(face, first))}" for first in (1, 9) for face in squares]
    seeds = ["0", "2", "1 4 4 4 7 -1", "2 0 0 0 3 -1"]
    return "\n".join(["16 3 0 0", *nodes, f"{len(facets)} 0", *facets, *seeds]) + "\n"


def test_nested_surfaces_in_three_formats(mesher):
    (mesher.folder / "skull.stl").write_bytes(binary_stl(0.3 * CORNERS[TRIANGLES,]))
    mesher.write("brain.off", off(0.1 * CORNERS))
    mesher.write("scalp.stl", text_stl(0.5 * CORNERS[TRIANGLES,]))
    mesher("scalp.stl", "skull.stl", "brain.off", "--unit", "cm", "--size", 2)
    assert mesher.volumes == pytest.approx({1: 1000 - 216, 2: 216 - 8, 3: 8})
    assert "name = skull" in (mesher.folder / "made.ini").read_text()


def test_two_surfaces_in_one_file_facing_any_way(mesher):
    triangles = np.concatenate([2 * CORNERS[TRIANGLES,], 5 * CORNERS[TRIANGLES,]])
    triangles[::3] = triangles[::3, ::-1].copy()
    mesher(mesher.write("both.stl", text_stl(triangles)), "--size", 2)
    assert mesher.volumes == pytest.approx({1: 1000 - 64, 2: 64})


def test_a_surface_in_a_shapes_file(mesher):
    mesher.write("cube.off", off(5 * CORNERS))
    shapes = "[surface]\nfile = cube.off\nelement_size = 2\n[layer]\nthickness = 3\n"
    mesher(mesher.write("shapes.ini", shapes))
    assert mesher.volumes == pytest.approx({1: 700, 2: 300})


@pytest.mark.parametrize("kind", ["poly", "smesh"])
def test_tetgen_inputs_keep_their_labels(mesher, kind):
    mesher(mesher.write(f"cubes.{kind}", cubes_file(kind)), "--size", 2)
    assert mesher.volumes == pytest.approx({3: 64, 7: 1000 - 64})


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("open.off", off(CORNERS, SQUARES[1:]), "not closed"),
        ("index.off", off(CORNERS, [*SQUARES[1:], (0, 1, 3, 8)]), "index.off:16: "),
        ("short.stl", text_stl(CORNERS[TRIANGLES,])[:500], "short.stl"),
        ("short.poly", cubes_file("poly")[:300], "short.poly"),
        ("open.smesh", cubes_file("smesh", SQUARES[1:]), "closed"),
        ("model.xyz", "v 0 0 0\n", "does not tell what geometry"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_faults_are_named(mesher, name, text, pattern):
    assert re.search(pattern, mesher.refusal(mesher.write(name, text)))


def test_surfaces_that_cross_are_named(mesher):
    message = mesher.refusal(
        mesher.write("a.off", off(CORNERS)), mesher.write("b.off", off(CORNERS + (0.3, 0.5, 0.7)))
    )
    assert "crosses" in message and "a.off" in message and "b.off" in message


def test_surfaces_may_share_triangles(mesher):
    mesher(mesher.write("a.off", off(CORNERS)), mesher.write("b.off", off(CORNERS + (2, 0, 0))), "--size", 1)
    assert mesher.volumes == pytest.approx({1: 8, 2: 8}) and mesher.report["surface"][
        "area"
    ] == pytest.approx(40)
