"""What makes a comparison well posed. Nothing is guessed, and no field is silently ignored."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from evalsure.stats.decisions.results import Terms
from evalsure.stats.errors import FieldPath, InvalidInputError, conflict, list_some, quote
from evalsure.stats.metrics import Metric
from evalsure.stats.metrics.lineup import Lineup

# Below this, 1 − alpha over a family's size rounds to 1.
LEAST_ALPHA = 1e-12


def direction_of(metric: Metric[Any], higher_is_better: bool | None) -> bool:
    known = metric.higher_is_better
    if known is None:
        if higher_is_better is None:
            message = "higher_is_better is missing. Send true for a score or false for a loss."
            raise InvalidInputError("higher_is_better", message)
        return higher_is_better
    if higher_is_better not in (None, known):
        raise conflict(
            ("higher_is_better", "metric"),
            f"For {metric.name}, {'higher' if known else 'lower'} is better. Leave higher_is_better out.",
        )
    return known


def check_terms(terms: Terms, lineup: Lineup) -> None:
    models = lineup.data.keys()
    if terms.baseline is not None:
        check_known(terms.baseline, models, ("baseline",))
    if len(models) < (1 if terms.baseline is None and terms.worst_acceptable is not None else 2):
        raise InvalidInputError(
            "models", "Send two or more models, or one with worst_acceptable and no baseline."
        )
    if terms.alpha < LEAST_ALPHA:
        raise InvalidInputError("alpha", f"alpha is too small to work with. Use {LEAST_ALPHA:g} or more.")
    definition, limit = lineup.metric, terms.worst_acceptable
    span = f"{terms.metric} lies from {definition.low:g} to {definition.high:g}"
    if limit is not None and not definition.low <= limit <= definition.high:
        message = f"{span}, which {limit:g} is outside. Use the metric's own units, not percent."
        raise InvalidInputError("worst_acceptable", message)
    if not 0 <= terms.margin < definition.high - definition.low:
        message = f"{span}, so a margin of {terms.margin:g} decides nothing. Use its own units, not percent."
        raise InvalidInputError("margin", message)


def check_known(name: str, models: Collection[str], field: FieldPath) -> None:
    if name not in models:
        nearest = sorted(get_close_matches(name[:40], sorted(models), n=11, cutoff=0))
        message = f"{quote(name)} is not among the models. Add it there, or use one of {list_some(nearest)}."
        raise InvalidInputError(field, message)
