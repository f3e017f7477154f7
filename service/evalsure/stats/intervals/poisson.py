"""Poisson draws by table look-up, several times faster than NumPy's sampler."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import special

from evalsure.stats.arrays import Floats

_LEVELS = 2**16
_LARGEST_TABLED = 48


@cache
def _quantiles() -> NDArray[np.uint8]:
    """Row c maps 16 random bits to a Poisson(c) count."""
    cdf = special.pdtr(np.arange(256), np.arange(_LARGEST_TABLED + 1)[:, None])
    edges = np.rint(cdf * _LEVELS).astype(np.int64)
    return np.stack([np.repeat(np.arange(256, dtype=np.uint8), np.diff(row, prepend=0)) for row in edges])


class PoissonSampler:
    """Draws independent Poisson counts with the given whole means."""

    def __init__(self, means: Floats) -> None:
        self._size = len(means)
        self._large = np.flatnonzero(means > _LARGEST_TABLED)
        self._large_means = means[self._large]
        self._all_one = bool((means == 1).all())
        self._offsets = (
            None if self._all_one else np.minimum(means, _LARGEST_TABLED).astype(np.int64) * _LEVELS
        )

    def draw(self, generator: np.random.Generator, n_draws: int) -> Floats:
        total = n_draws * self._size
        words = np.asarray(generator.bit_generator.random_raw(-(-total // 4)))
        bits = words.view(np.uint16)[:total].reshape(n_draws, self._size)
        if self._offsets is None:
            return _quantiles()[1, :].take(bits, mode="wrap").astype(np.float64)
        counts = _quantiles().ravel().take(self._offsets + bits, mode="wrap").astype(np.float64)
        if len(self._large):
            counts[:, self._large] = generator.poisson(self._large_means, (n_draws, len(self._large)))
        return counts
