"""Groups as the things to be dealt out: their sizes, and the classes that each one holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Ints
from evalsure.stats.labels import encode_integers


@dataclass(frozen=True, eq=False)
class Mix:
    """The sparse table of rows by group and class: one entry for each pair that occurs, group by group."""

    group: Ints
    klass: Ints
    rows: Ints
    starts: Ints
    class_sizes: Ints

    def of_group(self, group: int) -> slice:
        return slice(self.starts[group], self.starts[group + 1])

    @cached_property
    def leading_class(self) -> Ints:
        """For each group, the class of whose rows it holds the largest share."""
        by_share = np.lexsort((-self.rows / self.class_sizes[self.klass], self.group))
        return self.klass[by_share[self.starts[:-1]]]

    def by_side(self, sides: Ints, n_sides: int) -> Ints:
        """Rows by class and side."""
        cells, n_classes = self.klass * n_sides + sides[self.group], len(self.class_sizes)
        return np.bincount(cells, self.rows, n_classes * n_sides).astype(np.int64).reshape(-1, n_sides)


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's group and class, both numbered by first appearance."""

    codes: Ints
    classes: Ints | None

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def mix(self) -> Mix | None:
        """None where there is nothing to stratify."""
        if self.classes is None or not self.classes.any():
            return None
        class_sizes = np.bincount(self.classes)
        entries, pairs = encode_integers(self.codes * len(class_sizes) + self.classes)
        group, klass = np.divmod(pairs, len(class_sizes))
        starts = np.searchsorted(group, np.arange(len(self) + 1))
        return Mix(group, klass, np.bincount(entries), starts, class_sizes)

    def loads(self, sides: Ints, n_sides: int) -> Ints:
        """Rows by side, given each group's side."""
        return np.bincount(sides, self.sizes, n_sides).astype(np.int64)
