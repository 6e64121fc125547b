"""`tetmc import` of TIM-OS's mesh, optics and sources."""

import math
import os

import numpy as np
import pytest
from support import assert_agrees, box, mean_of

# The two halves of a 10 mm block, in cells of 5 mm.
BLOCK = box(0, 10, 2, lambda centres: np.where(centres[:, 2] < 5, 1, 2))
OPTICS = "1\n2\n0.05 0 0 1.5  # upper\n0.15 0 0 1.5\n"
IN_AIR, MATCHED = OPTICS + "1\n1.0\n", OPTICS + "2\n"
PENCIL = "1\n11 1 4 3 0 0 0 1 2000\n"
ONE_PASS, REFLECTED = math.exp(-1), 0.04
FROM_AIR = (1 - REFLECTED) * (1 - ONE_PASS) / (1 - REFLECTED * ONE_PASS)


@pytest.fixture
def timos(importer):
    def imported(optics, sources, *arguments, status=0):
        rows = [*BLOCK.nodes, *np.column_stack([BLOCK.tets + 1, BLOCK.regions])]
        lines = [len(BLOCK.nodes), len(BLOCK.tets), *(" ".join(map(str, row)) for row in rows)]
        for name, text in (
            ("block.mesh", "\n".join(map(str, lines))),
            ("job.opt", optics),
            ("block.source", sources),
        ):
            (importer.folder / name).write_text(text)
        return importer.tetmc("import", "block.mesh", "job.opt", *arguments, status=status).stderr

    return imported


def nodes_at(*points):
    return " ".join(str(1 + np.flatnonzero((point == BLOCK.nodes).all(axis=1))[0]) for point in points)


@pytest.mark.parametrize(("optics", "absorbed"), [(IN_AIR, FROM_AIR), (MATCHED, 1 - ONE_PASS)])
def test_a_pencil_enters_as_the_surface_says(importer, timos, optics, absorbed):
    assert timos(optics, PENCIL, "--unit", "cm") == ""
    result = importer.run()
    assert result.summary["photons"] == 2000 and result.mesh.nodes.max() == 100
    assert_agrees(result.quantity("fractions.absorbed"), absorbed, slack=1e-5)


def test_an_oblique_pencil_is_weakened_but_not_refracted(importer, timos):
    assert "starts unrefracted" in timos(IN_AIR, "1\n11 1 1 3 0 0.6 0 0.8 2000\n")
    result = importer.run("--set", "ambient.boundary=absorbing")
    assert float(importer.config()["source"]["power"]) == pytest.approx(1 - REFLECTED)
    assert_agrees(result.quantity("escaped_by_side.zmax"), math.exp(-1.25), slack=1e-5)


def test_optics_by_element(importer, timos):
    mua = np.where(BLOCK.centres[:, 0] < 5, 0.2, 0.3)
    timos(f"2\n{len(mua)}\n" + "".join(f"{value} 0 0 1.5\n" for value in mua) + "2\n", PENCIL)
    result = importer.run()
    assert result["/VTKHDF/CellData/mua"] == pytest.approx(mua)
    assert_agrees(result.quantity("fractions.absorbed"), 1 - math.exp(-2), slack=1e-5)


def test_glass_absorbs_nothing(importer, timos):
    assert "g = 1 get mua = 0" in timos(MATCHED.replace("0.15 0 0", "0.15 1 1"), PENCIL)
    assert_agrees(importer.run().quantity("fractions.absorbed"), 1 - math.exp(-0.25), slack=1e-5)


def test_elements_and_points_shine_by_their_photons(importer, timos):
    """So strong an absorber keeps the light in the tet where it starts."""
    point = " ".join(map(str, BLOCK.centres[30]))
    timos("1\n2\n1e5 0 0 1\n1e5 0 0 1\n2\n", f"4\n2 3 500\n2 40 1000\n2 3 500\n1 {point} 2000\n")
    scale = 1e5 * BLOCK.volumes[0]
    assert_agrees(
        importer.run().cells()[[2, 39, 30]], np.array([0.25, 0.25, 0.5]) / scale, slack=1e-3 / scale
    )


def test_triangles_shine_along_their_normals(importer, timos):
    def lit(axis, photons):
        faces = [np.delete(tet, k) for tet in BLOCK.tets for k in range(4)]
        face = next(face for face in faces if (BLOCK.nodes[face, axis] == 0).all())
        return f"12 {' '.join(map(str, face + 1))} {photons}\n", BLOCK.nodes[face]

    (first, corners), (second, _) = lit(2, 3000), lit(0, 1000)
    assert "a picture of 1024 x 1024 pixels" in timos(MATCHED, "2\n" + first + second)
    detector = ("position=5 5 10", "radius=8", "save_photons=true")
    result = importer.run(*(part for key in detector for part in ("--set", f"detector.d.{key}")))
    assert_agrees(result.quantity("escaped_by_side.zmax"), 0.75 * ONE_PASS)
    exits = result.photons("d")["position"][:, :2]
    shares = np.linalg.solve(
        np.vstack([corners[:, :2].T, np.ones(3)]), np.vstack([exits.T, np.ones(len(exits))])
    )
    assert shares.min() > -2e-3
    assert_agrees(mean_of(shares.T), np.full(3, 1 / 3))


@pytest.mark.parametrize(
    ("optics", "sources", "message"),
    [
        (OPTICS + "1\n", PENCIL, "the n outside"),
        (IN_AIR.replace("0.15", "0,15"), PENCIL, "job.opt:4:"),
        ("1\n1\n0.1 1 0 1\n2\n", PENCIL, "label 2 has no medium"),
        ("2" + IN_AIR[1:], PENCIL, "2 media by element, but the mesh has 48"),
        (IN_AIR, "1\n3 1 1\n", "block.source:2: there is no source of type 3"),
        (IN_AIR, "1\n2 49 1\n", "block.source:2:"),
        (IN_AIR, "1\n1 4 3 -1 5\n", "block.source:2: the source is outside the mesh"),
        (
            IN_AIR,
            f"1\n12 {nodes_at([5, 5, 5], [0, 0, 0], [5, 0, 0])} 5\n",
            "no triangle of the outer surface",
        ),
        (IN_AIR, PENCIL + "2 1 1\n", "more than its 1 sources"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(importer, timos, optics, sources, message):
    assert message in timos(optics, sources, status=2)
    assert len(os.listdir(importer.folder)) == 3


def test_a_missing_file_is_asked_for(tetmc):
    assert "no .mesh of this name" in tetmc("import", "skin.opt", status=2).stderr
