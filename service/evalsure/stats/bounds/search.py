"""Where a monotone condition starts to hold, to the last whole number or the last double."""

import math
import struct
from bisect import bisect_left
from collections.abc import Callable

from evalsure.stats.arrays import MAX_EXACT_INTEGER


def smallest_whole(holds: Callable[[int], bool], *, near: float = 1, at_least: int = 1) -> int | None:
    """The first whole number where `holds`, or None past 2⁵³. A good guess `near` saves most calls."""
    low = high = math.ceil(max(at_least, min(MAX_EXACT_INTEGER, near)))
    step = 1
    if holds(high):
        while (low := max(high - step, at_least - 1)) >= at_least and holds(low):
            high, step = low, 2 * step
    else:
        while not holds(high := min(low + step, MAX_EXACT_INTEGER)):
            if high == MAX_EXACT_INTEGER:
                return None
            low, step = high, 2 * step
    return low + 1 + bisect_left(range(low + 1, high), True, key=holds)


def first_double(holds: Callable[[float], bool], start: float, end: float) -> float:
    """The first double after `start`, towards `end`, where `holds`; `end` if there is none before it.

    Neither may be negative. Doubles are ordered as their bits are, so 63 halvings reach any scale.
    """
    first, last = struct.unpack("2q", struct.pack("2d", abs(start), abs(end)))
    step = 1 if last >= first else -1
    between = range(first + step, last, step)
    found = bisect_left(between, True, key=lambda bits: holds(_double(bits)))
    return _double(between[found]) if found < len(between) else end


def _double(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])
