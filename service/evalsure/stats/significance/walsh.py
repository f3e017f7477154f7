"""Order statistics of the averages of all pairs (Walsh averages), without forming the pairs."""

import math
from collections.abc import Sequence

import numpy as np

from evalsure.stats.arrays import Floats, Ints

_FEWEST_PROBES, _MOST_PROBES = 2**12, 2**16


class WalshAverages:
    """Row i holds the ascending sums xᵢ + xⱼ for j ≥ i, so a threshold cuts each row at one column."""

    def __init__(self, values: Floats) -> None:
        self._x = np.sort(values)
        self._rows = np.arange(len(values))
        self._ends = np.full(len(values), len(values))
        self._listable = max(2 * len(values), _MOST_PROBES)
        self.size = len(values) * (len(values) + 1) // 2

    def at(self, ranks: Sequence[int]) -> list[float]:
        """The averages at these positions in ascending order, counted from 0."""
        if self.size <= self._listable:
            return list((np.sort(self._list(self._rows, self._ends))[list(ranks)] / 2).tolist())
        found = {rank: self._select(rank) / 2 for rank in set(ranks)}
        return [found[rank] for rank in ranks]

    def smallest_positive(self) -> float:
        cuts = self._cut(0.0)
        rows = np.flatnonzero(cuts < self._ends)
        return float((self._x[rows] + self._x[cuts[rows]]).min(initial=math.inf)) / 2

    def _select(self, rank: int) -> float:
        """Floyd and Rivest's selection: in each round, a sample of what is left brackets the answer."""
        starts, ends = self._rows, self._ends
        below, above = -math.inf, math.inf
        skipped, before = 0, math.inf
        # Only the speed depends on these draws.
        generator = np.random.default_rng(0)
        n_probes = min(max(len(self._x), _FEWEST_PROBES), _MOST_PROBES)
        while (left := int((ends - starts).sum())) > self._listable:
            if math.nextafter(below, math.inf) == above:
                return above
            picks = np.sort(generator.integers(left, size=n_probes))
            totals = np.cumsum(ends - starts)
            rows = np.searchsorted(totals, picks, side="right")
            probes = np.sort(self._x[rows] + self._x[ends[rows] - (totals[rows] - picks)])
            # Where ties kept the last bracket from shrinking, close in on a single value.
            reach = 1.25 * math.sqrt(n_probes) if left < before / 2 else 0
            centre = (rank - skipped) / left * n_probes
            low, high = probes[np.clip([int(centre - reach), int(centre + reach)], 0, n_probes - 1)]
            for threshold in (math.nextafter(low, -math.inf), float(high)):
                if below < threshold < above:
                    cuts = self._cut(threshold)
                    count = int((cuts - self._rows).sum())
                    if count <= rank:
                        starts, below, skipped = cuts, threshold, count
                    else:
                        ends, above = cuts, threshold
            before = left
        return float(np.partition(self._list(starts, ends), rank - skipped)[rank - skipped])

    def _list(self, starts: Ints, ends: Ints) -> Floats:
        lengths = ends - starts
        columns = np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)
        return np.asarray(np.repeat(self._x, lengths) + self._x[columns])

    def _cut(self, threshold: float) -> Ints:
        """Each row's first column whose sum is above the threshold."""
        x = self._x
        cuts = np.searchsorted(x, threshold - x[::-1], side="right")[::-1]
        # The subtraction rounds differently from the sums: search again in the rows where that shows.
        padded = np.concatenate([[-math.inf], x, [math.inf]])
        wrong = np.flatnonzero((x + padded[cuts] > threshold) | (x + padded[cuts + 1] <= threshold))
        if len(wrong):
            firsts, inverse = np.unique(x[wrong], return_inverse=True)
            exact = np.zeros(len(firsts), np.int64)
            for bit in reversed(range(len(x).bit_length())):
                further = np.minimum(exact + (1 << bit), len(x))
                exact = np.where(firsts + padded[further] <= threshold, further, exact)
            cuts[wrong] = exact[inverse]
        return np.maximum(cuts, self._rows)
