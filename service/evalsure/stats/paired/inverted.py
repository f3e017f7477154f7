"""The contrast of statistics that give their own interval for a difference. The test inverts it."""

import math

from scipy import special

from evalsure.stats.estimators.statistic import Ends
from evalsure.stats.intervals.ranks import LARGEST_Z
from evalsure.stats.paired.contrast import POWER, Contrast
from evalsure.stats.paired.pair import Pair
from evalsure.stats.results import Caveat
from evalsure.stats.significance.evidence import IDENTICAL

METHOD = "paired_order_statistics"
HALVINGS = 12
_UNBOUNDED = Caveat(
    "small_sample",
    "There are too few independent rows beyond the quantile to bound the difference. Collect more, compare a "
    "quantile nearer the median, or send low and high.",
)


def inverted_contrast(pair: Pair, ends: Ends, alpha: float) -> Contrast:
    value, n_rows = pair.value, pair.a.statistic.sample.n

    def limits(tail: float) -> tuple[float, float]:
        lower, upper = ends(tail)
        return max(min(lower, value), pair.limits[0]), min(max(upper, value), pair.limits[1])

    def is_finding(lower: float, upper: float) -> bool:
        return not lower <= 0 <= upper and math.isfinite(upper - lower)

    lower, upper = limits(alpha / 2)
    z, is_found = -float(special.ndtri(alpha / 2)), is_finding(lower, upper)
    # The search keeps to one side of alpha, so that the p-value and the interval always agree.
    shown, unshown = (z, max(z, LARGEST_Z)) if is_found else (0.0, z if value else 0.0)
    for _ in range(HALVINGS * (shown < unshown)):
        middle = math.sqrt(shown * unshown) or unshown / 2
        is_shown = is_finding(*limits(float(special.ndtr(-middle))))
        shown, unshown = (middle, unshown) if is_shown else (shown, middle)
    p_value = 2 * float(special.ndtr(-shown))

    def rows_needed(threshold: float) -> float | None:
        reach = upper - value if threshold > value else value - lower
        ratio = (1 + float(special.ndtri(POWER)) / z) * reach / abs(value - threshold)
        return n_rows * ratio * ratio if 1 < ratio < 1e100 else None

    is_bounded, spread = math.isfinite(upper - lower), pair.spread
    return Contrast(
        value=value,
        test=METHOD,
        p_value=min(p_value, alpha * (1 - 1e-12)) if is_found else p_value,
        limits=(lower, upper) if is_bounded else None,
        interval=METHOD if is_bounded else "undefined",
        standard_error=spread.standard_error if is_bounded else None,
        rows_needed=rows_needed,
        caveats=(*spread.caveats, *(_UNBOUNDED,) * (not is_bounded), *(IDENTICAL,) * (not pair.n_differing)),
    )
