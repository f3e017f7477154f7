"""Battles between named models, and their totals by pair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, Ints, blocks, common_length, reject_where
from evalsure.stats.errors import list_some, quote
from evalsure.stats.labels import Labels, encode_integers
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.samples import Sample, Sampling


@dataclass(frozen=True, eq=False)
class Battles:
    """`a` and `b` are positions in `models`. A *table* has a row per model on side a, and a column per b."""

    models: list[str]
    a: Ints
    b: Ints
    outcome: Floats
    sample: Sample
    caveats: Caveats = ()

    @classmethod
    def of(
        cls,
        a: Labels,
        b: Labels,
        outcome: Floats,
        *,
        groups: Labels | None,
        counts: Floats | None,
        weights: Floats | None,
    ) -> "Battles":
        n_rows = common_length(a=a, b=b, outcome=outcome, groups=groups, counts=counts, weights=weights)
        reject_where(
            ~((outcome >= 0) & (outcome <= 1)),
            "outcome",
            lambda row: (
                f"An outcome is a's share of the battle, not {outcome[row]:g}. Send 1 where a won, 0 where "
                "b won and 0.5 for a tie."
            ),
        )
        models = sorted({str(name) for side in (a, b) for name in side.names})
        position = {name: index for index, name in enumerate(models)}
        first, second = (
            _recoded(side.codes, [position[str(name)] for name in side.names]) for side in (a, b)
        )
        reject_where(
            first == second,
            "b",
            lambda row: (
                f"{quote(models[first[row]])} is on both sides, which says nothing of its rating. Leave the "
                "row out, or check that a and b are two columns of names."
            ),
        )
        sample = Sampling(counts=counts, weights=weights, groups=groups).sample_of(a=a)
        battles = cls(models, first, second, outcome, sample)
        if counts is not None or weights is not None:
            return battles._with_mass()
        return battles._counted() if sample.is_simple and n_rows > 3 * len(models) ** 2 else battles

    def _counted(self) -> "Battles":
        """One row for each pair's wins, ties and losses, if there is no other outcome: fewer to add up."""
        k, kinds = len(self.models), np.empty(len(self.a), np.int64)
        for kind, a, b, outcome in blocks(kinds, self.a, self.b, self.outcome):
            halves = (2 * outcome).astype(np.int64)
            if (halves != 2 * outcome).any():
                return self
            kind[:] = (a * k + b) * 3 + halves
        counts = np.bincount(kinds, minlength=3 * k * k).reshape(k, k, 3)
        a, b, halves = met = np.nonzero(counts)
        return Battles(self.models, a, b, halves / 2, Sample(len(a), counts[met].astype(np.float64)))

    def _with_mass(self) -> "Battles":
        if self.sample.has_mass.all():
            return self
        rows = np.flatnonzero(self.sample.has_mass)
        sides, kept = encode_integers(np.concatenate([self.a[rows], self.b[rows]]))
        models, caveats = [self.models[index] for index in kept], []
        if unrated := sorted({*self.models} - {*models}):
            message = f"There is no rating for {list_some(unrated)}: every battle has a count or weight of 0."
            caveats.append(Caveat("undefined", message))
        a, b = np.split(sides, 2)
        return Battles(models, a, b, self.outcome[rows], self.sample.take(rows), tuple(caveats))

    @cached_property
    def cell(self) -> Ints:
        """Each row's place in a flattened table."""
        return self.a * len(self.models) + self.b

    def table(self, per_row: Floats | None = None, *, weight_power: int = 1) -> Floats:
        """By pair, the sum of count × weight ^ `weight_power` × `per_row`."""
        weights, k = self.sample.weights, len(self.models)
        for factor in (self.sample.counts, None if weights is None else weights**weight_power):
            if factor is not None:
                per_row = factor if per_row is None else per_row * factor
        return np.bincount(self.cell, per_row, k * k).astype(np.float64, copy=False).reshape(k, k)

    def weight_sums(self, power: int) -> Floats:
        return self.played if self.sample.weights is None else self.table(weight_power=power)

    @cached_property
    def played(self) -> Floats:
        return self.table(weight_power=0)

    @cached_property
    def mass(self) -> Floats:
        return self.weight_sums(1)

    @cached_property
    def wins(self) -> Floats:
        """Side a's."""
        return self.table(self.outcome)

    @cached_property
    def losses(self) -> Floats:
        return np.maximum(self.mass - self.wins, 0.0)


def _recoded(codes: Ints, positions: list[int]) -> Ints:
    return codes if positions == list(range(len(positions))) else np.array(positions)[codes]


def by_model(table: Floats) -> Floats:
    """Each model's total over both sides."""
    totals: Floats = table.sum(axis=0) + table.sum(axis=1)
    return totals
