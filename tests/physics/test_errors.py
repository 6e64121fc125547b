"""The error bars are honest."""

import numpy as np
import pytest
from support import SIDES, Estimate, assert_agrees, assert_standard_normal, cube, medium, merged

from .bodies import camera, phantom

TALLIES = {
    "time": {"stop": 0.15, "gates": 3},
    "grid": {"spacing": 2.5},
    "detector.disk": {"position": (2, 0, 0), "radius": 3, "frequencies": "1 GHz", "jacobian": "mua mus"},
    "detector.rings": {
        "type": "rings",
        "position": (0, 0, 0),
        "radius": 5,
        "rings": 8,
        "time_stop": 0.15,
        "time_bins": 10,
    },
    **camera((0, 0, 11), (0, 0, -1), 10, 4),
}
SUMMARY = [
    *(f"fractions.{name}" for name in ("absorbed", "escaped", "timed_out")),
    *(f"escaped_by_side.{side}" for side in SIDES),
    *(f"regions.{label}.{name}" for label in (1, 2) for name in ("absorbed", "mean_fluence")),
    *(f"detectors.disk.{name}" for name in ("power", "mean_time", "mean_path.1", "mean_path.2")),
    *(f"detectors.disk.frequencies.0.{name}" for name in ("amplitude", "phase")),
]
MAPS = [
    *(
        f"/VTKHDF/CellData/{name}"
        for name in ("fluence", "fluence_gated", "jacobian_mua.disk", "jacobian_mus.disk")
    ),
    "/surface/CellData/exitance",
    "/grid/PointData/fluence",
    "/grid/fluence_gated",
    "/detectors/rings/reflectance",
    "/detectors/rings/time_of_flight",
    "/detectors/camera/image",
]


def variance_ratio(runs):
    """Variance between runs over the variance that they report, averaged over the well-lit cells.

    The cells of a run are correlated, so the ratio's own error comes from a jackknife over the runs.
    """
    values, errors = (np.array([np.ravel(getattr(run, part)) for run in runs]) for part in ("value", "error"))
    lit = (errors > 0).all(axis=0)
    assert lit.sum() >= 8
    values, variances = values[:, lit], errors[:, lit] ** 2

    def log_ratio(chosen):
        return np.log(np.mean(values[chosen].var(axis=0, ddof=1) / variances[chosen].mean(axis=0)))

    count = len(runs)
    without_one = [log_ratio(np.arange(count) != run) for run in range(count)]
    return Estimate(log_ratio(slice(None)), np.sqrt((count - 1) * np.var(without_one)))


@pytest.mark.numeric
def test_the_spread_over_seeds_matches_the_errors(simulate):
    mesh, config = phantom(2500)
    seeds = 24 if simulate.device == "cuda" else simulate.photons(50)  # Starting a GPU is slow.
    results = [simulate(mesh, merged(config, TALLIES), "--seed", seed) for seed in range(seeds)]
    summaries = [result.quantities("{}", SUMMARY) for result in results]
    values, errors = (
        np.array([each.value for each in summaries]),
        np.array([each.error for each in summaries]),
    )
    # Differences from the mean of the earlier runs are independent of one another (Helmert's contrasts).
    earlier = np.arange(1, seeds)[:, None]
    contrasts = (values[1:] - values.cumsum(axis=0)[:-1] / earlier) / np.sqrt(1 + 1 / earlier)
    for scores in (contrasts / np.sqrt(np.mean(errors**2, axis=0))).T:
        assert_standard_normal(scores)
    ratios = [
        variance_ratio(summaries),
        *(variance_ratio([each.map(path) for each in results]) for path in MAPS),
    ]
    assert_agrees(Estimate(*np.array([(ratio.value, ratio.error) for ratio in ratios]).T), 0)


def coin_toss(simulate, photons):
    """Each photon leaves a void by one side, with its whole weight."""
    config = {"region.1": medium(), "source": {"type": "isotropic", "position": (0.1, 0.2, 5)}}
    return simulate(cube(), config, "-n", photons)


@pytest.mark.parametrize("photons", [300, 1001, 100_003])
def test_the_error_of_a_count_is_binomial(simulate, photons):
    """Also where the photons do not divide evenly among the 256 batches."""
    sides = coin_toss(simulate, photons).sides
    assert photons * sides.value == pytest.approx(np.rint(photons * sides.value), abs=1e-3)
    binomial = np.sqrt(sides.value * (1 - sides.value) / photons)
    assert_agrees(Estimate(sides.error / binomial, 1 / np.sqrt(2 * 255)), 1)


def test_fewer_photons_than_batches_give_the_sample_error(simulate):
    sides = coin_toss(simulate, 50).sides
    assert sides.error == pytest.approx(np.sqrt(sides.value * (1 - sides.value) / 49), rel=1e-5)


def test_one_photon_gives_no_error_estimate(simulate):
    escaped = coin_toss(simulate, 1).quantity("fractions.escaped")
    assert (escaped.value, escaped.error) == (pytest.approx(1), None)
