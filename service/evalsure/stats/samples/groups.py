"""Rows that are dependent within groups, and independent between them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Flags, Floats, Ints
from evalsure.stats.guards import FEW_GROUPS
from evalsure.stats.labels import Labels
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.samples.rows import Sample


@dataclass(frozen=True, eq=False)
class Grouped(Sample):
    """The units are the groups: the jackknife leaves out, and the bootstrap draws, whole ones."""

    groups: Ints = field(kw_only=True)

    unit_noun = "group"
    t_test = "clustered_t"

    @cached_property
    def has_independent_rows(self) -> bool:  # type: ignore[override]
        """Groups of one row each are just rows."""
        return len(self.unit_mass) == self.n_rows and (self.counts is None or bool(self.counts.max() <= 1))

    def _of_rows(self, rows: Ints) -> dict[str, Ints]:
        return {"groups": Labels.of(self.groups[rows]).codes_by_appearance()}

    def _within_units(self, kinds: Ints) -> Ints:
        return kinds + self.groups * (int(kinds.max()) + 1)

    @property
    def unit_of(self) -> Ints:
        return self.groups

    @property
    def mass_in_unit(self) -> Floats:
        return self.mass

    def unit_sums(self, per_row: Floats | Flags) -> Floats:
        return np.bincount(self.groups, self.mass * per_row).astype(np.float64, copy=False)

    @cached_property
    def unit_mass(self) -> Floats:
        return self.unit_sums(np.ones(self.n_rows))

    @cached_property
    def unit_counts(self) -> Floats:
        return (self.unit_mass > 0).astype(np.float64)

    @property
    def n_groups(self) -> int | None:
        return self.n_units

    def _row_masses(self, drawn: Floats) -> Floats:
        return drawn[:, self.groups] * self.mass

    def order_caveats(self, *per_row: Floats) -> Caveats:
        return ()

    def caveats(self) -> Caveats:
        if round(self.effective_units, 9) >= FEW_GROUPS:
            return ()
        worth = f"carry as much information as {self.effective_units:.1f} of equal size"
        found = "There is only one group" if self.n_units == 1 else f"The {self.n_units} groups {worth}"
        message = (
            f"{found}. Below {FEW_GROUPS}, intervals and p-values may be too optimistic: collect more "
            "groups, not more rows per group."
        )
        return (Caveat("few_groups", message),)
