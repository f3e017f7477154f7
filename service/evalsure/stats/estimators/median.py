"""A median, with the distribution-free interval between two order statistics."""

import math
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats, by_blocks
from evalsure.stats.estimators.statistic import Statistic
from evalsure.stats.guards import small_sample_factor
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.intervals.jackknife import mean_influence
from evalsure.stats.results import Caveat
from evalsure.stats.samples import Sample


def _rows_outside(n: int, tail: float) -> int:
    """The largest k for which the k-th smallest of n values exceeds the median with probability ≤ `tail`."""
    k = max(0, min(n // 2, int(n / 2 + special.ndtri(tail) * math.sqrt(n) / 2) + 2))
    if n > 1e9:
        return k - 3  # The normal quantile is right to within a row, and the exact tail is no longer.
    while k > 0 and special.betainc(n - k + 1, k, 0.5) > tail:
        k -= 1
    return k


class Median(Statistic):
    """Of non-negative values. Where exactly half of the mass lies on each side, the two middle ones' mean."""

    has_jackknife = False

    def __init__(self, values: Floats, sample: Sample) -> None:
        self._values, self.sample = values, sample

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self._values)

    @cached_property
    def _sorted(self) -> tuple[Floats, Floats]:
        """The values in order, and the mass up to each."""
        if self.sample.counts is None and self.sample.weights is None:
            return np.sort(self._values), np.cumsum(self.sample.mass)
        return self._values[self._order], np.cumsum(self.sample.mass[self._order])

    def _middle(self, reached: Floats) -> Floats:
        half = reached[..., -1:] / 2
        slack = 0.0 if self.sample.weights is None else 1e-13 * half
        first, last = (reached < half - slack).sum(axis=-1), (reached <= half + slack).sum(axis=-1)
        ordered = self._sorted[0]
        return np.asarray(ordered[first] / 2 + ordered[np.minimum(last, len(ordered) - 1)] / 2, np.float64)

    def _quantile(self, share: float) -> float:
        ordered, reached = self._sorted
        return float(ordered[min(int(np.searchsorted(reached, share * reached[-1])), len(ordered) - 1)])

    @cached_property
    def value(self) -> float:
        return float(self._middle(self._sorted[1]))

    @cached_property
    def _side_influence(self) -> Floats:
        """Each unit's influence on the share of rows above the median."""
        sides = by_blocks(lambda part: np.sign(part - self.value) / 2, self._values)
        return mean_influence(sides, self.sample.mean(sides), self.sample)

    def _trials(self, tail: float) -> int:
        """Woodruff: the share of rows below the median varies like this many independent rows."""
        sample = self.sample
        if sample.is_simple:
            return sample.n
        rows, spread = sample.effective_rows, sample.spread_of(self._side_influence)
        variance = spread.standard_error**2
        trials = min(rows, 0.25 / variance) if variance else sample.effective_units
        return int(trials * small_sample_factor(spread.df, tail) / small_sample_factor(rows - 1, tail) + 1e-9)

    @property
    def influence(self) -> Floats:
        """Bahadur's linearisation, with the density read from the quantiles around the median."""
        reach = min(0.45, self.sample.effective_units ** (-1 / 3))
        return (
            self._side_influence / (2 * reach) * (self._quantile(0.5 + reach) - self._quantile(0.5 - reach))
        )

    def resampled(self, resamples: Resamples) -> Floats:
        return self._middle(np.cumsum(resamples.masses[:, self._order], axis=1))

    def default_interval(self, value: float, tail: float) -> Interval:
        trials = self._trials(tail)
        if (outside := _rows_outside(trials, tail)) == 0:
            message = "there are too few independent rows for an upper end or a standard error. Collect more."
            return Interval(0.0, None, None, "order_statistics", (Caveat("small_sample", message),))
        share = (outside - 0.5) / trials
        return Interval(
            self._quantile(share), self._quantile(1 - share), self.spread.standard_error, "order_statistics"
        )

    @property
    def outcomes(self) -> Floats:
        return self._values

    def error_of_difference(self, other: Self, factor: float, jackknife: float) -> float:
        """Each one's error from its order statistics, combined by their correlation (Zou and Donner, 2008).

        That holds for values with coarse steps too, where a median jumps and has no derivative.
        """
        own_a, own_b, correlation = self.spread.standard_error, abs(factor) * other.spread.standard_error, 0.0
        if own_a and own_b:
            correlation = (own_a / own_b + own_b / own_a - (jackknife / own_a) * (jackknife / own_b)) / 2
        error_a, error_b = self._implied_error, abs(factor) * other._implied_error
        apart = math.sqrt(max(0.0, 2 - 2 * correlation) * error_a) * math.sqrt(error_b)
        # Even models that agree on which rows are above the median differ by about a gap between values.
        gap = 2 * max(error_a, error_b) / math.sqrt(self.sample.effective_units)
        return math.hypot(error_a - error_b, apart, gap)

    @cached_property
    def _implied_error(self) -> float:
        """From the longer side of the exact interval, at 2 standard errors or, if that has no width, at 3."""
        for z in (2, 3):
            ends = self.default_interval(self.value, float(special.ndtr(-z)))
            if ends.lower is None or ends.upper is None:
                return max(self.value, 2 * self.spread.standard_error) if z == 2 else 0.0
            if reach := max(ends.upper - self.value, self.value - ends.lower):
                return reach / z
        return 0.0
