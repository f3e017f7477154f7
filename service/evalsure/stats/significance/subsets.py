"""Sums over random subsets, eight members at a time: each random byte looks up one of 256 partial sums."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evalsure.stats.arrays import Floats
from evalsure.stats.parallel import map_in_threads

_BITS_OF_BYTES = ((np.arange(256) >> np.arange(8)[:, None]) & 1).astype(np.float64)
# A block's tables and lookups stay within the processor's cache.
_WORDS_PER_BLOCK = 8
_LOOKUPS_PER_BLOCK = 2**16


@dataclass(frozen=True)
class Subsets:
    """A run of `size` subsets, the same at each call: random ones, or without a seed, all in turn."""

    start: int
    size: int
    seed: int | None

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """Each subset's sum of `values`, and its number of members."""
        size, total_words, depth = self.size, -(-len(values) // 64), _depth(len(values))
        stream = None if self.seed is None else np.random.SFC64([self.seed, self.start])
        # An index is a table's offset with a random lowest byte, so only that byte is ever rewritten.
        places = (256 * np.arange(8 * depth)).astype("<i8").reshape(depth, 1, 8).repeat(size, axis=1)
        places = places.reshape(depth, -1)
        lowest_bytes, found, ones = places.view(np.uint8)[:, ::8], np.empty(places.shape), np.ones(depth)
        sums, sizes = np.zeros(8 * size), np.zeros(size)
        for first in range(0, total_words, depth):
            n_words, members = min(depth, total_words - first), values[64 * first : 64 * (first + depth)]
            words: NDArray[np.uint64]
            if stream is None:
                words = np.arange(self.start + 1, self.start + size + 1, dtype=np.uint64)[None]
            else:
                words = stream.random_raw((n_words, size))
                words[-1] >>= np.uint64(-len(members) % 64)
            if len(members) % 64:
                members = np.concatenate([members, np.zeros(-len(members) % 64)])
            lowest_bytes[:n_words] = words.astype("<u8", copy=False).view(np.uint8)
            tables = members.reshape(-1, 8) @ _BITS_OF_BYTES
            sums += ones[:n_words] @ tables.take(places[:n_words], mode="wrap", out=found[:n_words])
            sizes += np.bitwise_count(words).sum(axis=0, dtype=np.uint16)
        return sums.reshape(size, 8) @ np.ones(8), sizes


def all_subsets_fit(n_members: int, at_most: int) -> bool:
    return n_members < at_most.bit_length()


def map_subsets(measure: Callable[[Subsets], Floats], n_members: int, *, at_most: int, seed: int) -> Floats:
    """One number for each subset that isn't empty, if all fit, or else for each of `at_most` random ones."""
    exhaustive = all_subsets_fit(n_members, at_most)
    results = np.empty(2**n_members - 1 if exhaustive else at_most)
    step = _LOOKUPS_PER_BLOCK // (8 * _depth(n_members))

    def fill(start: int) -> None:
        chunk = results[start : start + step]
        chunk[:] = measure(Subsets(start, len(chunk), None if exhaustive else seed))

    map_in_threads(fill, range(0, len(results), step))
    return results


def _depth(n_members: int) -> int:
    return min(-(-n_members // 64), _WORDS_PER_BLOCK)
