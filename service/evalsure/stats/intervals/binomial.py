"""Intervals for a proportion. Successes and trials may be arrays, and need not be whole."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from evalsure.stats.arrays import Floats


def beta_quantile(a: ArrayLike, b: ArrayLike, tail: float | Floats, *, upper: bool) -> Floats:
    """The point with probability `tail` above it (`upper`) or below it."""
    invert = special.betainccinv if upper else special.betaincinv
    if isinstance(a, float) and isinstance(b, float) and max(a, b) < 1e7:
        # Neither fault below can occur, and their checks would take ten times as long as the inversion.
        return np.asarray(invert(a, b, tail), np.float64)
    a, b = np.broadcast_arrays(np.asarray(a, np.float64), np.asarray(b, np.float64))
    # SciPy's inversion is wrong where one shape is exactly 1000 and the other is past ten million.
    a, b = (np.where(shape == 1000, np.nextafter(1000.0, 2000.0), shape) for shape in (a, b))
    # It also slows down and drifts on huge shapes, where two Cornish-Fisher terms are exact.
    huge = np.minimum(a, b) > 1e9
    if not huge.any():
        exact: Floats = invert(a, b, tail)
        return exact
    z, n = special.ndtri(tail) * (-1 if upper else 1), a + b
    expansion = a / n + z * np.sqrt(a / n * b / n / (n + 1)) + (z * z - 1) * (b - a) / n / (3 * n)
    return np.asarray(np.where(huge, expansion, invert(np.where(huge, 1.0, a), b, tail)), np.float64)


def clopper_pearson(successes: ArrayLike, trials: ArrayLike, tail: float | Floats) -> tuple[Floats, Floats]:
    """The exact interval for independent trials (Clopper and Pearson, 1934): the proportions that a binomial
    test doesn't reject. It misses with probability at most `tail` on each side.
    """
    hits = np.add(successes, 0.0)
    misses = np.subtract(trials, hits)
    lower = beta_quantile(hits + (hits <= 0), misses + 1, tail, upper=False)
    upper = beta_quantile(hits + 1, misses + (misses <= 0), tail, upper=True)
    return np.where(hits > 0, lower, 0.0), np.where(misses > 0, upper, 1.0)


def wilson(successes: ArrayLike, trials: ArrayLike, tail: float) -> tuple[Floats, Floats]:
    """The score interval for independent trials (Wilson, 1927), without continuity correction.

    Its coverage is right on average, and dips below its level near 0 and 1.
    """
    hits, n = np.asarray(successes, np.float64), np.asarray(trials, np.float64)
    z = -special.ndtri(tail)
    centre = hits + z * z / 2
    reach = z * np.sqrt(hits * (n - hits) / n + z * z / 4)
    lower, upper = (centre - reach) / (n + z * z), (centre + reach) / (n + z * z)
    return np.where(hits > 0, lower, 0.0), np.where(hits < n, upper, 1.0)
