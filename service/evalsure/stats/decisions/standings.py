"""Each model's own value, and the order that those give."""

from dataclasses import replace

import numpy as np

from evalsure.stats.decisions.caveats import CaveatBook
from evalsure.stats.decisions.results import Terms
from evalsure.stats.decisions.wording import named
from evalsure.stats.metrics.lineup import Lineup
from evalsure.stats.results import Caveat, Caveats, Estimate
from evalsure.stats.significance.friedman import mean_ranks

_WEIGHTLESS = "no row has any weight."


def in_order(lineup: Lineup, terms: Terms) -> dict[str, float | None]:
    """The names, best first, with their mean ranks where rows are data sets. Ties break by name."""
    if terms.design == "datasets":
        scores = np.array([data.values for data in lineup.data.values()])
        ranks = mean_ranks(scores, higher_is_better=terms.higher_is_better).tolist()
        return {name: rank for rank, name in sorted(zip(ranks, lineup.data, strict=True))}

    def badness(name: str) -> float:
        value = lineup.values[name]
        return np.inf if value is None else -terms.sign * value

    return dict.fromkeys(sorted(lineup.data, key=badness))


def own_estimates(
    lineup: Lineup, alpha: float, book: CaveatBook, *, family_size: int = 1
) -> dict[str, Estimate]:
    """The metric's default intervals; simultaneous where `family_size` of them will be held to a limit."""
    estimates = {}
    for name in lineup.data:
        estimate, findings = lineup.estimate(name, 1 - alpha / family_size)
        book.note("models", named(name), _as_sentences(findings, lineup.metric.name))
        suffix = "_bonferroni" if family_size > 1 and estimate.lower is not None else ""
        estimates[name] = replace(estimate, confidence=1 - alpha, method=estimate.method + suffix)
    return estimates


def why_undefined(lineup: Lineup, name: str) -> Caveats:
    if lineup.values[name] is not None:
        return ()
    because = lineup.statistics[name].undefined_because if lineup.sample.total_mass else _WEIGHTLESS
    return (Caveat("undefined", f"{lineup.metric.name} is undefined, because {because}"),)


def _as_sentences(findings: Caveats, metric: str) -> Caveats:
    """A metric's findings continue its name."""
    return tuple(
        replace(found, message=f"{metric} is {found.message}")
        if found.message.startswith("undefined")
        else found
        for found in findings
    )
