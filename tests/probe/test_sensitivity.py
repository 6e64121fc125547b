"""A probe's readings and matrices against ordinary runs, measured paths and real perturbations.

Detectors are wide, so that few photons do. Reciprocity holds whatever their size.
"""

import numpy as np
import pytest
from support import Estimate, Result, assert_agrees, box, mean_of, medium, merged

from .probes import column, matrix, slab, small

pytestmark = pytest.mark.numeric

# What the product of fluence and flux may be off by, in a sum over diffuse light.
APPROXIMATION = 0.03

# Scalp, a clear layer, and a brain of another index.
HEAD = {
    "region.1": medium(0.02, 0.8, 0, 1.37),
    "region.2": medium(0.003, 0.03, 0, 1.33),
    "region.3": medium(0.03, 0.8, 0, 1.5),
    "source.S": {"position": (-6, 0, 0), "power": 0.25},
    "detector.D": {"position": (6, 0.7, 0)},
    "probe": {"radius": 5, "jacobian": "mua"},
}


def head():
    return box((-18, -14, 0), (18, 14, 12), (18, 14, 8), lambda at: 1 + (at[:, 2] > 3) + (at[:, 2] > 4.5))


def test_a_row_sums_to_the_partial_paths(simulate):
    result = simulate(head(), HEAD, "-n", simulate.photons(6e4))
    paths, implied = column(result, "mean_path"), column(result, "matrix_path")
    assert_agrees(implied[:, ::2], paths[:, ::2], APPROXIMATION * paths.value[:, ::2], sees=0.15)
    in_regions = result.mesh.regions[:, None] == [1, 2, 3]
    sums = -matrix(result).value @ in_regions / column(result, "power").value[:, None]
    assert np.all(sums < implied.value) and np.all(sums > 0.9989 * implied.value)  # By the cutoff of 0.1%.
    assert not result.warnings


@pytest.mark.parametrize("ambient", [{"n": 1.2}, {"boundary": "absorbing"}])
def test_a_ring_that_looks_aslant_through_an_aperture(simulate, ambient):
    ring = {"position": (0, 0, 0), "inner_radius": 1.5, "na": 0.9, "direction": (0.5, 0, 1)}
    changes = {"detector.D": ring, "source.S": {"position": (-10, 0, 0)}, "ambient": ambient}
    result = simulate(head(), merged(HEAD, changes), "-n", simulate.photons(3e4))
    paths = column(result, "mean_path")[0, 0]
    assert_agrees(column(result, "matrix_path")[0, 0], paths, APPROXIMATION * paths.value, sees=0.2)


def test_readings_are_those_of_an_ordinary_run(simulate):
    frequency = {"detector.*": {"frequencies": "300 MHz", "radius": 3}, "source.*": {"power": 2}}
    mesh, config = small(simulate, frequency, {"run": {"photons": simulate.photons(1e5)}})
    probe = simulate(mesh, config)
    optodes = {"source": {"position": (6, -4, 0), "snap": True}, "detector.D1": {"position": (0, 0, 0)}}
    ordinary = simulate(mesh, merged({name: config[name] for name in config if name != "probe"}, optodes))
    for name, own in (
        ("power", column(probe, "power")[2]),
        ("mean_time", column(probe, "mean_time")[2]),
        ("mean_path.2", column(probe, "mean_path")[2, 1]),
        ("frequencies.0.amplitude", column(probe, "amplitude")[2, 0]),
        ("frequencies.0.phase", column(probe, "phase")[2, 0]),
    ):
        assert_agrees(own, ordinary.quantity(f"detectors.D1.{name}"), sees=0.25)


def logarithm(reading):
    return Estimate(np.log(reading.value), reading.error / reading.value)


