"""The bootstrap: a resample is a new mass for each row, so no row is ever copied."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from evalsure.stats.arrays import Floats, row_sums, unit_scale
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.intervals.poisson import PoissonSampler
from evalsure.stats.parallel import map_draws
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample

Shared = TypeVar("Shared")

# From here on, letting the resample's size vary (Poisson) is indistinguishable from fixing it.
_POISSON_FROM = 2000
# Masses evaluated at once: few enough for the processor's cache, but so many that threads seldom meet at the
# interpreter's lock.
_BATCH_MASSES = 2**19
_BATCHES_PER_CHUNK = 4


class Resamples:
    """A batch of resamples: `masses[resample, row]` is how often the row was drawn times its weight."""

    def __init__(self, masses: Floats) -> None:
        self.masses = masses
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def totals(self) -> Floats:
        return row_sums(self.masses)

    def shared(self, summarise: Callable[[Floats], Shared]) -> Shared:
        """`summarise(masses)`, computed once however many statistics ask."""
        if summarise not in self._shared:
            self._shared[summarise] = summarise(self.masses)
        summary: Shared = self._shared[summarise]
        return summary


def unit_sampler(sample: Sample) -> Callable[[np.random.Generator, int], Floats]:
    """A function that draws how often each unit occurs in each of several resamples."""
    counts, n_units = sample.unit_counts, sample.n_units
    if n_units >= _POISSON_FROM and len(counts) >= _POISSON_FROM:
        return PoissonSampler(counts).draw
    if n_units > 8 * len(counts):
        return lambda generator, size: generator.multinomial(n_units, counts / n_units, size).astype(
            np.float64
        )
    owners = np.repeat(np.arange(len(counts)), counts.astype(np.int64))

    def draw(generator: np.random.Generator, size: int) -> Floats:
        drawn = (
            owners[generator.integers(n_units, size=(size, n_units))] + len(counts) * np.arange(size)[:, None]
        )
        return np.bincount(drawn.ravel(), minlength=size * len(counts)).reshape(size, -1).astype(np.float64)

    return draw


def replicates(
    statistics: Sequence[Callable[[Resamples], Floats]], sample: Sample, *, n_resamples: int, seed: int
) -> Floats:
    """The statistics on the same resamples of whole units: one row per resample, NaN where undefined.

    A statistic gives one value per resample, or a row of them.
    """
    draw_units = unit_sampler(sample)
    per_batch = max(1, _BATCH_MASSES // sample.n_rows)

    def batch(generator: np.random.Generator, size: int) -> Floats:
        masses = draw_units(generator, size)
        if sample.groups is not None:
            masses = masses[:, sample.groups] * sample.mass
        elif sample.weights is not None:
            masses *= sample.weights
        resamples = Resamples(masses)
        return np.column_stack([statistic(resamples) for statistic in statistics])

    def chunk(generator: np.random.Generator, size: int) -> Floats:
        with np.errstate(all="ignore"):
            return np.vstack(
                [batch(generator, min(per_batch, size - done)) for done in range(0, size, per_batch)]
            )

    return np.vstack(
        map_draws(chunk, n_draws=n_resamples, per_chunk=per_batch * _BATCHES_PER_CHUNK, seed=seed)
    )


def percentile_interval(values: Floats, tail: float) -> Interval:
    defined = values[np.isfinite(values)]
    caveats = []
    if len(defined) < 0.99 * len(values):
        message = (
            f"it is undefined in {1 - len(defined) / len(values):.0%} of the resamples, which are left out. "
            'Use interval "auto", or collect more rows of the rare class.'
        )
        caveats.append(Caveat("undefined", message))
    if len(values) * tail < 5:
        caveats.append(
            Caveat("few_resamples", "too few resamples reach the interval's ends. Raise n_resamples.")
        )
    if len(defined) < 2:
        return Interval(None, None, None, "percentile_bootstrap", tuple(caveats))
    scale = unit_scale(defined)
    lower, upper = np.quantile(defined, [tail, 1 - tail]).tolist()
    error = float(np.std(defined / scale, ddof=1)) * scale
    return Interval(lower, upper, error, "percentile_bootstrap", tuple(caveats))
