"""Intervals for a mean, or anything that behaves like one."""

import math

from evalsure.stats.intervals.jackknife import Spread, t_critical
from evalsure.stats.results import Caveat, Caveats


def skew_corrected_reach(spread: Spread, tail: float) -> tuple[float, float]:
    """How far the interval reaches below and above the value.

    With skewed rows the standard error grows with the mean, so Student's interval falls short on the long
    side. That side is stretched as if the error grew in proportion; the other is left as it is.
    """
    t = t_critical(spread.cautious_df, tail)
    skewness = abs(spread.skewness)
    stretched = math.expm1(min(t * skewness, 3.0)) / skewness if skewness > 1e-9 else t
    short, long = t * spread.standard_error, max(t, stretched) * spread.standard_error
    return (short, long) if spread.skewness > 0 else (long, short)


def skew_caveats(spread: Spread) -> Caveats:
    """Cochran's rule, that a mean needs more rows the more skewed they are: n > 30 + 20 · skewness²."""
    units = spread.df + 1
    if units > 30 + 20 * units * spread.skewness**2:
        return ()
    message = (
        "there are too few independent rows for values this skewed, so a rare large value may be missing "
        "and the interval may be too narrow. Collect more, or cap the loss and use bounds/mean."
    )
    return (Caveat("small_sample", message),)
