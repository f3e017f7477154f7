"""Tango's score interval (1998) for the difference of two paired proportions."""

import math

from evalsure.stats.bounds.search import first_double


def tango_interval(only_a: int, only_b: int, n: int, z: float) -> tuple[float, float]:
    """The differences that the score test doesn't reject at the critical value `z`."""
    return 0.0 - _upper_end(only_b, only_a, n, z), _upper_end(only_a, only_b, n, z)


def _upper_end(only_a: int, only_b: int, n: int, z: float) -> float:
    share_a, share_b, observed = only_a / n, only_b / n, (only_a - only_b) / n

    def is_rejected(distance: float) -> bool:
        end = min(observed + distance, 1.0)
        variance = _variance(share_b, share_a, -end) if end < 0 else _variance(share_a, share_b, end)
        return (end - observed) ** 2 * n > z * z * variance

    # Not `brentq`: importing it would slow every comparison on the command line by a seventh of a second.
    return min(observed + first_double(is_rejected, 0.0, 1 - observed), 1.0)


def _variance(share_a: float, share_b: float, difference: float) -> float:
    """Of one row's a − b, at the most likely cell probabilities whose difference is this one (0 or more)."""
    linear = (2 - share_a + share_b) * difference - share_a - share_b
    constant = share_b * difference * (1 - difference)
    root = math.sqrt(linear * linear + 8 * constant)
    # Each form of the quadratic's root avoids the other's cancellation.
    likeliest_b = (root - linear) / 4 if linear <= 0 else 2 * constant / (root + linear)
    return 2 * likeliest_b + difference * (1 - difference)
