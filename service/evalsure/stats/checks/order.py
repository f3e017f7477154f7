"""Order statistics in linear time, of rows that may each stand for many."""

import numpy as np

from evalsure.stats.arrays import Floats

_WORTH_HALVING = 512


def order_statistics(values: Floats, counts: Floats | None, ranks: list[int]) -> list[float]:
    """The entries at these positions, from 0, of the sorted and expanded rows."""
    if counts is not None:
        return [_counted_order_statistic(values, counts, rank) for rank in ranks]
    if len(values) <= _WORTH_HALVING:
        ordered = np.sort(values)
        return [float(ordered[rank]) for rank in ranks]
    # NumPy's partition is vectorised for one position only.
    rest, found = values.copy(), {}
    for rank in sorted(set(ranks)):
        offset = len(values) - len(rest)
        rest.partition(rank - offset)
        found[rank], rest = float(rest[rank - offset]), rest[rank - offset + 1 :]
    return [found[rank] for rank in ranks]


def _counted_order_statistic(values: Floats, counts: Floats, rank: int) -> float:
    while len(values) > _WORTH_HALVING:
        middle = len(values) // 2
        order = np.argpartition(values, middle)
        below = int(counts[order[:middle]].sum())
        kept, rank = (order[:middle], rank) if rank < below else (order[middle:], rank - below)
        values, counts = values[kept], counts[kept]
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(counts[order]), rank, side="right")]])


def has_few_distinct(values: Floats, at_most: int) -> bool:
    found = np.unique(values[:_WORTH_HALVING])
    while len(found) <= at_most:
        values = values[~np.isin(values, found)]
        if not len(values):
            return True
        found = np.union1d(found, values[:_WORTH_HALVING])
    return False
