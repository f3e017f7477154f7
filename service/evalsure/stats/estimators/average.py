"""Metrics that are the mean of a per-row loss or score."""

import math
from dataclasses import replace
from functools import cached_property

from evalsure.stats.arrays import Floats, unit_scale
from evalsure.stats.checks.tails import heavy_tail_caveats
from evalsure.stats.estimators.bounded import BoundedStatistic
from evalsure.stats.estimators.statistic import RowValues, Statistic
from evalsure.stats.guards import are_squares_of_normal
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.gaffke import within_range
from evalsure.stats.intervals.interval import NO_INTERVAL, Interval, IntervalName
from evalsure.stats.intervals.jackknife import mean_influence
from evalsure.stats.intervals.skewed import skew_corrected_t, student_t
from evalsure.stats.results import Caveats
from evalsure.stats.samples import Sample


class Average(Statistic):
    """The weighted mean of `values`, which nothing is known to bound. Its interval is Student's (1908).

    It assumes a finite variance. `subject` names the values in the warning that checks this; None leaves the
    check out.
    """

    bias = 0.0

    def __init__(
        self, values: Floats, sample: Sample, *, subject: str | None = "values", caveats: Caveats = ()
    ) -> None:
        self.values, self.sample, self._subject, self._caveats = values, sample, subject, caveats

    @cached_property
    def value(self) -> float | None:
        return self.sample.mean(self.values) if self.sample.total_mass > 0 else None

    @property
    def influence(self) -> Floats:
        return mean_influence(self.values, self.value or 0.0, self.sample)

    @property
    def outcomes(self) -> Floats:
        return self.values

    @cached_property
    def row_values(self) -> RowValues:
        return RowValues.among(self.values, self.sample, self.sample.has_mass)

    @cached_property
    def caveats(self) -> Caveats:
        if self._subject is None or math.isfinite(self.limits[1] - self.limits[0]):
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
        if self.sample.shows_shape:
            return skew_corrected_t(value, self.spread, tail)
        return student_t(value, self.spread, tail, self.sample.t_test) or NO_INTERVAL

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        return student_t(value, self.spread, tail) if name == "t" else None


class MeanSquare(Average):
    """The mean of squared errors, which are skewed by nature. It warns only of more skew than that.

    It assumes that the errors have a fourth moment, and judges their shape by Geary's ratio (1935).
    """

    def __init__(self, errors: Floats, sample: Sample) -> None:
        super().__init__(errors**2, sample, subject="squared errors")

    def default_interval(self, value: float, tail: float) -> Interval:
        interval, spread = super().default_interval(value, tail), self.spread
        if interval.caveats and value and spread.are_equal:
            geary = self.sample.mean(self.values**0.5) / math.sqrt(value)
            if are_squares_of_normal(geary, spread.skewness, spread.units):
                return replace(interval, caveats=())
        return interval


class RangedAverage(Average):
    """The mean of `values` that may lie anywhere within `limits`, at least one of which is finite.

    At a finite limit it has Gaffke's end (Learned-Miller and Thomas, 2019), which assumes nothing of shape.
    """

    has_declared_range = True

    def __init__(self, values: Floats, sample: Sample, limits: tuple[float, float]) -> None:
        super().__init__(values, sample)
        self.limits = limits

    @property
    def steps(self) -> tuple[float, float]:
        """The further row is a whole unit, so that a group may fail outright."""
        fall, rise = (
            abs(limit - (self.value or 0.0)) / (self.sample.effective_units + 1) for limit in self.limits
        )
        return fall, rise

    def default_interval(self, value: float, tail: float) -> Interval:
        return within_range(
            super().default_interval(value, tail), value, self.spread, self.limits, self.steps, tail
        )


class BoundedAverage(BoundedStatistic, Average):
    """The mean of a loss that lies within `limits` by definition, so the worst unseen row is known.

    Like Clopper and Pearson's (1934), its interval adds that row, and assumes nothing of the loss's shape.
    """

    def __init__(
        self,
        values: Floats,
        sample: Sample,
        limits: tuple[float, float],
        reach: tuple[float, float] | None = None,
    ) -> None:
        """A loss of probabilities gives its `reach`: what the predictions seen would score under any truth.

        Without one, it is a loss of labels.
        """
        Average.__init__(self, values, sample)
        self.limits, self._reach = limits, reach or limits
        self.measurement = "interval" if reach else "nominal"

    def _one_more_at(self, low: float, high: float) -> tuple[float, float]:
        share, mean = self.sample.share_of_one_more(self.sample.total_mass), self.value or 0.0
        return max(mean - low, 0.0) * share, max(high - mean, 0.0) * share

    @property
    def sensitivity(self) -> tuple[float, float]:
        return self._one_more_at(*self.limits)

    @property
    def steps(self) -> tuple[float, float]:
        return self._one_more_at(*self._reach)
