"""Clopper–Pearson's idea for any statistic in [0, 1].

The exact binomial interval is a beta quantile taken after adding one more miss (for the lower end) or one
more hit (for the upper). Here the beta has the statistic's own mean and variance, and the added row is the
one that would move it most.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from evalsure.stats.arrays import Floats
from evalsure.stats.intervals.binomial import beta_quantile

# The worst case counts as much as this many observed events.
_WORST_CASE_EVENTS = 1.0
# Errors that add up to less than this part of one unit are not yet an event, however many they are.
_SMALLEST_EVENT = 0.1
# A variance below this is rounding, where the units really agree.
_ROUNDING_VARIANCE = 1e-28


def effective_trials(
    value: ArrayLike, variance: ArrayLike, *, at_least: ArrayLike, at_most: ArrayLike
) -> Floats:
    """How many independent 0/1 trials would vary as much as the statistic does.

    A variance that rests on a few events says little about how much they clump, so the answer then leans
    towards `at_least`, the number of trials if they clump as much as they can. It reaches that number as the
    errors shrink to nothing, so a slight error never buys the certainty that a flawless sample is denied.
    """
    value, variance = np.asarray(value, np.float64), np.asarray(variance, np.float64)
    varies = variance > _ROUNDING_VARIANCE
    with np.errstate(all="ignore"):
        seen = np.minimum(np.where(varies, value * (1 - value) / variance, np.inf), at_most)
        seen = np.where(np.isfinite(seen) & (value > 0) & (value < 1), seen, at_least)
        rarer = np.minimum(value, 1 - value)
        events = np.minimum(seen * rarer, (np.multiply(at_least, rarer) / _SMALLEST_EVENT) ** 2)
        lean = _WORST_CASE_EVENTS / (_WORST_CASE_EVENTS + events)
        return np.asarray(seen * np.minimum(at_least / seen, 1.0) ** lean, np.float64)


def small_sample_factor(df: ArrayLike, tail: float) -> Floats:
    """(z / t)²: Korn and Graubard's discount for a variance that was itself estimated."""
    tail = min(tail, 0.49)
    factor: Floats = (special.ndtri(tail) / special.stdtrit(np.maximum(df, 0.5), tail)) ** 2
    return factor


def beta_end(value: float, variance: float, step: float, tail: float, *, upper: bool) -> float:
    """One end of the interval, after a further row has moved the value by `step` towards it."""
    mean = value + step if upper else value - step
    spread = variance + step * step
    if not 0 < mean < 1 or spread == 0:
        return min(max(mean, 0.0), 1.0)
    size = mean * (1 - mean) / spread - 1
    if size <= 0.5:
        return float(upper)
    return float(beta_quantile(mean * size, (1 - mean) * size, tail, upper=upper))
