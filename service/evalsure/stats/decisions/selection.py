"""Choosing among fitted candidates, and what to expect of the one that is chosen."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from evalsure.stats.arrays import Floats
from evalsure.stats.decisions.best_set import best_set
from evalsure.stats.decisions.caveats import CaveatBook
from evalsure.stats.decisions.optimism import selected_risk
from evalsure.stats.decisions.requirements import LEAST_ALPHA, check_known
from evalsure.stats.decisions.results import Terms
from evalsure.stats.decisions.standings import in_order, own_estimates
from evalsure.stats.decisions.summary import describe_best_set, with_doubts
from evalsure.stats.decisions.wording import counted, named, number, with_interval
from evalsure.stats.errors import InvalidInputError, list_some
from evalsure.stats.labels import Labels
from evalsure.stats.metrics.lineup import Lineup, line_up
from evalsure.stats.results import Caveat, Caveats, Estimate


@dataclass(frozen=True)
class Candidate:
    model: str
    risk: Estimate
    gap: float | None
    train_risk: float | None
    complexity: float | None
    in_best_set: bool


@dataclass(frozen=True)
class Selection:
    summary: str
    best: str
    best_set: tuple[str, ...]
    one_standard_error: str | None
    selected_risk: Estimate
    candidates: tuple[Candidate, ...]
    n: int
    seed: int
    warnings: Caveats


def select(
    models: Mapping[str, Floats],
    *,
    complexity: Mapping[str, float] | None = None,
    train_risk: Mapping[str, float] | None = None,
    groups: Labels | None = None,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    seed: int = 0,
) -> Selection:
    """Pick the candidate with the lowest mean validation loss, and estimate its risk without that luck.

    `one_standard_error` is the rule of Breiman, Friedman, Olshen and Stone (1984). Candidates must be
    fixed before these rows were seen, and rows, or `groups`, are assumed to be independent.
    """
    complexity, train_risk, alpha = complexity or {}, train_risk or {}, 1 - confidence
    _check(models, complexity, train_risk, alpha)
    lineup, book = line_up(models, groups=groups), CaveatBook()
    sample = lineup.sample
    terms = Terms(metric="mean", higher_is_better=False, alpha=alpha)
    book.note("sample", "", sample.caveats())
    ranked = list(in_order(lineup, terms))
    risks, unbeaten = own_estimates(lineup, alpha, book), best_set(lineup, ranked, terms, {})
    candidates = tuple(
        Candidate(
            model=name,
            risk=risks[name],
            gap=(risks[name].value or 0.0) - train_risk[name] if name in train_risk else None,
            train_risk=train_risk.get(name),
            complexity=complexity.get(name),
            in_best_set=name in unbeaten,
        )
        for name in ranked
    )
    for candidate in reversed(candidates):
        book.note(
            "models", named(candidate.model), _overfit(candidate, lineup, alpha / max(1, len(train_risk)))
        )
    best = ranked[0]
    expected = selected_risk(models, best, risks[best], sample, n_resamples=n_resamples, seed=seed)
    simplest = _simplest_near_best(candidates) if complexity else None
    return Selection(
        summary=with_doubts(
            _sentences(candidates, expected, simplest, sample.n),
            book.codes("sample") | book.codes_about(named(best)),
        ),
        best=best,
        best_set=tuple(name for name in ranked if name in unbeaten),
        one_standard_error=simplest,
        selected_risk=expected,
        candidates=candidates,
        n=sample.n,
        seed=seed,
        warnings=book.merged(),
    )


def _check(
    models: Mapping[str, Floats],
    complexity: Mapping[str, float],
    train_risk: Mapping[str, float],
    alpha: float,
) -> None:
    if not models:
        raise InvalidInputError("models", "There is no candidate. Send each one's loss per validation row.")
    for field, numbers in (("complexity", complexity), ("train_risk", train_risk)):
        for name in sorted(numbers):
            check_known(name, models, (field, name))
    if complexity and (missing := sorted(models.keys() - complexity.keys())):
        raise InvalidInputError(
            "complexity", f"complexity lacks {list_some(missing)}. Give every candidate one."
        )
    if not LEAST_ALPHA <= alpha <= 1 - LEAST_ALPHA:
        raise InvalidInputError("confidence", "confidence is too near 0 or 1. Use a level such as 0.95.")


def _simplest_near_best(candidates: tuple[Candidate, ...]) -> str:
    """Of equally simple ones, the one with the lower loss."""
    best = candidates[0].risk
    limit = (best.value or 0.0) + (best.standard_error or 0.0)
    near = [one for one in candidates if (one.risk.value or 0.0) <= limit + 4 * math.ulp(limit)]
    return min(near, key=lambda one: one.complexity or 0.0).model


def _overfit(candidate: Candidate, lineup: Lineup, alpha: float) -> Caveats:
    if candidate.train_risk is None:
        return ()
    risk, _ = lineup.estimate(candidate.model, 1 - alpha)
    if risk.lower is None or risk.lower <= candidate.train_risk + 4 * math.ulp(candidate.train_risk):
        return ()
    message = (
        f"the validation loss, {with_interval(candidate.risk, candidate.train_risk)}, is clearly above the "
        f"training loss of {number(candidate.train_risk, 4)}. Regularise, simplify or train on more rows, "
        "and check that both sets of rows come from the same source."
    )
    return (Caveat("overfit", message),)


def _sentences(
    candidates: tuple[Candidate, ...], expected: Estimate, simplest: str | None, n: int
) -> list[str]:
    best, rows = candidates[0], counted(n, "validation row")
    if len(candidates) == 1:
        return [
            f"{named(best.model)}, the only candidate, has a mean loss of {with_interval(expected)} on {rows}"
        ]
    seen = best.risk.value or 0.0
    loss = with_interval(expected)
    if number(seen) != number(expected.value or 0.0):
        loss = f"{number(seen)}; allowing for the luck of being chosen, expect {loss}"
    sentences = [
        f"On {rows}, {named(best.model)} has the lowest mean loss of {len(candidates):,} candidates, {loss}",
        describe_best_set(
            [one.model for one in candidates if one.in_best_set],
            [one.model for one in candidates if not one.in_best_set],
        ),
    ]
    if simplest not in (None, best.model):
        sentences.append(f"{named(simplest or '')} is simpler, and within one standard error of the best")
    return sentences
