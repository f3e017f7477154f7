"""The part of a sample that people labelled, which is taken to be a random one within each task."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.errors import quote
from evalsure.stats.samples.rows import Sample


@dataclass(frozen=True, eq=False)
class Labelled:
    whole: Sample
    rows: Ints

    @classmethod
    def of(cls, human: Floats, whole: Sample) -> "Labelled":
        return cls(whole, np.flatnonzero(~np.isnan(human) & whole.has_mass))

    @cached_property
    def sample(self) -> Sample:
        return self.whole.take(self.rows)

    @cached_property
    def lacking(self) -> str:
        """Why the labels can't stand for the whole, if they can't."""
        if not len(self.rows):
            return "no row has a human label. Label a random part of the rows."
        if tasks := self.whole.tasks:
            has_none = np.bincount(tasks.labels.codes[self.rows], minlength=len(tasks.weights)) == 0
            for code in np.flatnonzero(has_none & (tasks.weights > 0)):
                name = quote(tasks.labels.names[code])
                return (
                    f"the task {name} has no human label. Label some of its rows, or give it a weight of 0."
                )
        return "" if tasks is None or tasks.parts else "no task here has any weight."

    @cached_property
    def unlabelled_share(self) -> float:
        rest = self.whole.mass.copy()
        rest[self.rows] = 0.0
        return float(rest.sum()) / self.whole.total_mass

    def in_whole(self, changes: Floats) -> Floats:
        """From a statistic's changes for the labelled units to those for all units."""
        units = np.empty(len(changes), np.int64)
        units[self.sample.unit_of] = self.whole.unit_of[self.rows]
        return np.bincount(units, changes, len(self.whole.unit_mass)).astype(np.float64, copy=False)
