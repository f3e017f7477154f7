"""Metrics that are the mean of a per-row loss or score."""

from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, unit_scale
from evalsure.stats.checks.tails import heavy_tail_caveats
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.intervals.jackknife import mean_influence, t_critical
from evalsure.stats.intervals.skewed import skew_caveats, skew_corrected_reach
from evalsure.stats.metrics.statistic import ONE_UNIT, BoundedStatistic, Statistic
from evalsure.stats.results import Caveats
from evalsure.stats.sample import Sample

NO_INTERVAL = Interval(None, None, None, "undefined", (ONE_UNIT,))


class Average(Statistic):
    """The mean of `values`, which nothing is known to bound."""

    def __init__(
        self, values: Floats, sample: Sample, *, subject: str = "values", caveats: Caveats = ()
    ) -> None:
        self.values, self.sample, self._subject, self._caveats = values, sample, subject, caveats

    @cached_property
    def value(self) -> float | None:
        return self.sample.mean(self.values) if self.sample.total_mass > 0 else None

    @property
    def influence(self) -> Floats:
        return mean_influence(self.values, self.value or 0.0, self.sample)

    @cached_property
    def caveats(self) -> Caveats:
        if np.isfinite(self.limits[1]):
            return self._caveats
        sample = self.sample
        values = sample.with_mass(self.values)
        counts = None if sample.counts is None else sample.with_mass(sample.counts)
        return (*self._caveats, *heavy_tail_caveats(values, counts=counts, subject=self._subject))

    @cached_property
    def _centred(self) -> tuple[Floats, float]:
        scale = unit_scale(self.values)
        return self.values / scale - (self.value or 0.0) / scale, scale

    def resampled(self, resamples: Resamples) -> Floats:
        deviations, scale = self._centred
        return (self.value or 0.0) + (resamples.masses @ deviations) / resamples.totals * scale

    def default_interval(self, value: float, tail: float) -> Interval:
        if self.sample.n_units < 2:
            return NO_INTERVAL
        below, above = skew_corrected_reach(self.spread, tail)
        error = self.spread.standard_error
        return Interval(value - below, value + above, error, "skew_corrected_t", skew_caveats(self.spread))

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        if name != "t" or self.sample.n_units < 2:
            return None
        reach = t_critical(max(self.spread.df, 0.5), tail) * self.spread.standard_error
        return Interval(value - reach, value + reach, self.spread.standard_error, "t")


class BoundedAverage(BoundedStatistic, Average):
    """The mean of `values` that lie within known `limits`, so the worst unseen row is known too."""

    def __init__(
        self,
        values: Floats,
        sample: Sample,
        limits: tuple[float, float],
        reach: tuple[float, float] | None = None,
    ) -> None:
        """`reach` narrows the limits to what the predictions seen would have scored under any truth."""
        Average.__init__(self, values, sample)
        self.limits, self._reach = limits, reach or limits

    @property
    def leverage(self) -> tuple[float, float]:
        step = self.sample.share_of_one_more(self.sample.total_mass)
        mean = self.value or 0.0
        return max(mean - self._reach[0], 0.0) * step, max(self._reach[1] - mean, 0.0) * step


class Undefined(Statistic):
    """A metric that these rows don't define."""

    def __init__(self, sample: Sample, because: str) -> None:
        self.sample, self.undefined_because = sample, because

    @property
    def value(self) -> None:
        return None

    @property
    def influence(self) -> Floats:
        return np.zeros(len(self.sample.unit_mass))

    def resampled(self, resamples: Resamples) -> Floats:
        return np.full(len(resamples.masses), np.nan)

    def default_interval(self, value: float, tail: float) -> Interval:
        return Interval(None, None, None, "undefined")
