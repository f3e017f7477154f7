"""Each query's measures of retrieval, as trec_eval defines them.

Tied scores give the mean over all of their orders (McSherry and Najork, 2008), so row order never matters.
Only the places that a relevant document may hold add to any measure, so only those are kept after the sort.
Columns here run query by query.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, Ints, quotient, sums_by
from evalsure.stats.estimators.hypergeometric import chance_of_none
from evalsure.stats.parallel import map_in_threads
from evalsure.stats.samples.queries import run_starts

# Sorted at once, so that the scratch arrays stay in the processor's cache.
_BLOCK_ROWS = 2**16


def _starts(lengths: Ints) -> Ints:
    return np.cumsum(lengths) - lengths


def _offsets(lengths: Ints) -> Ints:
    """0, 1, 2, … within each run."""
    return np.arange(lengths.sum()) - np.repeat(_starts(lengths), lengths)


def order_within(keys: Floats, lengths: Ints) -> Ints:
    """The order that sorts each run of `keys`. Runs of one length are sorted together, as a matrix's rows."""
    starts, order = _starts(lengths), np.empty(len(keys), np.int64)

    def sort(runs: Ints) -> None:
        first, length = starts[runs, None], lengths[runs[0]]
        low, high = first[0, 0], first[-1, 0] + length
        if high - low == len(runs) * length:
            matrix = keys[low:high].reshape(-1, length)
            np.add(matrix.argsort(axis=1), first, out=order[low:high].reshape(-1, length))
        else:
            rows = first + np.arange(length)
            order[rows] = keys[rows].argsort(axis=1) + first

    by_length = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
    blocks = [
        block
        for runs in np.split(by_length, run_starts(lengths[by_length]))[1:]
        for block in np.array_split(runs, min(len(runs), 1 + len(runs) * lengths[runs[0]] // _BLOCK_ROWS))
    ]
    if len(keys) > max(4, len(blocks) / 8) * _BLOCK_ROWS:
        map_in_threads(sort, blocks)
    else:
        for block in blocks:
            sort(block)
    return order


class Judgements:
    """The relevance of each query's documents, which all models share."""

    def __init__(self, relevance: Floats, lengths: Ints) -> None:
        self.relevance, self.lengths, self.starts = relevance, lengths, _starts(lengths)
        self.is_relevant = relevance > 0
        self._rows = np.flatnonzero(self.is_relevant)
        self.n_relevant = np.diff(np.searchsorted(self._rows, self.starts), append=len(self._rows))
        self.query = np.repeat(np.arange(len(lengths)), self.n_relevant)
        """That of each relevant document, in any order within the queries."""

    @cached_property
    def _best_first(self) -> Floats:
        gains = self.relevance[self._rows]
        return gains[order_within(-gains, self.n_relevant)]

    @cached_property
    def top_gain(self) -> Floats:
        """That of each relevant document's query. Gains are taken as shares of it, so that sums fit."""
        return self._best_first[_starts(self.n_relevant)[self.query]]

    def ideal_gain(self, depth: float) -> Floats:
        ranks = _offsets(self.n_relevant) + 1
        gains = self._best_first / self.top_gain / np.log2(ranks + 1)
        return sums_by(self.query, gains * (ranks <= depth), len(self.lengths))


@dataclass(frozen=True, eq=False)
class RankedLists:
    """Every place that a relevant document may hold. A *tie* is a run of equal scores, often of one."""

    judgements: Judgements
    n_retrieved: Ints
    query: Ints
    rank: Ints
    """From 1."""
    offset: Ints
    """The places before it in its tie."""
    size: Ints
    """The documents in its tie."""
    hits: Ints
    """The relevant ones among those."""
    earlier: Ints
    """The relevant documents above its tie."""
    gain: Floats
    """The mean over its tie."""
    _known: dict[tuple["Measure", float], Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, judgements: Judgements, scores: Floats) -> "RankedLists":
        """A score of NaN stands for a document that wasn't retrieved."""
        keys, starts, n_retrieved = np.negative(scores), judgements.starts, judgements.lengths
        if (is_missing := np.isnan(keys)).any():
            keys[is_missing] = np.inf
            n_retrieved = n_retrieved - np.add.reduceat(is_missing, starts, dtype=np.int64)
        order = order_within(keys, judgements.lengths)
        places = np.flatnonzero(judgements.is_relevant.take(order))
        rows, query, earlier = order[places], judgements.query, _offsets(judgements.n_relevant)
        own, gains = keys[rows], judgements.relevance[rows] / judgements.top_gain
        if not (found := np.isfinite(own)).all():
            places, query, earlier = places[found], query[found], earlier[found]
            own, gains = own[found], gains[found]
        if not any((keys[order.take(places + side, mode="wrap")] == own).any() for side in (-1, 1)):
            ones, ranks = np.ones_like(places), places - starts[query] + 1
            return cls(judgements, n_retrieved, query, ranks, ones - 1, ones, ones, earlier, gains)
        keys, opens = keys.take(order), np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=opens[1:-1])
        opens[starts] = True
        edges = np.flatnonzero(opens)
        ties = np.searchsorted(edges, places, "right") - 1
        firsts = run_starts(ties)
        tops, hits = edges[ties[firsts]], np.diff(firsts, append=len(ties))
        sizes = edges[ties[firsts] + 1] - tops
        tie, offsets = np.repeat(np.arange(len(sizes)), sizes), _offsets(sizes)
        query, gains = query[firsts][tie], (np.add.reduceat(gains, firsts) / sizes)[tie]
        ranks = tops[tie] + offsets - starts[query] + 1
        return cls(
            judgements, n_retrieved, query, ranks, offsets, sizes[tie], hits[tie], earlier[firsts][tie], gains
        )

    def values(self, measure: "Measure", depth: float) -> Floats:
        """Each query's, worked out once however many slices and tasks ask."""
        if (measure, depth) not in self._known:
            self._known[measure, depth] = np.minimum(measure(self, depth), 1.0)
        return self._known[measure, depth]

    def _total(self, terms: Floats, depth: float, places: Ints | slice = slice(None)) -> Floats:
        return sums_by(self.query[places], terms * (self.rank[places] <= depth), len(self.n_retrieved))

    def _per_relevant(self, totals: Floats) -> Floats:
        return quotient(totals, self.judgements.n_relevant.astype(np.float64))

    @cached_property
    def _chance(self) -> Floats:
        """That the place holds a relevant document."""
        return self.hits / self.size

    def ndcg(self, depth: float) -> Floats:
        gain = self._total(self.gain / np.log2(self.rank + 1), depth)
        return quotient(gain, self.judgements.ideal_gain(depth))

    def average_precision(self, depth: float) -> Floats:
        # If this place is relevant, each earlier one of its tie is with chance (hits − 1) / (size − 1).
        found = self.earlier + 1 + self.offset * (self.hits - 1) / np.maximum(self.size - 1, 1)
        return self._per_relevant(self._total(self._chance * found / self.rank, depth))

    def reciprocal_rank(self, depth: float) -> Floats:
        first = np.flatnonzero(self.earlier == 0)
        size, hits, offset = self.size[first], self.hits[first], self.offset[first]
        is_first = chance_of_none(size, hits, offset) * hits / (size - offset)
        return self._total(is_first / self.rank[first], depth, first)

    def precision(self, depth: float) -> Floats:
        return self._total(self._chance, depth) / depth

    def recall(self, depth: float) -> Floats:
        return self._per_relevant(self._total(self._chance, depth))

    def success(self, depth: float) -> Floats:
        top = np.flatnonzero((self.earlier == 0) & (self.offset == 0))
        seen = np.clip(float(depth) + 1 - self.rank[top], 0, self.size[top])
        return self._total(1 - chance_of_none(self.size[top], self.hits[top], seen), depth, top)

    def lead(self) -> Floats:
        """How far above the middle of each list its relevant documents lie: 0 on average, for any guess."""
        middle = (self.n_retrieved[self.query] + 1) / 2
        return self._per_relevant(self._total(self._chance * (1 - self.rank / middle), np.inf))


Measure = Callable[[RankedLists, float], Floats]
