"""The contrast of statistics that a side column sharpens, as a judge's scores do a mean of human labels."""

from dataclasses import replace

from evalsure.stats import guards
from evalsure.stats.estimators.statistic import Statistic
from evalsure.stats.paired.contrast import Contrast
from evalsure.stats.paired.inverted import inverted_contrast
from evalsure.stats.paired.pair import Arm, Pair
from evalsure.stats.paired.testing import contrast


def assisted_contrast(a: Arm, b: Arm, alpha: float, factor: float = 1.0) -> Contrast:
    """The difference as a statistic of its own; or the plain contrast, where the side column doesn't help.

    The choice is made at one level, so that a verdict never gets easier as `alpha` falls.
    """
    first, second = a.statistic.unassisted, b.statistic.unassisted
    if first is None or second is None:
        return contrast(a, b, alpha, factor)
    arms, usual = (Arm(first), Arm(second)), 2 * guards.USUAL_TAIL
    plain = contrast(*arms, usual, factor)
    difference = a.statistic.difference_from(b.statistic, factor, Pair(*arms, factor).limits)
    if difference is not None and plain.limits is not None:
        lower, upper = _ends(difference, guards.USUAL_TAIL)
        if not guards.is_much_wider(upper - lower, plain.limits[1] - plain.limits[0]):
            return _of_difference(difference, alpha, plain)
    plain = plain if alpha == usual else contrast(*arms, alpha, factor)
    growth = a.statistic.sample.n / first.sample.n
    return replace(
        plain, rows_needed=lambda threshold: (rows := plain.rows_needed(threshold)) and rows * growth
    )


def _ends(difference: Statistic, tail: float) -> tuple[float, float]:
    interval = difference.default_interval(difference.value or 0.0, tail)
    return interval.lower or 0.0, interval.upper or 0.0


def _of_difference(difference: Statistic, alpha: float, plain: Contrast) -> Contrast:
    less_nothing = Pair(Arm(difference), Arm(difference), 0.0)
    found = inverted_contrast(less_nothing, lambda tail: _ends(difference, tail), alpha)
    own = difference.default_interval(less_nothing.value, alpha / 2)
    heavy_tails = (caveat for caveat in plain.caveats if caveat.code == "heavy_tails")
    caveats = (*difference.spread.caveats, *own.caveats, *heavy_tails)
    return replace(found, test=own.method, interval=own.method, caveats=caveats)
