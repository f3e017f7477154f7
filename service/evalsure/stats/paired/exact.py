"""The tests that take over where the data is of their kind. Each is the default of its `tests/` route."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from evalsure.stats.paired.contrast import POWER, Contrast
from evalsure.stats.paired.pair import Pair
from evalsure.stats.planning.mcnemar import mcnemar_rows
from evalsure.stats.results import Caveat
from evalsure.stats.significance.evidence import Evidence, Question
from evalsure.stats.significance.mcnemar import mcnemar_evidence
from evalsure.stats.significance.wilcoxon import wilcoxon_evidence

_MOSTLY_TIES = Caveat(
    "many_ties",
    "The models tie on so many data sets that the typical difference is 0. Like the test, the difference "
    "shown describes only those where they differ.",
)


def _as_found(evidence: Evidence, scale: float = 1.0) -> Contrast:
    found = evidence.difference
    return Contrast(
        value=found.value and scale * found.value,
        test=evidence.method,
        p_value=evidence.p_value,
        limits=None
        if found.lower is None or found.upper is None
        else (scale * found.lower, scale * found.upper),
        interval=found.method,
        standard_error=found.standard_error and scale * found.standard_error,
        caveats=evidence.warnings,
    )


def _wilcoxon(pair: Pair, alpha: float) -> Contrast | None:
    """For rows that share no scale."""
    if pair.sample.has_one_scale or not (pair.rows and pair.differences):
        return None
    a, b = pair.rows
    contrast = _as_found(wilcoxon_evidence(a, b, Question(alpha)))
    if any(caveat.code == _MOSTLY_TIES.code for caveat in contrast.caveats):
        differs = pair.differences.without_noise()[0] != 0
        untied = _as_found(wilcoxon_evidence(a[differs], b[differs], Question(alpha)))
        return replace(untied, p_value=contrast.p_value, caveats=(_MOSTLY_TIES,))
    return contrast


def _mcnemar(pair: Pair, alpha: float) -> Contrast | None:
    """For independent trials with two outcomes, whatever those are worth."""
    if not (
        pair.factor == 1
        and pair.a.is_two_valued
        and pair.b.is_two_valued
        and pair.rows
        and pair.sample.is_simple
    ):
        return None
    (a, b), sample, span = pair.rows, pair.sample, pair.limits[1]
    if not span or pair.a.statistic.limits != pair.b.statistic.limits:
        return None
    only_a, only_b = int(sample.count_units(a > b)), int(sample.count_units(b > a))
    evidence = mcnemar_evidence(only_a, only_b, sample.n, Question(alpha), agree_about_zero=True)
    rows_needed = partial(_rows, only_a, only_b, sample.n, pair.a.statistic.sample.n, alpha, span)
    return replace(_as_found(evidence, span), rows_needed=rows_needed)


@lru_cache(maxsize=1024)
def _rows(
    only_a: int, only_b: int, trials: int, n_rows: int, alpha: float, span: float, threshold: float
) -> float | None:
    lead = (only_b - only_a if threshold > 0 else only_a - only_b) / trials
    discordance = (only_a + only_b) / trials
    if abs(threshold) >= span:
        return None
    needed = mcnemar_rows(lead, discordance, power=POWER, alpha=alpha, margin=abs(threshold) / span)
    return None if needed is None else needed * n_rows / trials


EXACT_TESTS: tuple[Callable[[Pair, float], Contrast | None], ...] = (_wilcoxon, _mcnemar)
