"""Scattering angles: Henyey-Greenstein with one or two terms, and tables."""

import numpy as np
import pytest
from support import assert_agrees, assert_follows, block, mean_of, medium, merged, pencil, rectilinear

from .bodies import recorded, recorders, slab
from .cases import CASES, layers_of

TABLE = {"g": None, "phase_function": "phase.txt"}


def deflections(simulate, **phase):
    """Directions after one scatter: a beam runs down a needle so thin that scattered light leaves at once."""
    across = [-1, -1e-5, 2e-5, 1]
    mesh = rectilinear(across, across, [0, 1], lambda at: 1 + (np.abs(at[:, :2]).max(axis=1) < 0.1))
    config = {"region.1": medium(), "region.2": medium(0, 2, **phase), "source": pencil((0, 1e-5, 0))}
    result = simulate(mesh, merged(config, recorders(mesh)), "-n", simulate.photons(2e4, gpu_factor=10))
    photons = recorded(result)
    return photons["direction"][photons["scatters"].sum(axis=1) == 1]


def assert_deflects(directions, cdf):
    assert_follows(directions[:, 2], cdf)
    assert_follows(np.arctan2(directions[:, 1], directions[:, 0]) / (2 * np.pi) % 1)


def hg_density(g, cosine):
    return (1 - g**2) / 2 * (1 + g**2 - 2 * g * cosine) ** -1.5


def hg_cdf(g, cosine):
    distance = np.sqrt(1 + g**2 - 2 * g * cosine)
    return (1 - g) * (1 + cosine) / (distance * (1 + g + distance))


def write_table(simulate, degrees, intensity):
    np.savetxt(simulate.folder / "phase.txt", np.column_stack([degrees, intensity]))


@pytest.mark.parametrize("g", [-0.7, 0, 1e-6, 0.9, 0.99])
@pytest.mark.numeric
def test_henyey_greenstein(simulate, g):
    assert_deflects(deflections(simulate, g=g), lambda cosine: hg_cdf(g, cosine))


@pytest.mark.parametrize("g", [-1, 1])
def test_the_limits_of_anisotropy_keep_to_the_axis(simulate, g):
    assert np.abs(deflections(simulate, g=g) - (0, 0, g)).max() < 1e-6


def test_two_terms(simulate):
    directions = deflections(simulate, g=0.9, g2=-0.4, g2_share=0.2)
    assert_deflects(directions, lambda cosine: 0.8 * hg_cdf(0.9, cosine) + 0.2 * hg_cdf(-0.4, cosine))


def test_a_table_is_linear_in_the_cosine(simulate):
    degrees, intensity = np.array([0, 20, 70, 100, 130, 180]), np.array([900, 200, 0, 0, 50, 300])
    write_table(simulate, degrees, intensity)
    edges = np.linspace(-1, 1, 20_001)
    density = np.interp((edges[1:] + edges[:-1]) / 2, np.cos(np.radians(degrees[::-1])), intensity[::-1])
    cdf = np.append(0, density.cumsum()) / density.sum()
    assert_deflects(deflections(simulate, **TABLE), lambda cosine: np.interp(cosine, edges, cdf))


@pytest.mark.numeric
def test_a_long_table_keeps_its_faint_angles(simulate):
    """As a large sphere's does, it has a smooth peak and then ripples, most of which are very faint."""
    cosine = np.linspace(1, -1, 100_001)
    ripples = np.arange(len(cosine)) % 2 * 2
    density = np.select([cosine > 0.99, cosine > 0.98], [1, ripples], 4e-5 * ripples)
    write_table(simulate, np.degrees(np.arccos(cosine)), density)
    is_faint = deflections(simulate, **TABLE)[:, 2] < 0.97
    assert_agrees(mean_of(is_faint), density[cosine < 0.97].sum() / density.sum(), sees=0.7)


@pytest.mark.parametrize(
    "form",
    [
        TABLE,
        {**TABLE, "mus": None, "musp": 9 * 0.25},
        {"mus": None, "musp": 9 * 0.25},
        {"g": -0.2, "g2": 0.75, "g2_share": 1, "mus": None, "musp": 9 * 0.25},
    ],
    ids=["table", "table and musp", "musp", "second term and musp"],
)
@pytest.mark.numeric
def test_each_form_of_the_same_function_gives_the_same_slab(simulate, form):
    degrees = np.linspace(0, 180, 1801)
    write_table(simulate, degrees, 7 * hg_density(0.75, np.cos(np.radians(degrees))))
    mesh, config = slab(layers_of("slab_van_de_hulst"), 5)
    result = simulate(mesh, merged(config, {"region.1": form}), "-n", simulate.photons(2e5))
    expected = CASES["slab_van_de_hulst"]["expected"]
    assert_agrees(result.sides[4:], [expected[name]["value"] for name in ("r_total", "t_total")], slack=2e-5)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("0 1\n90 -1\n180 1\n", "phase.txt:2"),
        ("0 1\n90 nan\n180 1\n", "phase.txt:2"),
        ("0 1\n90\n180 1\n", "phase.txt:2"),
        ("0 1\n90 1\n60 1\n180 1\n", "phase.txt:3"),
        ("0 1\n1.57 1\n3.14 1\n", "phase.txt"),
        ("0 0\n180 0\n", "phase.txt"),
        ("", "phase.txt"),
    ],
    ids=["negative", "nan", "short row", "unordered", "radians", "dark", "empty"],
)
def test_a_faulty_table_is_refused(simulate_cpu, text, place):
    (simulate_cpu.folder / "phase.txt").write_text(text)
    mesh, config = block()
    assert place in simulate_cpu.refusal(mesh, merged(config, {"region.1": TABLE}))


@pytest.mark.parametrize(
    "text",
    [
        "0 2.5\r90 1\r180 0.5\r",
        "\ufeffMie, 2 µm\r\nangle;p\r\n(°);-\r\n0;2,5\r\n90;1\r\n180;0,5\r\n;\r\n",
        "2 µm spheres\n0,0\t2,5\n90\t1,000\n180\t0,5\n",
        "0;5,000\n90;2,000\n180;1,000\n",
        '#angle p\n  0, 2.5 # forward; bright\n"90" "1"\n\t180;0.5',
    ],
)
def test_a_table_as_spreadsheets_save_it(simulate_cpu, text):
    mesh, config = block()
    results = []
    for each in ("0,2.5\n90,1\n180,0.5\n", text):
        (simulate_cpu.folder / "phase.txt").write_bytes(each.encode())
        results.append(simulate_cpu(mesh, merged(config, {"region.1": TABLE}), "-n", 500))
    assert results[0].summary["fractions"] == results[1].summary["fractions"]
