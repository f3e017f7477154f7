"""Which pairs differ, among models that were scored on the same data sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalsure.stats.arrays import Floats
from evalsure.stats.significance.adjust import adjust_p_values
from evalsure.stats.significance.differences import Differences
from evalsure.stats.significance.evidence import Question
from evalsure.stats.significance.signed_ranks import signed_ranks
from evalsure.stats.significance.studentized_range import range_critical, range_tail

PostHoc = Literal["wilcoxon_holm", "nemenyi"]


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    p_value: float
    significant: bool
    better: Literal["a", "b"] | None


def critical_difference(k: int, n: int, alpha: float) -> float:
    """Nemenyi's (1963) least significant gap between the mean ranks of `k` models over `n` data sets.

    It is q √(k (k + 1) / 12n) for the studentized range q, and assumes independent data sets.
    """
    return range_critical(k, alpha) * _rank_error(k, n)


def compare_pairs(
    names: Sequence[str], scores: Floats, rank_sums: Floats, method: PostHoc, alpha: float
) -> list[Pair]:
    """Adjusted p-values of all pairs. Models come best first, and higher `scores` are better."""
    k, n = scores.shape
    firsts, seconds = np.triu_indices(k, 1)
    if method == "nemenyi":
        gaps = (rank_sums[seconds] - rank_sums[firsts]) / n
        p_values, directions = range_tail(gaps / _rank_error(k, n), k).tolist(), gaps.tolist()
    else:
        # Halving keeps every difference within a double.
        halves, question = scores / 2, Question()
        tests = [
            signed_ranks(Differences(halves[first], halves[second]).with_exact_ties(), question)
            for first, second in zip(firsts, seconds, strict=True)
        ]
        p_values = adjust_p_values(np.array([test.p_value for test in tests])).adjusted
        directions = [test.direction for test in tests]
    return [
        Pair(names[first], names[second], p, p <= alpha, None if p > alpha else "a" if direction > 0 else "b")
        for first, second, p, direction in zip(
            firsts.tolist(), seconds.tolist(), p_values, directions, strict=True
        )
    ]


def _rank_error(k: int, n: int) -> float:
    return math.sqrt(k * (k + 1) / (12 * n))
