"""The error of a difference of two medians, which the jackknife alone understates."""

import math

from scipy import special

from evalsure.stats.paired.entrant import Entrant


def median_difference_error(linearised: float, a: Entrant, b: Entrant) -> float:
    """Each median's error from its order statistics, combined by their correlation (Zou and Donner, 2008).

    That holds for values with coarse steps too, where a median jumps and has no derivative.
    """
    own_a, own_b, correlation = a.spread.standard_error, b.spread.standard_error, 0.0
    if own_a and own_b:
        correlation = (own_a / own_b + own_b / own_a - (linearised / own_a) * (linearised / own_b)) / 2
    error_a, error_b = _implied_error(a), _implied_error(b)
    apart = math.sqrt(max(0.0, 2 - 2 * correlation) * error_a) * math.sqrt(error_b)
    # Even models that agree on which rows are above the median differ by about a gap between values.
    gap = 2 * max(error_a, error_b) / math.sqrt(a.data.sample.effective_units)
    return math.hypot(error_a - error_b, apart, gap)


def _implied_error(median: Entrant) -> float:
    """From the longer side of the exact interval, at 2 standard errors or, if that has no width, at 3."""
    value = median.value or 0.0
    for z in (2, 3):
        ends = median.statistic.default_interval(value, float(special.ndtr(-z)))
        if ends.lower is None or ends.upper is None:
            return max(value, 2 * median.spread.standard_error) if z == 2 else 0.0
        if reach := max(ends.upper - value, value - ends.lower):
            return reach / z
    return 0.0
