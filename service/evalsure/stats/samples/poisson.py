"""Poisson draws by table look-up, several times faster than NumPy's sampler."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalsure.stats.arrays import Floats

_LEVELS = 2**16
_LARGEST_TABLED = 48
_MOST_FOR_MEAN_ONE = 10


def _table(cdf: Floats) -> NDArray[np.int64]:
    """Maps 16 random bits to an outcome's number."""
    edges = np.rint(cdf * _LEVELS).astype(np.int64)
    return np.repeat(np.arange(len(cdf)), np.diff(edges, prepend=0))


@cache
def _quantiles() -> NDArray[np.uint8]:
    """Row c maps 16 random bits to a Poisson(c) count."""
    cdfs = special.pdtr(np.arange(256), np.arange(_LARGEST_TABLED + 1)[:, None])
    return np.stack([_table(cdf).astype(np.uint8) for cdf in cdfs])


@cache
def _pairs() -> NDArray[np.uint16]:
    """Maps 16 random bits to two independent Poisson(1) counts, a byte each, which halves the look-ups."""
    single = np.diff(special.pdtr(np.arange(_MOST_FOR_MEAN_ONE), 1), prepend=0.0)
    outcomes = _table(np.cumsum(np.outer(single, single)))
    return np.column_stack(np.divmod(outcomes, _MOST_FOR_MEAN_ONE)).astype(np.uint8).view(np.uint16).ravel()


def _random_levels(generator: np.random.Generator, size: int) -> NDArray[np.uint16]:
    return np.asarray(generator.bit_generator.random_raw(-(-size // 4))).view(np.uint16)[:size]


class PoissonSampler:
    """Draws independent Poisson counts with the given whole means."""

    def __init__(self, means: Floats) -> None:
        self._size = len(means)
        self._large = np.flatnonzero(means > _LARGEST_TABLED)
        self._large_means = means[self._large]
        all_one = (means == 1).all()
        self._offsets = None if all_one else np.minimum(means, _LARGEST_TABLED).astype(np.int64) * _LEVELS

    def draw(self, generator: np.random.Generator, n_draws: int) -> Floats:
        total = n_draws * self._size
        # Every index is within its table, and wrapping is quicker than checking that.
        if self._offsets is None:
            pairs = _pairs().take(_random_levels(generator, -(-total // 2)), mode="wrap")
            return pairs.view(np.uint8)[:total].reshape(n_draws, -1).astype(np.float64)
        levels = _random_levels(generator, total).reshape(n_draws, -1)
        counts = _quantiles().ravel().take(self._offsets + levels, mode="wrap").astype(np.float64)
        if len(self._large):
            counts[:, self._large] = generator.poisson(self._large_means, (n_draws, len(self._large)))
        return counts
