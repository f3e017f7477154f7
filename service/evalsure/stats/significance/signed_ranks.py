"""Ranks, and how their sum is distributed when each gets a random sign."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.significance.evidence import Question

ZeroMethod = Literal["drop", "pratt", "split"]
WilcoxonMethod = Literal["auto", "exact", "normal"]

MAX_AUTO_EXACT = 200


@dataclass(frozen=True)
class SignedRanks:
    statistic: float
    p_value: float
    direction: float
    n_nonzero: int
    exact: bool


def mid_ranks(values: Floats) -> Floats:
    """Ranks from 1 within each row; equal values share the mean of theirs."""
    width = values.shape[-1]
    rows = np.atleast_2d(values)
    order = (rows.argsort() + width * np.arange(len(rows))[:, None]).ravel()
    ascending = rows.ravel()[order]
    is_edge = np.ones(len(order) + 1, bool)
    is_edge[1:-1] = ascending[1:] != ascending[:-1]
    is_edge[:: max(width, 1)] = True
    (edges,) = is_edge.nonzero()
    sizes = edges[1:] - edges[:-1]
    ranks = np.empty(len(order))
    ranks[order] = (edges[:-1] % width + (sizes + 1) / 2).repeat(sizes)
    return ranks.reshape(values.shape)


def signed_ranks(
    differences: Floats, question: Question, zero_method: ZeroMethod = "drop", method: WilcoxonMethod = "auto"
) -> SignedRanks:
    """W⁺ and its p-value, for differences whose ties are exact."""
    nonzero = differences[differences != 0]
    n_zeros = 0 if zero_method == "drop" else len(differences) - len(nonzero)
    ranks = mid_ranks(np.abs(nonzero)) + n_zeros
    plus, minus = float(ranks[nonzero > 0].sum()), float(ranks[nonzero < 0].sum())
    shared = n_zeros * (n_zeros + 1) / 4 if zero_method == "split" else 0.0
    exact = method == "exact" or (method == "auto" and len(ranks) <= MAX_AUTO_EXACT)
    if len(ranks) == 0:
        p_value = 1.0
    elif exact:
        doubled = np.sort(2 * ranks).astype(np.int64)
        step = int(np.gcd.reduce(doubled))
        mass = _lower_masses(doubled // step, round(2 * min(plus, minus)) // step)
        near, far = float(mass.sum()), 1 - float(mass[:-1].sum())
        less, greater = (near, far) if plus <= minus else (far, near)
        p_value = question.p_value(less=less, greater=greater)
    else:
        squares = float(ranks @ ranks) + shared * (n_zeros + 1)
        p_value = question.normal_p_value((plus - minus) / math.sqrt(squares))
    return SignedRanks(plus + shared, p_value, plus - minus, len(ranks), exact)


@lru_cache(maxsize=256)
def largest_rejected_sum(n: int, tail: float, *, exact: bool) -> int:
    """The largest w with P(W⁺ ≤ w) ≤ `tail`, for n untied ranks; −1 where there is none."""
    if exact:
        cumulative = np.cumsum(_lower_masses(np.arange(1, n + 1), n * (n + 1) // 4))
        return int(np.searchsorted(cumulative, tail, side="right")) - 1
    std = math.sqrt(n * (n + 1) * (2 * n + 1) / 24)
    return math.floor(max(n * (n + 1) / 4 + float(special.ndtri(tail)) * std, -1))


def _lower_masses(ranks: Ints, up_to: int) -> Floats:
    """P(sum = 0), …, P(sum = `up_to`) for a random subset of the ascending whole `ranks`."""
    ways = np.zeros(up_to + 1)
    ways[0] = 1.0
    reached, halvings = 0, len(ranks)
    for count, rank in enumerate(ranks[ranks <= up_to].tolist(), 1):
        reached = min(reached + rank, up_to)
        ways[rank : reached + 1] += ways[: reached + 1 - rank]
        if count % 512 == 0:
            ways *= 2.0**-512
            halvings -= 512
    return np.ldexp(ways, -halvings)
