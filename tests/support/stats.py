"""Statistical assertions. Each rejects a right answer about once in 16,000 seeds: four standard errors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .meshes import Array

SIGMAS = 4.0
FALSE_ALARM = float(2 * special.ndtr(-SIGMAS))

# Photons are traced in single precision, so a result without noise is still off by some ten roundings.
ROUNDING = 2e-6


@dataclass(frozen=True)
class Estimate:
    """A number or an array, with its standard error."""

    value: Any
    error: Any

    def __getitem__(self, index: Any) -> Estimate:
        return Estimate(self.value[index], self.error[index])

    def __add__(self, other: Estimate) -> Estimate:
        """The sum of independent estimates."""
        return Estimate(self.value + other.value, np.hypot(self.error, other.error))

    def __sub__(self, other: Estimate) -> Estimate:
        return self + other * -1

    def __mul__(self, factor: Any) -> Estimate:
        return Estimate(self.value * factor, self.error * np.abs(factor))

    def __truediv__(self, divisor: Any) -> Estimate:
        return self * (1 / divisor)


def mean_of(samples: ArrayLike) -> Estimate:
    """The mean along the first axis of independent samples."""
    rows = np.asarray(samples, dtype=float)
    return Estimate(rows.mean(axis=0), rows.std(axis=0, ddof=1) / np.sqrt(len(rows)))


def assert_agrees(
    measured: Estimate, expected: Estimate | ArrayLike, slack: ArrayLike = 0.0, sees: float | None = None
) -> None:
    """Within four standard errors, plus rounding and `slack`, the absolute uncertainty of `expected`.

    An `expected` estimate must be independent of `measured`. The elements of an array share the one chance
    of a false alarm, which puts the limit at 4.5 standard errors for 10 of them and 5.4 for 1,000.
    With `sees`, that limit must itself be within this share of the expected value.
    """
    other = expected if isinstance(expected, Estimate) else Estimate(np.asarray(expected, dtype=float), 0.0)
    value, target, error, margin = map(
        np.ravel,
        np.broadcast_arrays(measured.value, other.value, np.hypot(measured.error, other.error), slack),
    )
    assert value.size > 0
    sigmas = -special.ndtri(FALSE_ALARM / 2 / value.size)
    limit = sigmas * error + ROUNDING * np.abs(target) + margin
    if sees is not None:
        assert np.all(limit <= sees * np.abs(target)), f"too noisy: it accepts {limit / np.abs(target)}"
    excess = np.abs(value - target) - limit
    worst = int(np.argmax(excess))  # A NaN counts as the largest.
    assert excess[worst] <= 0, (
        f"{np.sum(~(excess <= 0))} of {value.size} disagree; "
        f"at {worst}: {value[worst]:.9g} ± {error[worst]:.3g}, expected {target[worst]:.9g}"
    )


def assert_follows(samples: Array, cdf: Callable[[Array], Array] = np.asarray) -> None:
    """Kolmogorov-Smirnov test against a distribution; by default the uniform one on [0, 1]."""
    ranks = np.sort(cdf(np.asarray(samples, dtype=float)))
    count = len(ranks)
    assert count >= 100
    distance = np.abs(ranks - (np.arange(count) + 0.5) / count).max() + 0.5 / count
    limit = special.kolmogi(FALSE_ALARM) / np.sqrt(count)
    assert distance <= limit, f"the distributions are {distance:.3g} apart; chance allows {limit:.3g}"


def assert_standard_normal(scores: Array) -> None:
    """Independent scores have mean 0 and variance 1."""
    assert_agrees(Estimate(scores.mean(), 1 / np.sqrt(scores.size)), 0)
    low, high = special.chdtri(scores.size, [1 - FALSE_ALARM / 2, FALSE_ALARM / 2]) / scores.size
    variance = np.mean(scores**2)
    assert low <= variance <= high, f"variance {variance:.3f} is outside {low:.3f} to {high:.3f}"
