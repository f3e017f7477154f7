"""Metrics that are a function of sums over classes: macro averages, MCC and kappa.

Leaving a unit out changes only the terms of the classes that it touches, so the exact jackknife takes time
in proportion to the rows, however many classes and groups there are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Flags, Floats, Ints, by_blocks, sums_by
from evalsure.stats.estimators.bounded import BoundedStatistic
from evalsure.stats.estimators.confusion import Confusion, Tallies, UnitTallies
from evalsure.stats.guards import FEW_OF_A_CLASS, LONE_CLASSES
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.results import Caveat, Caveats


@dataclass(frozen=True)
class ClassFormula:
    terms: Callable[[Tallies, Flags], Sequence[Floats]]
    """Each class's terms, from its tallies and whether it is the commonest class."""
    combine: Callable[..., Floats]
    """The metric, from each term's sum."""
    low: float = 0.0
    undefined_because: str = "no row has any weight."
    counts_as_zero: Callable[[Tallies], Floats] | None = None
    """For a macro average over all classes that occur: the denominator of a class's term."""
    is_mean_over_classes: bool = False
    """Whether a rare class counts as much as a common one."""


class ClassSums(BoundedStatistic):
    """A `ClassFormula` on one confusion matrix. It assumes that every class of the population occurs."""

    measurement = "nominal"

    def __init__(self, data: Confusion, formula: ClassFormula) -> None:
        self._predicted, data = data.predicted, data.narrowed
        self._data, self._formula = data, formula
        self.sample, self.limits = data.sample, (formula.low, 1.0)
        self.undefined_because = formula.undefined_because
        tallies = data.tallies
        self._is_commonest = np.arange(data.n_classes) == np.argmax(tallies.true())
        self._terms = formula.terms(tallies, self._is_commonest)
        # A class whose rows all weigh nothing still occurs, so a macro average still divides by it.
        self._weightless = 0
        if formula.counts_as_zero:
            self._weightless = data.n_occurring - int(np.count_nonzero(tallies.involved()))

    def _combine(self, sums: Sequence[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self._formula.combine(*sums[:-1], sums[-1] + self._weightless))

    @cached_property
    def value(self) -> float | None:
        value = float(self._combine([term.sum() for term in self._terms]))
        return value if np.isfinite(value) else None

    def _change(self, change: UnitTallies, size: int) -> Floats:
        """How far the value moves when each of `size` units has its tallies added."""
        before = self._data.tallies.take(change.classes)
        after = (old + added for old, added in zip(before, change.added, strict=True))
        # Taking out all of a weighted tally must leave exactly nothing.
        cleared = Tallies(*(new * (new > 1e-12 * old) for new, old in zip(after, before, strict=True)))
        new_terms = self._formula.terms(cleared, self._is_commonest[change.classes])
        sums = [
            old.sum() + sums_by(change.units, new - old[change.classes], size)
            for old, new in zip(self._terms, new_terms, strict=True)
        ]
        moved = np.nan_to_num(self._combine(sums), posinf=0.0, neginf=0.0)
        return np.clip(moved, *self.limits) - (self.value or 0.0)

    @cached_property
    def influence(self) -> Floats:
        return by_blocks(self._influence_of, np.arange(len(self.sample.unit_counts)), self.sample.unit_counts)

    def _influence_of(self, consecutive_units: Ints, counts: Floats) -> Floats:
        # One row of billions moves the value by less than its rounding, so take out a block and divide.
        block = np.maximum(1.0, counts * 1e-6)
        units = self._data.unit_tallies.between(consecutive_units[0], consecutive_units[-1] + 1)
        taken = Tallies(*(-tally * block[units.units] for tally in units.added))
        return -self._change(replace(units, added=taken), len(block)) / block

    @property
    def outcomes(self) -> Ints:
        return self._predicted

    @property
    def bias(self) -> float:
        # Past a hundred million rows the estimate is mostly rounding, and the bias itself is nil.
        return super().bias if self.sample.n_units < 1e8 else 0.0

    @cached_property
    def _fewest_true_rows(self) -> float:
        """Of any class that occurs; 0 where only one does."""
        rows = self._data.row_tallies
        support = rows.true()[rows.involved() > 0]
        return float(support.min()) if len(support) > 1 else 0.0

    @property
    def bias_doubt(self) -> float:
        """The estimate of the bias firms up as the classes fill."""
        return super().bias_doubt * FEW_OF_A_CLASS / max(self._fewest_true_rows, FEW_OF_A_CLASS)

    @cached_property
    def sensitivity(self) -> tuple[float, float]:
        """Tries a hit for each class, and each class's confusion with the commonest other, both ways."""
        tallies = self._data.tallies
        size = tallies.involved()
        # Classes of one size are ordered by their tallies, so that their names don't matter.
        own = np.lexsort((tallies.fn, tallies.tp, -size))[: max(2, np.count_nonzero(size))]
        other = np.where(own == own[0], own[1], own[0])
        trial = np.arange(len(own))
        of_own, of_other = self._data.class_weights[own], self._data.class_weights[other]
        none = np.zeros(len(own))
        change = UnitTallies(
            np.concatenate([trial, *(2 * [trial + len(own)]), *(2 * [trial + 2 * len(own)])]),
            np.concatenate([own, own, other, other, own]),
            Tallies(
                np.concatenate([of_own, none, none, none, none]),
                np.concatenate([none, of_own, none, of_other, none]),
                np.concatenate([none, none, of_own, none, of_other]),
            ),
        )
        moves = self._change(change, 3 * len(own))
        return max(0.0, -float(moves.min())), max(0.0, float(moves.max()))

    @property
    def caveats(self) -> Caveats:
        if self._formula.counts_as_zero is None:
            return ()
        tallies = self._data.tallies
        if not (self._weightless or (tallies.involved()[self._formula.counts_as_zero(tallies) == 0]).any()):
            return ()
        message = "a class's term is undefined (see per_class) and counts as 0. Collect rows of that class."
        return (Caveat("undefined", message),)

    def resampled(self, resamples: Resamples) -> Floats:
        terms = self._formula.terms(resamples.shared(self._data.tally), self._is_commonest)
        return self._combine([term.sum(axis=-1) for term in terms])

    def default_interval(self, value: float, tail: float) -> Interval:
        interval = super().default_interval(value, tail)
        rows = self._data.row_tallies
        # Classes that were seen once estimate those that weren't seen at all (Good, 1953).
        is_incomplete = (
            np.count_nonzero(rows.true() == 1) >= LONE_CLASSES and self._formula.is_mean_over_classes
        )
        if not is_incomplete and np.count_nonzero(rows.true()) > 1:
            return interval
        message = (
            "some classes have one true row, or none, so the value may be biased by more than the interval "
            "allows. Collect more rows of the rare classes."
        )
        return replace(interval, caveats=(*interval.caveats, Caveat("small_sample", message)))
