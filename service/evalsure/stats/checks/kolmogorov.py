"""The two-sample Kolmogorov–Smirnov test."""

import math

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats

MOST_ROWS_EXACT = 10_000


def ks_statistic(first: Floats, second: Floats) -> float:
    """The largest gap between the distribution functions of two sorted samples."""
    many, few = (first, second) if len(first) >= len(second) else (second, first)
    # The gap peaks at a point of either one sample, or just before it. Integers keep it exact.
    below = np.arange(len(few)) * len(many)
    ahead = below + len(many) - np.searchsorted(many, few, side="right") * len(few)
    behind = np.searchsorted(many, few, side="left") * len(few) - below
    return int(max(ahead.max(), behind.max())) / (len(many) * len(few))


def ks_p_value(first: Floats, second: Floats, statistic: float) -> float:
    """Two-sided, for continuous data; ties make it conservative. Exact up to 10,000 rows a side."""
    from scipy import stats

    pairs = len(first) * len(second)
    effective = pairs / (len(first) + len(second))
    limit = float(special.kolmogorov(math.sqrt(effective) * statistic + 1 / (6 * math.sqrt(effective))))
    # The exact sum takes longest where its answer matters least, and the limit errs upward there.
    if effective > MOST_ROWS_EXACT or (limit < 1e-30 and pairs > 1_000_000):
        return limit
    if max(len(first), len(second)) > MOST_ROWS_EXACT:
        return float(stats.kstwo.sf(statistic, round(effective)))
    # Here SciPy's exact sum can round to just above 1, which it takes for a failure.
    if limit > 1 - 1e-9 or round(statistic * pairs) <= min(len(first), len(second)):
        return 1.0
    return float(stats.ks_2samp(first, second, method="exact").pvalue)
