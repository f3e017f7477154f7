"""The variance of a two-sample U-statistic (DeLong, DeLong and Clarke-Pearson, 1988)."""

import math

from evalsure.stats.arrays import Flags, Floats
from evalsure.stats.samples import Sample


def delong_standard_error(placements: Floats, positive: Flags, sample: Sample) -> float | None:
    """Of an AUC, or of a difference of two when given the difference of their placements.

    For independent, unweighted rows (with or without counts). None unless each class has two.
    """
    variance = 0.0
    for rows in (positive, ~positive):
        counts, values = sample.mass[rows], placements[rows]
        size = float(counts.sum())
        if size < 2:
            return None
        variance += float(counts @ (values - counts @ values / size) ** 2) / (size - 1) / size
    return math.sqrt(variance)
