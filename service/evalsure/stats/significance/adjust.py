"""P-values corrected for how many were looked at."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from evalsure.stats.arrays import Floats, reject_where
from evalsure.stats.results import Caveats

AdjustMethod = Literal["holm", "bonferroni", "sidak", "bh", "by"]


@dataclass(frozen=True)
class Adjustment:
    method: str
    n: int
    adjusted: list[float]
    significant: list[bool]
    warnings: Caveats = ()


def adjust_p_values(p_values: Floats, *, method: AdjustMethod = "holm", alpha: float = 0.05) -> Adjustment:
    """Adjusted p-values, in input order.

    `holm` (Holm, 1979) and `bonferroni` (Dunn, 1961) bound the chance of any false discovery under any
    dependence, and `sidak` (Šidák, 1967) under independence. `bh` (Benjamini and Hochberg, 1995) bounds the
    expected share of false discoveries under independence or positive dependence, and `by` (Benjamini and
    Yekutieli, 2001) under any.
    """
    p = np.asarray(p_values, np.float64)
    reject_where(
        ~((p >= 0) & (p <= 1)),
        "p_values",
        lambda row: f"A p-value lies between 0 and 1, not at {p[row]:g}. Send fractions, not percentages.",
    )
    m = len(p)
    if method == "bonferroni":
        adjusted = m * p
    elif method == "sidak":
        with np.errstate(divide="ignore"):
            adjusted = -np.expm1(m * np.log1p(-p))
    else:
        order, ranks, adjusted = np.argsort(p), np.arange(1, m + 1), np.empty(m)
        if method == "holm":
            adjusted[order] = np.maximum.accumulate(p[order] * ranks[::-1])
        else:
            factor = m * (1 / ranks).sum() if method == "by" else m
            adjusted[order[::-1]] = np.minimum.accumulate((p[order] * (factor / ranks))[::-1])
    adjusted = np.clip(adjusted, p, 1.0)
    return Adjustment(method, m, adjusted.tolist(), (adjusted <= alpha).tolist())
