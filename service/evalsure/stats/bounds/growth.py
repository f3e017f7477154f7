"""Sauer's bound on the number of ways in which a class can label n points."""

import math

import numpy as np
from scipy import special

_MAX_EXACT_DIMENSION = 64
_TERMS = 4096
# Past this many rows, a factor of 2 in the count is below 2e-9 of its logarithm.
_HUGE = 10**9


def log_growth(n: int, dimension: int) -> float:
    """ln Σ_{i ≤ d} C(n, i), in constant time. What isn't summed is bounded from above."""
    everything = n * math.log(2)
    if dimension >= n or (2 * dimension >= n > _HUGE):
        return everything
    if dimension <= _MAX_EXACT_DIMENSION:
        return math.log(sum(math.comb(n, size) for size in range(dimension + 1)))
    if 2 * dimension >= n:
        return everything + math.log(special.betainc(float(n - dimension), dimension + 1.0, 0.5))
    # Going down from C(n, d), each term is a falling ratio of the last: a geometric series bounds the rest.
    sizes = dimension - np.arange(min(dimension, _TERMS))
    terms = np.cumprod(sizes / (n - sizes + 1))
    left = int(sizes[-1]) - 1
    rest = float(terms[-1]) * left / (n - 2 * left + 1)
    return min(everything, _log_choose(n, dimension) + math.log1p(float(terms.sum()) + rest))


def _log_choose(n: int, k: int) -> float:
    """By Stirling's series, with the large parts cancelled beforehand, which log-gamma can't do."""

    def correction(x: float) -> float:
        return (1 - 1 / (30 * x * x)) / (12 * x)

    entropy = k * math.log(n / k) - (n - k) * math.log1p(-k / n)
    spread = math.log(2 * math.pi * k * ((n - k) / n)) / 2
    return entropy - spread + correction(n) - correction(k) - correction(n - k)
