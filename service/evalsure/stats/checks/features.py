"""Feature matrices from the two sides of a check."""

import numpy as np
from numpy.typing import NDArray

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.errors import Fault, InvalidInputError

_CELLS_AT_ONCE = 1 << 16


def require_same_width(**sides: Floats) -> None:
    (first, ours), (second, theirs) = sides.items()
    if ours.shape[1] != theirs.shape[1]:
        message = (
            f"{second} has {theirs.shape[1]} features but {first} has {ours.shape[1]}. Send the same "
            "columns, in the same order, on both sides."
        )
        raise InvalidInputError((second, "features"), message, Fault((first, "features"), message))


def first_equal_rows(known: Floats, sought: Floats) -> Ints:
    """For each sought row, the first known row with the same numbers, or −1."""
    known_hashes, hashes = _row_hashes(known), _row_hashes(sought)
    distinct, first = np.unique(known_hashes, return_index=True)
    # Looking up in sorted order keeps the search within the cache.
    order, places = np.argsort(hashes), np.empty(len(hashes), np.int64)
    places[order] = np.searchsorted(distinct, hashes[order]).clip(max=len(distinct) - 1)
    matches = np.where(distinct[places] == hashes, first[places], -1)
    alike = np.flatnonzero(matches >= 0)
    collided = alike[(known[matches[alike]] != sought[alike]).any(axis=1)]
    if len(collided):
        rivals = np.flatnonzero(np.isin(known_hashes, hashes[collided]))[::-1]
        by_content = dict(zip(map(tuple, known[rivals].tolist()), rivals.tolist(), strict=True))
        matches[collided] = [by_content.get(tuple(row), -1) for row in sought[collided].tolist()]
    return matches


def _row_hashes(rows: Floats) -> NDArray[np.uint64]:
    salts = np.random.RandomState(0).randint(2**64, size=rows.shape[1], dtype=np.uint64)
    hashes, step = np.empty(len(rows), np.uint64), max(_CELLS_AT_ONCE // rows.shape[1], 1)
    for start in range(0, len(rows), step):
        # Adding 0 turns −0.0 into 0.0, its equal with other bits.
        bits = np.add(rows[start : start + step], 0.0, dtype=np.float64).view(np.uint64) ^ salts
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= np.uint64(0x9E3779B97F4A7C15)
        hashes[start : start + step] = (bits ^ (bits >> np.uint64(29))).sum(axis=1)
    return hashes
