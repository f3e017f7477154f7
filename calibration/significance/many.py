"""Many models, or many p-values: a false alarm is any false finding among them."""

from functools import partial
from itertools import combinations
from types import SimpleNamespace

import numpy as np
from scipy import special

from calibration.significance.trial import ALPHA, Contest, Data, cell
from evalsure.stats.significance import adjust_p_values, friedman_test


def benchmark(k: int, n: int, generator: np.random.Generator, differ: bool) -> Data:
    """Scores to three decimals, on data sets that differ in difficulty and in noise."""
    noise = generator.normal(size=(k, n))
    noise[0] += differ * 4 / n**0.5
    scores = (generator.uniform(0.6, 0.9, n) + 0.01 * generator.lognormal(0, 0.5, n) * noise).round(3)
    return ({f"m{place}": row for place, row in enumerate(scores)},)


def any_pair(post_hoc: str, models: dict[str, np.ndarray]) -> SimpleNamespace:
    result = friedman_test(models, higher_is_better=True, post_hoc=post_hoc)
    return SimpleNamespace(
        significant=any(pair.significant for pair in result.pairs), warnings=result.warnings
    )


def any_plain_t(models: dict[str, np.ndarray]) -> bool:
    gaps = np.array([a - b for a, b in combinations(models.values(), 2)])
    n = gaps.shape[1]
    reach = -special.stdtrit(n - 1, ALPHA / 2) * gaps.std(axis=1, ddof=1) / n**0.5
    return bool((np.abs(gaps.mean(axis=1)) > reach).any())


def p_values(correlation: float, generator: np.random.Generator, differ: bool) -> Data:
    z = correlation**0.5 * generator.normal() + (1 - correlation) ** 0.5 * generator.normal(size=20)
    z[0] += 3.5 * differ
    return (2 * special.ndtr(-np.abs(z)),)


def any_adjusted(p: np.ndarray) -> SimpleNamespace:
    return SimpleNamespace(significant=any(adjust_p_values(p).significant), warnings=())


# The overall test is the same whatever the post-hoc method, and Nemenyi's is the quicker.
OVERALL = partial(friedman_test, higher_is_better=True, post_hoc="nemenyi")
FRIEDMAN = {"friedman": Contest(OVERALL, "t on every pair", any_plain_t)}
HOLM = {"friedman, any pair": Contest(partial(any_pair, "wilcoxon_holm"), "t on every pair", any_plain_t)}
ADJUST = {"adjust": Contest(any_adjusted, "no correction", lambda p: bool(p.min() <= ALPHA))}

CELLS = [
    *(
        cell(f"{k} models, {n} data sets", partial(benchmark, k, n), contests)
        for k, n, contests in (
            (3, 4, FRIEDMAN),
            (3, 10, FRIEDMAN | HOLM),
            (5, 15, FRIEDMAN | HOLM),
            (10, 30, FRIEDMAN),
        )
    ),
    *(
        cell(f"20 p-values, correlation {correlation}", partial(p_values, correlation), ADJUST, quick=True)
        for correlation in (0, 0.5)
    ),
]
