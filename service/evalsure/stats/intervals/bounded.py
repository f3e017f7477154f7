"""Clopper–Pearson's idea for any statistic in [0, 1].

The exact binomial interval is a beta quantile taken after adding one more miss (for the lower end) or one
more hit (for the upper). Here the beta has the statistic's own mean and variance, and the added row is the
one that would move it most.
"""

from evalsure.stats.intervals.binomial import beta_quantile


def beta_end(value: float, variance: float, step: float, tail: float, *, upper: bool) -> float:
    """One end of the interval, after a further row has moved the value by `step` towards it.

    It is a quantile of the beta distribution with that mean and the variance `variance` + `step`², which for
    a proportion is close to Clopper and Pearson's (1934).
    """
    mean = value + step if upper else value - step
    spread = variance + step * step
    if not 0 < mean < 1 or spread == 0:
        return min(max(mean, 0.0), 1.0)
    size = mean * (1 - mean) / spread - 1
    if size <= 0.5:
        return float(upper)
    return float(beta_quantile(mean * size, (1 - mean) * size, tail, upper=upper))
