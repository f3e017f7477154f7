"""The power of the paired t-test."""

import math
from functools import cache

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats
from evalsure.stats.bounds.search import smallest_whole
from evalsure.stats.intervals.jackknife import t_critical
from evalsure.stats.planning.hypothesis import Hypothesis
from evalsure.stats.significance.evidence import Alternative

# Past these SciPy's series is slow or fails, and simpler forms are as accurate.
_LARGE_DF = 1e7
_LARGE_NONCENTRALITY = 100.0


def paired_t_power(
    difference: float,
    std: float,
    n: int,
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
) -> float:
    """The chance that the test rejects, by the noncentral t (Owen, 1965), with both tails if two-sided.

    Assumes `n` ≥ 2 independent, roughly normal differences with mean `difference` and deviation `std` > 0.
    """
    null = Hypothesis(alpha, alternative, margin)
    noncentrality = null.distance(difference) / std * math.sqrt(n)
    critical = t_critical(n - 1, null.tail)
    if not critical > 0:
        # SciPy loses the sign, or gives NaN, where the quantile is too large for a double.
        return 0.0
    return min(1.0, sum(_exceeds(critical, n - 1, side * noncentrality) for side in null.sides))


def paired_t_rows(
    difference: float,
    std: float,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
) -> int | None:
    """The smallest n at which `paired_t_power` reaches `power`; None if no n up to 2⁵³ does."""
    null = Hypothesis(alpha, alternative, margin)
    if not null.is_false(difference) or std <= 0:
        return None
    root = (null.z + float(special.ndtri(power))) * (std / null.distance(difference))
    return smallest_whole(
        lambda n: (
            paired_t_power(difference, std, n, alpha=alpha, alternative=alternative, margin=margin) >= power
        ),
        near=root * root + null.z**2 / 2,
        at_least=2,
    )


def _exceeds(critical: float, df: int, noncentrality: float) -> float:
    """P((Z + noncentrality) / S > critical), where df · S² is chi-squared."""
    if abs(noncentrality) > _LARGE_NONCENTRALITY:
        if noncentrality < 0:
            return 0.0
        nodes, weights = _normal_quadrature()
        ratios = np.minimum((nodes + noncentrality) / critical, 1e100)
        return float((weights * special.chdtr(df, df * ratios**2)).sum() / weights.sum())
    if df <= _LARGE_DF:
        exact = float(special.nctdtr(df, -noncentrality, -critical))
        # NaN comes only from tails so far out that the normal form below rounds to the same.
        if not math.isnan(exact):
            return max(exact, 0.0)
    spread = math.hypot(1, critical / math.sqrt(2 * df))
    return float(special.ndtr((noncentrality - critical * (1 - 1 / (4 * df))) / spread))


@cache
def _normal_quadrature() -> tuple[Floats, Floats]:
    return np.polynomial.hermite_e.hermegauss(40)
