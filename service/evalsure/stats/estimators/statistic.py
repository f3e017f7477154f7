"""A metric on one sample: its value, and all that an interval or a comparison needs to know of it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evalsure.stats.arrays import Flags, Floats, blocks
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.results import Caveats
from evalsure.stats.samples import Sample, Spread

UNBOUNDED = (-math.inf, math.inf)
Ends = Callable[[float], tuple[float, float]]
"""From the chance of a miss on each side to an interval's ends, which are infinite where nothing is known."""


class RowValues(NamedTuple):
    """The values whose mean a statistic is, on just the rows that count."""

    values: Floats
    sample: Sample

    @classmethod
    def among(cls, values: Floats, sample: Sample, counted: Flags) -> "RowValues":
        rows = np.flatnonzero(counted) if not counted.all() else None
        return cls(values, sample) if rows is None else cls(values[rows], sample.take(rows))


class Statistic(ABC):
    """A subclass gives the five abstract members. Every other default is safe, and only costs power.

    Its caveats' messages continue the metric's name, which `explained` puts before them.
    """

    sample: Sample
    undefined_because = "no row has any weight."
    limits = UNBOUNDED
    """What the value can be, where that is known before seeing the rows."""
    has_declared_range = False
    """Whether the caller vouches that any row can lie anywhere within `limits`."""
    has_jackknife = True
    """False where `influence` is only a large-sample approximation, as for a median."""
    unassisted: "Statistic | None" = None
    """Where a side column sharpens it: the same quantity, estimated without that."""
    measurement: Literal["nominal", "ordinal", "interval"] = "interval"
    """What it reads from a row: one of a few outcomes, a place in an order, or a number."""

    @property
    @abstractmethod
    def value(self) -> float | None:
        """None where the metric is undefined; nothing else may then be asked."""

    @property
    @abstractmethod
    def influence(self) -> Floats:
        """How far the value falls when one occurrence of each of the sample's units is left out."""

    @property
    @abstractmethod
    def outcomes(self) -> NDArray[Any]:
        """All that it reads of the model, with rows on the last axis. Models disagree where these differ."""

    @abstractmethod
    def resampled(self, resamples: Resamples) -> Floats:
        """The value on each resample; NaN where it is undefined."""

    @abstractmethod
    def default_interval(self, value: float, tail: float) -> Interval:
        """Meant to miss the truth with probability at most `tail` on each side."""

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        """The named interval, or None where it doesn't fit this statistic."""
        return None

    def for_resampling(self) -> "Statistic":
        """The same statistic on fewer rows, where that leaves its own bootstrap unchanged. Not for pairs."""
        return self

    @property
    def caveats(self) -> Caveats:
        """What to know about the value, whatever the interval."""
        return ()

    @cached_property
    def spread(self) -> Spread:
        return self.sample.spread_of(self.influence)

    @property
    def bias(self) -> float:
        """The jackknife's estimate (Quenouille, 1956) of how far the value tends to lie above the truth."""
        sample = self.sample
        return -sum(
            float((counts * (1 - mass / sample.total_mass)) @ influence)
            for counts, mass, influence in blocks(sample.unit_counts, sample.unit_mass, self.influence)
        )

    @property
    def deciding_rows(self) -> float:
        """Where `bias` misses what a small sample does to it: how many rows keep that in check."""
        return math.inf

    @property
    def sensitivity(self) -> tuple[float, float]:
        """How far one more row could lower and raise the value; 0 where nothing bounds a row."""
        return 0.0, 0.0

    @property
    def steps(self) -> tuple[float, float]:
        """How far the one more row that its interval allows for would move the value, down and up."""
        return self.sensitivity

    @property
    def fewest_trials(self) -> float | None:
        """How many 0/1 trials the sample is worth at worst; None where `steps` cover the worst case."""
        return None if self.sample.has_independent_rows else self.sample.effective_units

    # The rest is asked only in comparisons.

    @property
    def row_values(self) -> RowValues | None:
        """Where it is the mean of one value for each of a set of rows that no model chooses."""
        return None

    @property
    def placements(self) -> tuple[Floats, Flags] | None:
        """Where it is a two-sample U-statistic: each row's mean kernel, and which are the first sample."""
        return None

    @property
    def parts(self) -> Sequence[tuple[float, "Statistic"]]:
        """Where it is a weighted sum of statistics on disjoint rows: those, with their weights."""
        return ()

    @property
    def informative_units(self) -> float:
        """How many units it really rests on."""
        return self.sample.effective_units

    @property
    def denominator_error(self) -> float:
        """The relative standard error of a denominator that all models share."""
        return 0.0

    @property
    def unmeasured_error(self) -> float:
        """What the jackknife can't see, and doesn't cancel between models. It adds to theirs in squares."""
        return 0.0

    def ends_of_difference(self, other: Self, factor: float) -> Ends | None:
        """Its own interval for this less `factor` times the other, where the influences wouldn't do."""
        return None

    def difference_from(self, other: Self, factor: float, limits: tuple[float, float]) -> "Statistic | None":
        """This less `factor` times the other, within `limits`, where the side column sharpens that too."""
        return None


class Undefined(Statistic):
    """A metric that these rows don't define."""

    value = None

    def __init__(self, sample: Sample, because: str = Statistic.undefined_because) -> None:
        self.sample, self.undefined_because = sample, because

    @property
    def influence(self) -> Floats:
        return np.zeros(len(self.sample.unit_mass))

    @property
    def outcomes(self) -> Floats:
        return np.zeros(self.sample.n_rows)

    def resampled(self, resamples: Resamples) -> Floats:
        return np.full(len(resamples.masses), np.nan)

    def default_interval(self, value: float, tail: float) -> Interval:
        return Interval(None, None, None, "undefined")
