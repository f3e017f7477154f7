"""Sums over random subsets, eight members at a time: each random byte looks up one of 256 partial sums."""

import numpy as np
from numpy.typing import NDArray

from evalsure.stats.arrays import Floats
from evalsure.stats.parallel import map_draws

_BITS_OF_BYTES = ((np.arange(256) >> np.arange(8)[:, None]) & 1).astype(np.float64)
# A block's tables and lookups stay within the processor's cache.
_WORDS_PER_BLOCK = 8
_LOOKUPS_PER_BLOCK = 2**16


class Subsets:
    """`n_draws` subsets of `n_members`, the same at each call: random ones, or all that aren't empty."""

    def __init__(self, n_members: int, *, at_most: int, seed: int) -> None:
        self.exhaustive = n_members < at_most.bit_length()
        self.n_draws = 2**n_members - 1 if self.exhaustive else at_most
        self._n_members, self._n_words, self._seed = n_members, -(-n_members // 64), seed

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """Each subset's sum of `values`, and its number of members."""
        if self.exhaustive:
            return _all_sums(values), _all_sums(np.ones(len(values)))
        octets = np.pad(values, (0, -len(values) % 64)).reshape(-1, 8)
        chunks = map_draws(
            lambda generator, size: self._draw(octets, generator, size),
            n_draws=self.n_draws,
            per_chunk=_LOOKUPS_PER_BLOCK // (8 * min(self._n_words, _WORDS_PER_BLOCK)),
            seed=self._seed,
        )
        sums, sizes = np.concatenate(chunks, axis=1)
        return sums, sizes

    def _draw(self, octets: Floats, generator: np.random.Generator, size: int) -> Floats:
        depth = min(self._n_words, _WORDS_PER_BLOCK)
        # An index is a table's offset with a random lowest byte, so only that byte is ever rewritten.
        places = (256 * np.arange(8 * depth)).astype("<i8").reshape(depth, 1, 8).repeat(size, axis=1)
        places = places.reshape(depth, -1)
        lowest_bytes, found, ones = places.view(np.uint8)[:, ::8], np.empty(places.shape), np.ones(depth)
        sums, sizes = np.zeros(8 * size), np.zeros(size)
        for start in range(0, self._n_words, depth):
            n_words = min(depth, self._n_words - start)
            words: NDArray[np.uint64] = generator.bit_generator.random_raw((n_words, size))
            if start + n_words == self._n_words:
                words[-1] >>= np.uint64(-self._n_members % 64)
            lowest_bytes[:n_words] = words.astype("<u8", copy=False).view(np.uint8)
            tables = octets[8 * start : 8 * (start + n_words)] @ _BITS_OF_BYTES
            sums += ones[:n_words] @ tables.take(places[:n_words], mode="wrap", out=found[:n_words])
            sizes += np.bitwise_count(words).sum(axis=0, dtype=np.uint16)
        return np.stack([sums.reshape(size, 8) @ np.ones(8), sizes])


def _all_sums(values: Floats) -> Floats:
    sums = np.zeros(2 ** len(values))
    for place, value in enumerate(values):
        sums[2**place : 2 ** (place + 1)] = sums[: 2**place] + value
    return sums[1:]
