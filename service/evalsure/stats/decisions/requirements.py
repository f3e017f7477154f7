"""What makes a comparison well posed. Nothing is guessed, and no field is silently ignored."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

from evalsure.stats.decisions.lineup import FAMILY_OF
from evalsure.stats.decisions.results import Design, Terms
from evalsure.stats.errors import Fault, FieldPath, InvalidInputError, list_some, quote
from evalsure.stats.metrics import METRICS

# Below this, 1 − alpha over a family's size rounds to 1.
LEAST_ALPHA = 1e-12

_FAMILIES_USING = {"threshold": ("classification",), "pos_label": ("classification", "scores")}


def direction_of(metric: str, higher_is_better: bool | None) -> bool:
    if metric not in FAMILY_OF:
        nearest = get_close_matches(metric[:40], FAMILY_OF, n=10, cutoff=0)
        raise InvalidInputError(
            "metric", f"{quote(metric)} can't be compared. Use one of {list_some(nearest)}."
        )
    known = METRICS[FAMILY_OF[metric]][metric].higher_is_better
    if known is None:
        if higher_is_better is None:
            message = "higher_is_better is missing. Send true for a score or false for a loss."
            raise InvalidInputError("higher_is_better", message)
        return higher_is_better
    if higher_is_better not in (None, known):
        raise _conflict(
            ("higher_is_better", "metric"),
            f"For {metric}, {'higher' if known else 'lower'} is better. Leave higher_is_better out.",
        )
    return known


def check_fields(metric: str, design: Design, fields: Mapping[str, object]) -> None:
    """`fields` holds the optional ones, None where absent."""
    given = {name for name, value in fields.items() if value is not None}
    if design != "test_set" and (unfit := sorted(given & {"y_true", "groups", "counts", "weights"})):
        raise _conflict(
            ("design", *unfit),
            f"With the design {design}, each row is one score of each model, so {' and '.join(unfit)} can't "
            "apply. Leave out one or the other.",
        )
    if design != "test_set" and metric != "mean":
        message = f"With the design {design}, send each row's {metric} and higher_is_better, and no metric."
        raise _conflict(("design", "metric"), message)
    if ("y_true" in given) == (metric == "mean"):
        if metric == "mean":
            raise _conflict(("metric", "y_true"), "With y_true, name a metric such as accuracy or mse.")
        raise InvalidInputError(
            "y_true",
            f"y_true is missing, and {metric} needs it. If models holds each row's score already, leave "
            "metric out and send higher_is_better.",
        )
    sizes = ("n_train", "n_test")
    if design == "resampling" and (missing := [name for name in sizes if name not in given]):
        message = "The design resampling needs n_train and n_test: the rows on each side of a split."
        raise _conflict(missing, message)
    if design != "resampling" and (unused := [name for name in sizes if name in given]):
        message = f"{' and '.join(unused)} can't apply to the design {design}. Send the design resampling."
        raise _conflict((*unused, "design"), message)
    for name, families in _FAMILIES_USING.items():
        if name in given and FAMILY_OF[metric] not in families:
            raise _conflict((name, "metric"), f"The metric {metric} doesn't use {name}. Leave it out.")


def check_terms(terms: Terms, models: Collection[str]) -> None:
    if terms.baseline is not None:
        check_known(terms.baseline, models, ("baseline",))
    if len(models) < (1 if terms.baseline is None and terms.worst_acceptable is not None else 2):
        raise InvalidInputError(
            "models", "Send two or more models, or one with worst_acceptable and no baseline."
        )
    if terms.alpha < LEAST_ALPHA:
        raise InvalidInputError("alpha", f"alpha is too small to work with. Use {LEAST_ALPHA:g} or more.")
    definition, limit = METRICS[FAMILY_OF[terms.metric]][terms.metric], terms.worst_acceptable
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


def _conflict(fields: Collection[str], message: str) -> InvalidInputError:
    return InvalidInputError.of(Fault((name,), message) for name in fields)
