"""Each model's own value, and the order that those give."""

from dataclasses import replace

import numpy as np

from evalsure.stats.decisions.caveats import CaveatBook
from evalsure.stats.decisions.lineup import Entrant, Lineup
from evalsure.stats.decisions.results import Terms
from evalsure.stats.decisions.wording import named
from evalsure.stats.metrics import Values
from evalsure.stats.results import Caveat, Caveats, Estimate
from evalsure.stats.significance.friedman import mean_ranks

_WEIGHTLESS = "no row has any weight."


def in_order(lineup: Lineup, terms: Terms) -> dict[str, float | None]:
    """The names, best first, with their mean ranks where rows are data sets. Ties break by name."""
    entrants = lineup.entrants
    if terms.design == "datasets":
        scores = np.array([one.data.values for one in entrants.values() if isinstance(one.data, Values)])
        ranks = mean_ranks(scores, higher_is_better=terms.higher_is_better).tolist()
        return {name: rank for rank, name in sorted(zip(ranks, entrants, strict=True))}

    def badness(name: str) -> float:
        value = entrants[name].value
        return np.inf if value is None else -terms.sign * value

    return dict.fromkeys(sorted(entrants, key=badness))


def own_estimates(
    lineup: Lineup, alpha: float, book: CaveatBook, *, family_size: int = 1
) -> dict[str, Estimate]:
    """The metric's default intervals; simultaneous where `family_size` of them will be held to a limit."""
    estimates = {}
    for name, entrant in lineup.entrants.items():
        estimate, findings = lineup.metric.estimate(entrant.statistic, 1 - alpha / family_size)
        book.note("models", named(name), _as_sentences(findings, lineup.metric.name))
        suffix = "_bonferroni" if family_size > 1 and estimate.lower is not None else ""
        estimates[name] = replace(estimate, confidence=1 - alpha, method=estimate.method + suffix)
    return estimates


def why_undefined(entrant: Entrant) -> Caveats:
    if entrant.value is not None:
        return ()
    because = entrant.statistic.undefined_because if entrant.data.sample.total_mass else _WEIGHTLESS
    return (Caveat("undefined", f"{entrant.metric.name} is undefined, because {because}"),)


def _as_sentences(findings: Caveats, metric: str) -> Caveats:
    """A metric's findings continue its name."""
    return tuple(
        replace(found, message=f"{metric} is {found.message}")
        if found.message.startswith("undefined")
        else found
        for found in findings
    )
