"""No reading depends on how a body is cut into tets, or jumps when a source moves by a rounding error."""

import json

import numpy as np
import pytest
from support import (
    Estimate,
    Mesh,
    assert_agrees,
    assert_ledger_closes,
    cube,
    medium,
    merged,
    pencil,
    rectilinear,
)

from .bodies import camera, unit

PLANES = np.array([0, 3, 6, 10.0])


def random_body(seed):
    """3 x 3 x 3 blocks of two tissues and of air, which leave steps, overhangs and tunnels."""
    random = np.random.default_rng(seed)
    labels = random.choice([0, 1, 2], (3, 3, 3), p=[0.3, 0.4, 0.3])
    labels[0, 0, 0], labels[1, 1, 0], labels[1, 1, 1], labels[2, 2, 2] = 1, 1, 2, 1

    def mesh(extra_planes):
        planes = [np.union1d(PLANES, random.uniform(0, 10, extra_planes)) for _ in range(3)]
        made = rectilinear(*planes, lambda at: labels[tuple(np.searchsorted(PLANES, at).T - 1)])
        order = random.permutation(len(made.tets))
        return Mesh(made.nodes, made.tets[order], made.regions[order])

    return mesh(0), mesh(4)


def instruments(seed, photons):
    random = np.random.default_rng(seed)
    view = unit(random.standard_normal(3))
    return {
        "run": {"photons": photons, "batches": 256},
        "ambient": {"reentry": bool(seed % 2)},
        "grid": {"spacing": 5},
        "region.1": medium(0.05, 0.6, 0.5, 1.3),
        "region.2": medium(0.1, 1, 0, 1.5),
        "source.lamp": {"type": "isotropic", "position": (0, 0, 0)},
        "source.beam": {"type": "disk", "position": (4, 5, -1), "radius": 2, "snap": True},
        "source.glow": {"type": "volume", "region": 2},
        "detector.corner": {"position": (11, 11, 11), "radius": 4, "snap": True},
        "detector.rings": {"type": "rings", "position": (4.5, 4.5, 0), "radius": 4, "rings": 2, "na": 0.9},
        **camera(5 - 20 * view, view, 9, 2),
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.numeric
def test_a_coarse_and_a_fine_mesh_read_the_same(simulate, seed):
    config = instruments(seed, simulate.photons(6e4))
    coarse, fine = (simulate(mesh, config, "--seed", i) for i, mesh in enumerate(random_body(seed)))
    assert_ledger_closes(fine)
    keys = ["fractions.specular", "fractions.missed", "detectors.corner.power", "detectors.camera.power"]
    assert_agrees(coarse.quantities("{}", keys), fine.quantities("{}", keys))
    assert_agrees(coarse.sides, fine.sides)
    assert_agrees(coarse.paths, fine.paths, sees=0.05)
    for path in "/detectors/camera/image", "/detectors/rings/reflectance", "/grid/PointData/fluence":
        assert_agrees(coarse.map(path), fine.map(path))
    assert np.array_equal(coarse["/grid/PointData/region"], fine["/grid/PointData/region"])
    assert coarse["/sources/direction"] == pytest.approx(fine["/sources/direction"])


@pytest.mark.parametrize("cells", [1, 6])
def test_a_camera_sees_only_what_is_not_hidden(simulate, cells):
    """A black plate hides 37% of a glowing one, and its edge cuts through the triangles behind it."""
    plate = rectilinear((0, 3.7), (0, 10), (-3, -2), lambda at: np.full(len(at), 2))
    glowing = rectilinear(np.linspace(0, 10, cells + 1), (0, 10), (0, 1))
    both = Mesh(
        np.vstack([glowing.nodes, plate.nodes]),
        np.vstack([glowing.tets, plate.tets + len(glowing.nodes)]),
        np.r_[glowing.regions, plate.regions],
    )
    config = {
        "ambient": {f"boundary_{side}": "mirror" for side in ("xmin", "xmax", "ymin", "ymax")},
        "region.1": medium(),
        "region.2": medium(100),
        "source": {"type": "volume", "region": 1},
        "time": {"stop": 10},
        **camera((5, 5, -5), (0, 0, 1), 10),
    }
    result = simulate(both, config, "-n", simulate.photons(3e4))
    assert_agrees(result.quantity("detectors.camera.power"), 0.5 * 0.63, slack=1e-4)


def test_a_camera_does_not_see_behind_itself(simulate):
    """Its plane cuts the lit face in half."""
    config = {"region.1": medium(), "source": {"type": "diffuse"}, **camera((0, 0, 0), (1, 0, 100), 8)}
    result = simulate(cube(1), merged(config, {"detector.camera": {"na": 0.5}}), "-n", simulate.photons(1e5))
    assert_agrees(result.quantity("detectors.camera.power"), 0.5 * 0.8**2 * 0.5**2 / 6, slack=1e-4)


PLACES = {
    "vertex in a face": ((0, 0, 0), (1, 1, 0)),
    "edge in a face": ((2, 2, 0), (1, 1, 0)),
    "vertex in an edge": ((5, 0, 0), (1, 1, 1)),
    "corner": ((5, 5, 0), (1, 1, 1)),
    "inner vertex": ((0, 0, 5), (1, 1, 1)),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", ["isotropic", "pencil"])
@pytest.mark.numeric
def test_nothing_jumps_when_a_source_moves_by_a_rounding_error(simulate, place, kind):
    position, axes = PLACES[place]
    moves = 3e-9 * np.random.default_rng(1).uniform(-1, 1, (5, 3)) * axes
    source = pencil(position, (-1, -0.5, 2)) if kind == "pencil" else {"type": kind, "position": position}
    path = simulate.prepare(cube(), {"region.1": medium(0.2, 0.3, 0, 1.4), "source": source})
    summaries = []
    for seed, move in enumerate([np.zeros(3), *moves]):
        moved = "source.position=" + " ".join(f"{x:.17g}" for x in position + move)
        options = ("--device", simulate.device, "-n", 10_000, "--no-output", "--json", "--seed", seed)
        summaries.append(json.loads(simulate.run(path, *options, "--set", moved).stdout))
    for key in "absorbed", "specular", "missed":
        first, *others = (Estimate(**summary["fractions"][key]) for summary in summaries)
        for other in others:
            assert_agrees(other, first)


LAYERED = cube((1, 1, 10), lambda at: 1 + (at[:, 2] > 1))


@pytest.mark.parametrize(
    ("mesh", "detector", "named"),
    [
        (LAYERED, {"position": (0, 0, 1), "radius": 4.5}, "placed inside the mesh"),
        (LAYERED, {"position": (0, 0, 1), "radius": 0.5, "snap": True}, "placed inside the mesh"),
        (
            cube((1, 1, 10), lambda at: at[:, 2] // 1 != 1),
            {"position": (0, 0, 2), "radius": 3},
            "second surface",
        ),
        (LAYERED, {"position": (0, 0, 0.01), "radius": 2}, None),
    ],
    ids=["under a clear layer", "snapped through it", "under a sheet", "just inside"],
)
def test_a_detector_that_reads_another_surface_is_named(simulate_cpu, mesh, detector, named):
    config = {
        "region.1": medium(n=1.3),
        "region.2": medium(0.1, 1),
        "source": pencil(),
        "detector.d": detector,
    }
    warnings = simulate_cpu.run("check", simulate_cpu.prepare(mesh, config)).stderr
    assert (named in warnings and "`d`" in warnings) if named else warnings == ""
