"""Paired differences, with ties judged at the precision of the inputs."""

import math
import sys

import numpy as np

from evalsure.stats.arrays import Floats, reject_where, unit_scale

EPSILON = sys.float_info.epsilon
# Two to four units in the last place of the larger operand.
RELATIVE_TOLERANCE = 2 * EPSILON


class Differences:
    """a − b as `values` times `scale`, a power of two that makes sums and squares of `values` safe."""

    def __init__(self, a: Floats, b: Floats | None = None) -> None:
        self._a = np.asarray(a, np.float64)
        self._b = np.zeros_like(self._a) if b is None else np.asarray(b, np.float64)
        self.unscaled = self._a - self._b
        self.scale = unit_scale(self.unscaled)
        self.values = self.unscaled / self.scale
        if not math.isfinite(self.values @ self.values):
            reject_where(
                ~np.isfinite(self.unscaled), "a", lambda _: "a − b doesn't fit a double. Rescale both."
            )

    def __len__(self) -> int:
        return len(self.values)

    def tolerance(self) -> Floats:
        """How far rounding of the inputs may have moved each of `values`."""
        return np.maximum(np.abs(self._a), np.abs(self._b)) * RELATIVE_TOLERANCE / self.scale

    def without_noise(self) -> tuple[Floats, Floats]:
        """`values` and their tolerances, both exactly 0 where a and b agree."""
        tolerance = self.tolerance()
        differs = np.abs(self.values) > tolerance
        return np.where(differs, self.values, 0.0), np.where(differs, tolerance, 0.0)

    def constant(self) -> float | None:
        """The one difference that all rows share, unscaled; None where they vary."""
        a, b = self._a.item, self._b.item
        # Two rows nearly always settle it, without a pass over the rest.
        slack = 2 * RELATIVE_TOLERANCE * max(abs(a(0)), abs(b(0)), abs(a(-1)), abs(b(-1)))
        if abs(self.unscaled.item(0) - self.unscaled.item(-1)) > slack:
            return None
        tolerance = self.tolerance()
        low, high = (self.values - tolerance).max(), (self.values + tolerance).min()
        if low > high:
            return None
        return 0.0 if low <= 0 <= high else float(np.clip(self.values.mean(), low, high)) * self.scale

    def with_exact_ties(self) -> Floats:
        """`values`, where magnitudes that differ only by rounding are made equal."""
        values, tolerance = self.without_noise()
        order = np.argsort(np.abs(values))
        ascending = np.abs(values)[order]
        starts = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1]]))
        levels, slack = ascending[starts], np.maximum.reduceat(tolerance[order], starts)
        low, high = levels - slack, levels + slack
        opens_run = np.concatenate([[True], low[1:] > high[:-1]])
        if opens_run.all():
            return values
        runs, run_of = np.flatnonzero(opens_run), np.cumsum(opens_run) - 1
        # Closeness doesn't chain: a run is one tie only if a single number could be behind all of it.
        is_tie = np.maximum.reduceat(low, runs) <= np.minimum.reduceat(high, runs)
        levels = np.where(is_tie[run_of], levels[runs][run_of], levels)
        magnitudes = np.empty_like(values)
        magnitudes[order] = np.repeat(levels, np.diff(starts, append=len(values)))
        return np.copysign(magnitudes, values)
