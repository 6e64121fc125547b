"""On random meshes of one body no photon is lost, the ledger closes, and the totals stay the same."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import Mesh, assert_agrees, assert_ledger_closes, box, medium, pencil, rectilinear

SIZE = np.array([1.0, 0.8, 0.6])
MESHES_PER_TEST = 5


def random_planes(random, length):
    """Up to six cells, of which some may be a million times thinner than the others."""
    count = random.integers(1, 7)
    widths = 10 ** np.where(random.random(count) < 0.3, random.uniform(-6, -1, count), random.random(count))
    return length * np.append(0, widths.cumsum() / widths.sum())


def jittered_box(random):
    """Each node moves along each axis by up to 15% of the thinner cell beside it, which turns no tet over."""
    planes = [random_planes(random, length) for length in SIZE]
    mesh = rectilinear(*planes)
    nodes = mesh.nodes.copy()
    for axis, positions in enumerate(planes):
        gaps = np.pad(np.diff(positions), 1)
        room = np.minimum(gaps[:-1], gaps[1:])[np.searchsorted(positions, nodes[:, axis])]
        nodes[:, axis] += room * random.uniform(-0.15, 0.15, len(nodes))
    return mesh.with_nodes(nodes)


def renumbered(random, mesh):
    """Nodes, tets and corners in a random order, and the tets dealt out among three regions."""
    order = random.permutation(len(mesh.nodes))
    tets = random.permuted(random.permutation(np.argsort(order)[mesh.tets]), axis=1)
    return Mesh(mesh.nodes[order], tets, 1 + np.arange(len(tets)) % 3)


def totals(simulate, mesh, kind, seed, scale=1.0, turn=(0, 0, 0), offset=0.0):
    """Runs the same problem, in units of `scale`, wherever the body is put."""
    rotation = Rotation.from_rotvec(turn)

    def place(points):
        return scale * (rotation.apply(points) + offset)

    source = {
        "pencil": pencil(place((0.2, 0.3, -0.5)), rotation.apply((0.4, 0.1, 1))),
        "isotropic": {"type": "isotropic", "position": place((0.3, 0.5, 0.2))},
        "diffuse": {"type": "diffuse"},
    }[kind]
    regions = {
        f"region.{label}": medium(0.5 / scale, 8 / scale, 0.6, 1.4) for label in np.unique(mesh.regions)
    }
    run = {"photons": simulate.photons(1e4, gpu_factor=300), "seed": seed}
    result = simulate(mesh.with_nodes(place(mesh.nodes)), {"run": run, "source": source, **regions})
    assert_ledger_closes(result)
    return result.quantities("fractions.{}", ("absorbed", "escaped", "specular", "missed", "timed_out"))


@pytest.mark.parametrize(("number", "kind"), list(enumerate(["pencil", "isotropic", "diffuse"])))
@pytest.mark.numeric
def test_totals_do_not_depend_on_the_mesh(simulate, number, kind):
    plain = totals(simulate, box(0, SIZE), kind, seed=0)
    random = np.random.default_rng(number)
    # The body measures from a micrometre to a metre, and lies up to 100,000 times its size from the origin.
    for seed, scale in enumerate(np.geomspace(1e-3, 1e3, round(MESHES_PER_TEST * simulate.effort)), 1):
        mesh = renumbered(random, jittered_box(random))
        turn = random.normal(size=3) * (random.random() < 0.7)
        offset = random.uniform(-1, 1, 3) * 10 ** random.uniform(0, 5)
        assert_agrees(totals(simulate, mesh, kind, seed, scale, turn, offset), plain)
