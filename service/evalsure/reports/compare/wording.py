"""What every format says about a comparison."""

from evalsure.reports.numbers import percent, plain
from evalsure.reports.page import Badge, Tone, in_words, listed
from evalsure.reports.text import shortened
from evalsure.schemas.decisions import CompareResult, Comparison, RankedModel

VERDICTS = {
    "worse": Badge("worse", "bad"),
    "inconclusive": Badge("inconclusive", "unsure"),
    "non_inferior": Badge("non-inferior", "fine"),
    "better": Badge("better", "good"),
}
"""In the order of concern."""

_GATES: dict[str, tuple[str, Tone]] = {
    "pass": ("Gate passed", "good"),
    "fail": ("Gate failed", "bad"),
    "inconclusive": ("Gate inconclusive", "unsure"),
}
_ROWS = {"test_set": "Rows", "resampling": "Splits", "datasets": "Data sets"}
_DESIGNS = {
    "test_set": "Every model is scored on the same test rows, and compared row by row.",
    "resampling": "Rows are splits of one data set. The tests allow for their overlapping training sets.",
    "datasets": "Rows are data sets. Models are ranked within each, and ordered by mean rank.",
}
_TESTS = {
    "mcnemar_exact": "McNemar's exact test, on the rows where the models disagree",
    "paired_t": "The paired t-test",
    "clustered_t": "The paired t-test, with whole groups as its units",
    "corrected_t": "Nadeau and Bengio's corrected t-test",
    "delong": "DeLong's test of two AUCs",
    "paired_jackknife": "A t-test whose error comes from leaving out each row or group",
    "wilcoxon_exact": "Wilcoxon's exact signed-rank test",
    "wilcoxon_normal": "Wilcoxon's signed-rank test",
    "sign": "The sign test",
}
_MOST_REASONS = 5


def headline(result: CompareResult) -> tuple[str, Tone]:
    if result.gate:
        return _GATES[result.gate]
    leaders = [ranked.model for ranked in result.ranking if ranked.in_best_set]
    if len(leaders) == 1:
        first = shortened(leaders[0], 60)
        beaten = sum(
            leaders[0] in (c.model, c.baseline) and is_different(c, result) for c in result.comparisons
        )
        if beaten == len(result.ranking) - 1:
            return f"{first} is the best", "neutral"
        return f"{first} leads", "neutral"
    return "No clear winner", "neutral"


def is_different(comparison: Comparison, result: CompareResult) -> bool:
    return comparison.p_adjusted is not None and comparison.p_adjusted <= result.alpha


def reasons(result: CompareResult) -> list[str]:
    given = [reason for reason in result.gate_reasons if reason not in result.summary]
    if len(given) <= _MOST_REASONS + 1:
        return given
    return [*given[:_MOST_REASONS], f"And {len(given) - _MOST_REASONS:,} more, in the JSON result."]


def standing(ranked: RankedModel, result: CompareResult) -> Badge:
    if ranked.acceptable is False:
        return Badge("unacceptable", "bad")
    if result.worst_acceptable is not None:
        if ranked.model == result.baseline:
            return Badge("", "neutral")
        return Badge("acceptable", "good") if ranked.acceptable else Badge("undecided", "unsure")
    return Badge("in best set", "fine") if ranked.in_best_set else Badge("", "neutral")


def direction(result: CompareResult) -> str:
    return f"{'higher' if result.higher_is_better else 'lower'} is better"


def facts(result: CompareResult) -> list[tuple[str, str]]:
    stated = {
        "Metric": f"{in_words(result.metric)}, {direction(result)}",
        _ROWS[result.design]: f"{result.n:,}",
        "Groups": result.n_groups and f"{result.n_groups:,}",
        "Baseline": result.baseline is not None and shortened(result.baseline, 40),
        "Margin": result.margin and plain(result.margin),
        "Worst acceptable": result.worst_acceptable is not None and plain(result.worst_acceptable),
        "Confidence": percent(1 - result.alpha),
    }
    return [(name, value) for name, value in stated.items() if value]


def methods(result: CompareResult) -> list[tuple[str, str]]:
    comparisons = [*result.comparisons, *(c for part in result.slices for c in part.comparisons)]
    stated = {
        "Design": _DESIGNS[result.design],
        "Model intervals": listed([ranked.estimate.method for ranked in result.ranking]),
        "Tests": listed([_test_name(comparison.method) for comparison in comparisons]),
        "Difference intervals": listed([comparison.difference.method for comparison in comparisons]),
        "Correction": comparisons and f"{result.correction.capitalize()}, at alpha {plain(result.alpha)}",
    }
    return [(name, value) for name, value in stated.items() if value]


def _test_name(method: str) -> str:
    return f"{_TESTS[method]} ({method})" if method in _TESTS else method
