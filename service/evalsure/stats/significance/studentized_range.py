"""The range of k standard normal values: the studentized range on infinite degrees of freedom."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats

# The integrand is smooth and dies out on both sides, so the trapezoid rule is good to about 1e-12.
_STEP = 0.1
_NODES = _STEP * np.arange(-80, 91)


def range_tail(ranges: Floats, k: int) -> Floats:
    """P(range > each of `ranges`), computed directly."""
    distinct, inverse = np.unique(ranges, return_inverse=True)
    tails = np.concatenate([_tail(part, k) for part in np.array_split(distinct, len(distinct) // 512 + 1)])
    return np.where(ranges > 0, np.minimum(tails[inverse], 1.0), 1.0)


@lru_cache(maxsize=256)
def range_critical(k: int, alpha: float) -> float:
    """The range that is exceeded with probability `alpha`."""
    from scipy.optimize import brentq

    def excess(width: float) -> float:
        return float(range_tail(np.array([width]), k)[0]) - alpha

    return float(brentq(excess, 0.0, 60.0, xtol=1e-13, maxiter=500))


def _tail(ranges: Floats, k: int) -> Floats:
    """The largest value's density, times the chance that another lies more than the range below it."""
    half = ranges[:, None] / 2
    largest = _NODES + half
    below = special.ndtr(largest)
    density = k * np.exp(-largest * largest / 2) / math.sqrt(2 * math.pi) * below ** (k - 1)
    one_is_far = np.minimum(special.ndtr(_NODES - half) / below, 1.0)
    return np.asarray(-_STEP * (density * np.expm1(special.xlog1py(k - 1, -one_is_far))).sum(axis=1))