def test_the_matrices_predict_what_a_perturbation_does(simulate):
    """The change is between a block's higher and its lower value, which leaves no error of second order."""
    mesh = box((-14, -10, 0), (14, 10, 8), (14, 10, 4))
    inside = np.all(np.abs(mesh.centres - (-2, 0, 3)) < (4, 8, 3), axis=1)
    config = {
        "run": {"photons": simulate.photons(1e5)},
        "time": {"frequencies": "800 MHz"},
        "region.1": medium(0.03, 0.8, 0, 1.4),
        "source.S": {"position": (-8, 0, 0)},
        "detector.D": {"position": (6, 0, 0)},
        "probe": {"radius": 5},
    }
    base = simulate(mesh, merged(config, {"probe": {"jacobian": "mua musp", "normalised": True}}))

    def readings(key, middle, value, seed):
        np.savetxt(simulate.folder / "block.txt", np.where(inside, value, middle))
        result = simulate(mesh, merged(config, {"per_tet": {key: "block.txt"}}), "--seed", seed)
        return {
            "": logarithm(column(result, "power")[0]),
            "_amplitude": logarithm(column(result, "amplitude")[0, 0]),
            "_phase": column(result, "phase")[0, 0],
        }

    for key, middle, step in (("mua", 0.03, 0.015), ("musp", 0.8, 0.3)):
        high, low = readings(key, middle, middle + step, 2), readings(key, middle, middle - step, 3)
        for suffix in high:
            row = matrix(base, f"jacobian_{key}{suffix}")[0][inside] * (2 * step)
            # The entries' errors are related, so this is less than the error of their sum.
            predicted = Estimate(row.value.sum(), np.linalg.norm(row.error))
            # A tenth is for the third order, and for the approximation in the matrix of musp.
            assert_agrees(high[suffix] - low[suffix], predicted, 0.1 * abs(predicted.value), sees=0.7)


def test_nodes_and_voxels_hold_the_same_sensitivity_as_tets(simulate):
    """The grid does not fit the mesh's cells, and sticks out of it."""
    changes = {"probe": {"jacobian": "mua", "cutoff": 0, "max_separation": 6.5}}
    mesh, config = slab((15, 10, 6)), small(simulate, changes, {"run": {"photons": simulate.photons(5e4)}})[1]
    tets, nodes = simulate(mesh, config), simulate(mesh, config, "--set", "probe.basis=nodes")
    row = matrix(tets).value[0]
    expected = np.bincount(mesh.tets.ravel(), np.repeat(row / 4, 4))
    np.testing.assert_allclose(matrix(nodes).value[0], expected, 1e-5, 1e-7 * np.abs(expected).max())

    spacing, lower = np.array([1.7, 1.9, 2]), np.array([-16, -11, -1.5])
    grid = {"probe": {"basis": "grid"}, "grid": {"spacing": spacing, "min": lower, "max": (16, 11, 13)}}
    voxels = simulate(mesh, merged(config, grid), "--seed", 2)
    totals = [
        Estimate(**each.summary["channels"]["S1.D1"]["matrix_path"]["total"]) for each in (voxels, tets)
    ]
    assert_agrees(*totals, APPROXIMATION * totals[1].value, sees=0.2)
    centres = lower + spacing * (
        np.indices(voxels["/grid/PointData/region"].shape)[::-1].reshape(3, -1).T + 0.5
    )
    middle = np.average(centres, axis=0, weights=matrix(voxels).value[0])
    np.testing.assert_allclose(middle, np.average(mesh.centres, axis=0, weights=row), atol=spacing.min() / 8)


@pytest.mark.parametrize("keys", [{"basis": "nodes"}, {"normalised": True}])
@pytest.mark.study
def test_the_errors_are_the_spread_between_seeds(simulate, keys):
    """Each pair of seeds gives the squared differences of the largest entries, over their variances."""
    changes = {
        "probe": {"jacobian": "mua musp", "cutoff": 0, "max_separation": 6.5, **keys},
        "run": {"photons": 2000},
    }
    path = simulate.prepare(*small(simulate, changes, {"time": {"frequencies": "500 MHz"}}))
    simulate.run(
        path, "--device", simulate.device, "--threads", 1, "--sweep", "run.seed=1:64:64", "-o", "seed.hdf"
    )
    results = [Result(simulate.folder / f"seed.{number:02}.hdf") for number in range(1, 65)]
    largest = np.argsort(sum(matrix(result).value[0] for result in results[:8]))[:40]
    for name in ("mua", "musp_amplitude", "mua_phase"):
        rows = [matrix(result, f"jacobian_{name}")[0][largest] for result in results]
        variances = 2 * np.mean([row.error**2 for row in rows], axis=0)
        ratios = [np.mean((a - b).value ** 2 / variances) for a, b in zip(rows[::2], rows[1::2], strict=True)]
        assert_agrees(mean_of(ratios), 1, sees=0.7)  # Without one run's noise it would be about 2.


def test_a_matrix_that_misses_the_light_gets_a_warning(simulate_cpu):
    grid = {"probe": {"jacobian": "mua", "basis": "grid"}, "grid": {"spacing": 2, "min": (-15, -10, 4)}}
    result = simulate_cpu(*small(simulate_cpu, grid), "-n", 20000)
    assert "the matrix does not add up to the measured path" in result.warnings
