"""A confusion matrix as tallies by class, for the whole sample and for each of its units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evalsure.stats.arrays import Flags, Floats, Ints, quotient, sums_by
from evalsure.stats.labels import encode_integers
from evalsure.stats.samples import Sample

_FEW_CLASSES = 10


class Tallies(NamedTuple):
    """Masses of true positives, false negatives and false positives, with classes on the last axis."""

    tp: Floats
    fn: Floats
    fp: Floats

    def true(self) -> Floats:
        return self.tp + self.fn

    def predicted(self) -> Floats:
        return self.tp + self.fp

    def involved(self) -> Floats:
        """True or predicted: the denominator of the Jaccard index."""
        return self.tp + self.fn + self.fp

    def take(self, classes: Ints) -> "Tallies":
        return Tallies(*(tally[classes] for tally in self))


@dataclass(frozen=True, eq=False)
class UnitTallies:
    """What each unit adds to each class that it touches: a sparse table, in the order of the units."""

    units: Ints
    classes: Ints
    added: Tallies

    def between(self, first: int, stop: int) -> "UnitTallies":
        """The entries of these units, which are numbered anew from 0."""
        entries = slice(*np.searchsorted(self.units, [first, stop]))
        added = Tallies(*(tally[entries] for tally in self.added))
        return UnitTallies(self.units[entries] - first, self.classes[entries], added)


@dataclass(frozen=True, eq=False)
class Confusion:
    truth: Ints
    predicted: Ints
    n_classes: int
    sample: Sample
    n_idle_classes: int = 0
    """Classes whose only rows had no weight and were left out."""

    @property
    def n_occurring(self) -> int:
        return int(np.count_nonzero(self.row_tallies.involved())) + self.n_idle_classes

    @cached_property
    def narrowed(self) -> "Confusion":
        """With only the classes in these rows, so that a small slice doesn't pay for all. At least two."""
        if 2 <= self.n_classes <= _FEW_CLASSES:
            return self
        codes, occurring = encode_integers(np.concatenate([self.truth, self.predicted]))
        truth, predicted = np.split(codes, 2)
        return Confusion(truth, predicted, max(2, len(occurring)), self.sample, self.n_idle_classes)

    @cached_property
    def correct(self) -> Flags:
        return np.asarray(self.truth == self.predicted, bool)

    def tally(self, masses: Floats) -> Tallies:
        """For one mass per row, or a matrix of them with one resample in each row."""
        wrong = masses * ~self.correct
        size = self.n_classes
        return Tallies(
            sums_by(self.truth, masses * self.correct, size),
            sums_by(self.truth, wrong, size),
            sums_by(self.predicted, wrong, size),
        )

    @cached_property
    def tallies(self) -> Tallies:
        return self.tally(self.sample.mass)

    @cached_property
    def row_tallies(self) -> Tallies:
        """Numbers of rows, whatever their weights."""
        counts = self.sample.counts
        return self.tally(np.ones(self.sample.n_rows) if counts is None else counts)

    @cached_property
    def squared_tallies(self) -> Tallies:
        """Sums of squared weights."""
        return (
            self.tallies
            if self.sample.weights is None
            else self.tally(self.sample.mass * self.sample.weights)
        )

    @cached_property
    def class_weights(self) -> Floats:
        """The typical weight of each class's true rows; of all rows for a class that has none."""
        typical = quotient(self.squared_tallies.true(), self.tallies.true())
        return np.where(typical > 0, typical, self.sample.typical_weight)

    @cached_property
    def unit_tallies(self) -> UnitTallies:
        """A row has an entry for its true class, and next, if it is wrong, one for the predicted class."""
        sample = self.sample
        rows = np.repeat(np.arange(sample.n_rows), 2 - self.correct)
        is_second = np.concatenate([[False], rows[1:] == rows[:-1]])
        classes = self.truth[rows]
        classes[is_second] = self.predicted[~self.correct]
        mass = sample.mass_in_unit[rows]
        is_right = self.correct[rows]
        added = Tallies(mass * is_right, mass * ~(is_right | is_second), mass * is_second)
        if sample.has_independent_rows:
            return UnitTallies(rows, classes, added)
        entries, keys = encode_integers(sample.unit_of[rows] * self.n_classes + classes)
        units, classes = np.divmod(keys, self.n_classes)
        return UnitTallies(units, classes, Tallies(*(sums_by(entries, tally, len(keys)) for tally in added)))
