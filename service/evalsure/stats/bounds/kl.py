"""The relative entropy of two coins, inverted."""

import math

from evalsure.stats.bounds.search import first_double


def kl_inverse(mean: float, budget: float, *, upper: bool) -> float:
    """The q farthest above, or below, `mean` with kl(mean ‖ q) ≤ `budget`, rounded outward."""
    return first_double(lambda q: _divergence(mean, q) > budget, mean, 1.0 if upper else 0.0)


def _divergence(p: float, q: float) -> float:
    return _term(p, q, q - p) + _term(1 - p, 1 - q, p - q)


def _term(p: float, q: float, excess: float) -> float:
    """p ln(p / q). Where the two are close, their exact difference keeps the digits that a ratio loses."""
    if p == 0:
        return 0.0
    if abs(excess) < p / 2:
        return -p * math.log1p(excess / p)
    return p * (math.log(p) - math.log(q))
