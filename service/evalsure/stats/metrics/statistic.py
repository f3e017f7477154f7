"""A metric on one sample: its value, and all that an interval or a comparison needs to know of it."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

from evalsure.stats.arrays import Floats, blocks
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.bounded import beta_end, effective_trials, small_sample_factor
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.intervals.jackknife import Spread, spread_of
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.sample import Sample

ONE_UNIT = Caveat(
    "undefined", "one row or group says nothing about spread, so there is no standard error. Send more."
)


class Statistic(ABC):
    """Its caveats' messages continue the metric's name, which `explained` puts before them."""

    sample: Sample
    undefined_because = "no row has any weight."
    is_smooth = True
    """False where `influence` is only a large-sample approximation, as for a median."""
    limits = (-math.inf, math.inf)
    """What the value can be, where that is known before seeing the rows."""

    @property
    @abstractmethod
    def value(self) -> float | None:
        """None where the metric is undefined; nothing else may then be asked."""

    @property
    @abstractmethod
    def influence(self) -> Floats:
        """How far the value falls when one occurrence of each of the sample's units is left out."""

    @property
    def leverage(self) -> tuple[float, float]:
        """How far one more row could lower and raise the value; 0 where nothing bounds a row."""
        return 0.0, 0.0

    @property
    def caveats(self) -> Caveats:
        """What to know about the value, whatever the interval."""
        return ()

    @abstractmethod
    def resampled(self, resamples: Resamples) -> Floats:
        """The value on each resample; NaN where it is undefined."""

    def for_resampling(self) -> "Statistic":
        """The same statistic on fewer rows, where that leaves its own bootstrap unchanged. Not for pairs."""
        return self

    @abstractmethod
    def default_interval(self, value: float, tail: float) -> Interval:
        """Meant to miss the truth with probability at most `tail` on each side."""

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        """The named interval, or None where it doesn't fit this statistic."""
        return None

    @cached_property
    def spread(self) -> Spread:
        return spread_of(self.influence, self.sample)


class BoundedStatistic(Statistic):
    """A statistic with known limits, whose interval is a pair of beta quantiles."""

    limits = (0.0, 1.0)

    @property
    def fewest_trials(self) -> float | None:
        """How many 0/1 trials the sample is worth at worst; None where `leverage` covers the worst case."""
        return None if self.sample.groups is None else self.sample.effective_units

    @property
    def bias(self) -> float:
        """The jackknife's estimate of how far the value lies above the truth on average."""
        sample = self.sample
        return -sum(
            float((counts * (1 - mass / sample.total_mass)) @ influence)
            for counts, mass, influence in blocks(sample.unit_counts, sample.unit_mass, self.influence)
        )

    @property
    def bias_doubt(self) -> float:
        """The share of the squared bias that counts as variance, because its estimate is rough."""
        return 0.5

    @property
    def steps(self) -> tuple[float, float]:
        """The further row's pull on each end of the interval."""
        return self.leverage

    def default_interval(self, value: float, tail: float) -> Interval:
        low, high = self.limits
        width, error = high - low, self.spread.standard_error
        if width == 0:
            return Interval(low, high, 0.0, "range")
        if self.sample.n_units < 2:
            return Interval(low, high, None, "range", (ONE_UNIT,))
        share, variance = (value - low) / width, (error / width) ** 2
        fall, rise = (step / width for step in self.steps)
        if (fewest := self.fewest_trials) is not None:
            # Skewness times the error is the pull of a typical unit in the long tail; allow for twice that.
            pull = 2 * self.spread.skewness * error / width
            trials = float(effective_trials(share, variance, at_least=fewest, at_most=math.inf))
            trials *= float(small_sample_factor(min(self.spread.df, fewest - 1), tail))
            variance = share * (1 - share) / (trials + 2)
            fall, rise = max(fall, -pull, share / (trials + 1)), max(rise, pull, (1 - share) / (trials + 1))
        elif not self.sample.is_simple:
            variance /= float(small_sample_factor(self.spread.df, tail))
        bias = self.bias / width
        centre = min(max(share - bias, share / 2), (1 + share) / 2)
        variance += self.bias_doubt * bias**2
        lower = beta_end(centre, variance, fall, tail, upper=False)
        upper = beta_end(centre, variance, rise, tail, upper=True)
        return Interval(low + width * lower, low + width * upper, error, "jackknife_beta")
