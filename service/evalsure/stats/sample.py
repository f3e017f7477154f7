"""How rows were collected: how often each occurred, how much it matters, and which belong together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import (
    MAX_EXACT_INTEGER,
    Flags,
    Floats,
    Ints,
    blocks,
    reject_where,
    thinned,
    unit_scale,
)
from evalsure.stats.errors import InvalidInputError
from evalsure.stats.labels import Labels, encode_integers
from evalsure.stats.results import Caveat, Caveats

FEW_GROUPS = 20
_FEW_WEIGHTS = 200


@dataclass(frozen=True, eq=False)
class Sample:
    """The design behind per-row data.

    Its *units* are the parts that are independent of each other: the groups, or else the rows.
    Every standard error and every resample is built from units.
    """

    n_rows: int
    counts: Floats | None = None
    weights: Floats | None = None
    groups: Ints | None = None

    @classmethod
    def of(
        cls,
        n_rows: int,
        *,
        counts: Floats | None = None,
        weights: Floats | None = None,
        groups: Labels | None = None,
    ) -> "Sample":
        """Check the columns, whose lengths must already agree."""
        if counts is not None:
            counts = np.asarray(counts, np.float64)
            check_counts(counts, "counts")
        if weights is not None:
            weights = np.asarray(weights, np.float64)
            reject_where(weights < 0, "weights", lambda _: "A weight can't be negative. Use 0 or more.")
            largest = (weights if counts is None else weights[counts > 0]).max()
            if largest == 0:
                raise InvalidInputError("weights", "Every weight is 0. Give at least one row a weight.")
            weights = _relative(weights if counts is None else np.where(counts > 0, weights, largest))
        return cls(n_rows, counts, weights, None if groups is None else groups.codes_by_appearance())

    def take(self, rows: Ints) -> "Sample":
        """The rows as if they had been sent alone."""
        return Sample(
            len(rows),
            None if self.counts is None else self.counts[rows],
            None if self.weights is None else _relative(self.weights[rows]),
            None if self.groups is None else Labels.of(self.groups[rows]).codes_by_appearance(),
        )

    def merged(self, kinds: Ints) -> tuple[Ints, "Sample"]:
        """One row for each kind of row in each group, with counts: the same statistics at less cost.

        Also gives a row of this sample that stands for each. Rows merge only with rows of their own weight,
        and not at all where weights hardly repeat.
        """
        if self.weights is not None:
            if len(np.unique(self.weights[thinned(self.n_rows)])) > _FEW_WEIGHTS:
                return np.arange(self.n_rows), self
            levels = np.unique(self.weights)
            kinds = encode_integers(kinds * len(levels) + np.searchsorted(levels, self.weights))[0]
        if self.groups is not None:
            kinds = kinds + self.groups * (int(kinds.max()) + 1)
        codes, distinct = encode_integers(kinds)
        rows = np.empty(len(distinct), np.int64)
        rows[codes] = np.arange(self.n_rows)
        counts = np.bincount(codes, self.counts).astype(np.float64)
        weights = None if self.weights is None else self.weights[rows]
        return rows, Sample(len(rows), counts, weights, None if self.groups is None else self.groups[rows])

    @property
    def is_simple(self) -> bool:
        """Whether rows are independent and equally important."""
        return self.weights is None and self.groups is None

    @cached_property
    def typical_weight(self) -> float:
        """The weight of the row that a random piece of the mass belongs to."""
        return 1.0 if self.weights is None else float(self.mass @ self.weights) / self.total_mass

    def mass_and_squares(self, rows: Flags) -> tuple[float, float]:
        """The sum of these rows' weights, and of their squares."""
        mass = self.mass * rows
        return float(mass.sum()), float(mass @ self.row_weight)

    def typical_weight_of(self, rows: Flags) -> float:
        """Among these rows; among all where they have no mass. Classes are often weighted differently."""
        if self.weights is None:
            return 1.0
        mass, squares = self.mass_and_squares(rows)
        return squares / mass if squares else self.typical_weight

    @property
    def effective_rows(self) -> float:
        """Kish's effective number of rows, whatever their groups."""
        return self.total_mass / self.typical_weight

    def share_of_one_more(self, mass: float) -> float:
        """The part of a total that one further typical row would hold, once added to `mass`."""
        return self.typical_weight / (mass + self.typical_weight)

    @cached_property
    def n(self) -> int:
        """The number of rows once `counts` are expanded."""
        return self.n_rows if self.counts is None else int(self.counts.sum())

    @cached_property
    def row_weight(self) -> Floats:
        return np.ones(self.n_rows) if self.weights is None else self.weights

    @cached_property
    def mass(self) -> Floats:
        """Each row's count times its weight."""
        if self.counts is None:
            return self.row_weight
        return self.counts if self.weights is None else self.counts * self.weights

    @cached_property
    def total_mass(self) -> float:
        return float(self.mass.sum())

    @cached_property
    def has_mass(self) -> Flags:
        return self.mass > 0

    def with_mass(self, per_row: Floats) -> Floats:
        """The entries of the rows that count for something."""
        return per_row if self.has_mass.all() else per_row[self.has_mass]

    def unit_sums(self, per_row: Floats | Flags) -> Floats:
        """The weighted sum of a per-row quantity within one occurrence of each unit."""
        if self.groups is not None:
            return np.bincount(self.groups, self.mass * per_row).astype(np.float64, copy=False)
        return np.asarray(per_row, np.float64) if self.weights is None else self.weights * per_row

    @cached_property
    def unit_mass(self) -> Floats:
        return self.row_weight if self.groups is None else self.unit_sums(np.ones(self.n_rows))

    @cached_property
    def unit_counts(self) -> Floats:
        """How often each unit occurred; 0 for one that carries no weight."""
        if self.is_simple:
            return self.mass
        present = (self.unit_mass > 0).astype(np.float64)
        return present if self.groups is not None or self.counts is None else present * self.counts

    @cached_property
    def n_units(self) -> int:
        return int(self.unit_counts.sum())

    @property
    def n_groups(self) -> int | None:
        return None if self.groups is None else self.n_units

    @cached_property
    def effective_units(self) -> float:
        """Kish's effective number: how many equal units carry as much information."""
        if self.is_simple:
            return float(self.n)
        shares = self.unit_mass / self.total_mass
        return min(1 / float(self.unit_counts @ shares**2), float(self.n_units))

    def mean(self, values: Floats) -> float:
        scale = unit_scale(values)
        total = sum(float((part / scale * mass).sum()) for part, mass in blocks(values, self.mass))
        mean = total / self.total_mass * scale
        # Rounding may not carry a mean outside its values: a constant column has exactly its value.
        present = self.with_mass(values)
        return min(max(mean, float(present.min())), float(present.max()))

    def caveats(self) -> Caveats:
        if self.groups is None or round(self.effective_units, 9) >= FEW_GROUPS:
            return ()
        worth = f"carry as much information as {self.effective_units:.1f} of equal size"
        found = "There is only one group" if self.n_units == 1 else f"The {self.n_units} groups {worth}"
        message = (
            f"{found}. Below {FEW_GROUPS}, intervals and p-values may be too optimistic: collect more "
            "groups, not more rows per group."
        )
        return (Caveat("few_groups", message),)


def _relative(weights: Floats) -> Floats | None:
    """Weights as shares of the largest, so that their squares fit a double. Equal ones are none."""
    largest = weights.max(initial=0.0)
    if largest == 0:
        return weights
    return None if weights.min() == largest else weights / largest


def check_counts(counts: Floats, field: str) -> None:
    reject_where(
        (counts < 0) | (counts != np.floor(counts)),
        field,
        lambda place: f"A count is a whole number, 0 or more, not {counts[place]:g}. Send numbers of rows.",
    )
    if not counts.any():
        raise InvalidInputError(field, "Every count is 0. Send at least one row.")
    if counts.max() > MAX_EXACT_INTEGER or (
        counts.sum() >= MAX_EXACT_INTEGER / 2
        and (counts.sum() > 2 * MAX_EXACT_INTEGER or counts.astype(np.int64).sum() > MAX_EXACT_INTEGER)
    ):
        raise InvalidInputError(field, "The counts add up to more than 2^53. Send fewer rows.")
