"""Several models on one set of rows, each as the metric's own statistic."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from evalsure.stats.arrays import Floats, Ints, common_length
from evalsure.stats.errors import FieldPath, InvalidInputError, conflict, list_some, quote
from evalsure.stats.labels import Label, Labels
from evalsure.stats.metrics import METRICS, Metric, Predictions, Residuals, Scores, Statistic, Values
from evalsure.stats.metrics.classes import Classes
from evalsure.stats.metrics.evaluation import slice_rows
from evalsure.stats.paired.contrast import Contrast
from evalsure.stats.paired.entrant import Entrant
from evalsure.stats.paired.pairing import contrast_of
from evalsure.stats.results import Caveats, Estimate
from evalsure.stats.sample import Sample

_LARGEST = 1e301
_FRACTION = re.compile(r"-?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)
_FAMILIES_USING = {"threshold": ("classification",), "pos_label": ("classification", "scores")}

FAMILY_OF = {
    name: family
    for family in ("classification", "scores", "regression", "mean")
    for name, metric in METRICS[family].items()
    if metric.higher_is_better is not None or family == "mean"
}


@dataclass(frozen=True, eq=False)
class Lineup:
    metric: Metric[Any]
    sample: Sample
    data: Mapping[str, Any]
    """Each model's columns as the metric reads them, in order of name."""
    slices: Sequence[tuple[str, Label, Ints]] = ()
    """Each slicing column's name, each of its labels, and that label's rows."""
    caveats: Caveats = ()
    by_ranks: bool = False
    """Whether rows are data sets, whose scores share no scale."""

    @cached_property
    def _entrants(self) -> dict[str, Entrant]:
        return {name: Entrant(self.metric, data) for name, data in self.data.items()}

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        return {name: entrant.statistic for name, entrant in self._entrants.items()}

    @cached_property
    def values(self) -> dict[str, float | None]:
        return {name: entrant.value for name, entrant in self._entrants.items()}

    def estimate(self, name: str, confidence: float) -> tuple[Estimate, Caveats]:
        return self.metric.estimate(self.statistics[name], confidence)

    def contrast(self, first: str, second: str, alpha: float) -> Contrast:
        """The first model less the second."""
        return contrast_of(self._entrants[first], self._entrants[second], alpha, by_ranks=self.by_ranks)

    def take(self, rows: Ints) -> "Lineup":
        # One sample for all, so that what it caches is worked out once.
        sample = self.sample.take(rows)
        data = {name: replace(data.take(rows), sample=sample) for name, data in self.data.items()}
        return replace(self, sample=sample, data=data, slices=())


def line_up(
    models: Mapping[str, Any],
    *,
    metric: str | None = None,
    design: str = "test_set",
    y_true: Labels | Floats | None = None,
    pos_label: Label | None = None,
    threshold: float | None = None,
    costs: Floats | None = None,
    slices: Mapping[str, Labels] | None = None,
    groups: Labels | None = None,
    counts: Floats | None = None,
    weights: Floats | None = None,
    n_train: float | None = None,
    n_test: float | None = None,
) -> Lineup:
    metric = metric or "mean"
    if metric not in FAMILY_OF:
        nearest = get_close_matches(metric[:40], FAMILY_OF, n=10, cutoff=0)
        raise InvalidInputError(
            "metric", f"{quote(metric)} can't be compared. Use one of {list_some(nearest)}."
        )
    if not models:
        raise InvalidInputError("models", "There is no model. Send two or more, or one with a floor.")
    per_row = {"groups": groups, "counts": counts, "weights": weights}
    optional = {"y_true": y_true, "pos_label": pos_label, "threshold": threshold, **per_row}
    _check_fields(metric, design, optional | {"n_train": n_train, "n_test": n_test})
    n_rows = common_length(y_true=y_true, models=models, slices=slices, **per_row)
    sample = Sample.of(n_rows, counts=counts, weights=weights, groups=groups)
    split_sizes = (n_train, n_test) if n_train and n_test else None
    family = FAMILY_OF[metric]
    definition = METRICS[family][metric]
    if not isinstance(y_true, Labels):
        _check_subtractable([*models.values(), *([] if y_true is None else [y_true])])
    classes = None
    if isinstance(y_true, Labels) and family == "classification":
        columns: dict[FieldPath, Labels] = {("y_true",): y_true}
        if threshold is None:
            _check_not_scores(models, y_true)
            columns |= {("models", name): models[name] for name in sorted(models)}
        classes = Classes.of(columns)

    def read(column: Any) -> Predictions | Scores | Residuals | Values:
        if y_true is None:
            return Values(np.asarray(column, np.float64), sample, split_sizes)
        if not isinstance(y_true, Labels):
            return Residuals.of(y_true, column, sample)
        if classes is None:
            return Scores.of(y_true, column, sample, pos_label=pos_label)
        return Predictions.of(
            y_true, column, sample, threshold=threshold, classes=classes, pos_label=pos_label, costs=costs
        )

    data = {name: read(models[name]) for name in sorted(models)}
    for name in data:
        if definition.applies(data[name]):
            continue
        if family == "scores":
            raise InvalidInputError(
                ("models", name), f"For {quote(name)}, {metric} needs {definition.needs}."
            )
        cure = "Send the cost of each [true][predicted] pair."
        if definition.needs == "pos_label" and isinstance(y_true, Labels):
            cure = f"Name the positive class, one of {list_some(y_true.names)}."
        raise InvalidInputError(definition.needs, f"{metric} needs {definition.needs}. {cure}")
    lineup = Lineup(definition, sample, data, (), classes.caveats() if classes else (), design == "datasets")
    occurred = None if counts is None or counts.all() else counts.nonzero()[0]
    lineup = lineup if occurred is None else lineup.take(occurred)
    return replace(lineup, slices=list(slice_rows(slices, occurred)))


def _check_fields(metric: str, design: str, fields: Mapping[str, object]) -> None:
    """`fields` holds the optional ones, None where absent."""
    given = {name for name, value in fields.items() if value is not None}
    if design != "test_set" and (unfit := sorted(given & {"y_true", "groups", "counts", "weights"})):
        raise conflict(
            ("design", *unfit),
            f"With the design {design}, each row is one score of each model, so {' and '.join(unfit)} can't "
            "apply. Leave out one or the other.",
        )
    if design != "test_set" and metric != "mean":
        message = f"With the design {design}, send each row's {metric} and higher_is_better, and no metric."
        raise conflict(("design", "metric"), message)
    if ("y_true" in given) == (metric == "mean"):
        if metric == "mean":
            raise conflict(("metric", "y_true"), "With y_true, name a metric such as accuracy or mse.")
        raise InvalidInputError(
            "y_true",
            f"y_true is missing, and {metric} needs it. If models holds each row's score already, leave "
            "metric out and send higher_is_better.",
        )
    sizes = ("n_train", "n_test")
    if design == "resampling" and (missing := [name for name in sizes if name not in given]):
        message = "The design resampling needs n_train and n_test: the rows on each side of a split."
        raise conflict(missing, message)
    if design != "resampling" and (unused := [name for name in sizes if name in given]):
        message = f"{' and '.join(unused)} can't apply to the design {design}. Send the design resampling."
        raise conflict((*unused, "design"), message)
    for name, families in _FAMILIES_USING.items():
        if name in given and FAMILY_OF[metric] not in families:
            raise conflict((name, "metric"), f"The metric {metric} doesn't use {name}. Leave it out.")


def _check_not_scores(models: Mapping[str, Labels], y_true: Labels) -> None:
    """A file's scores can be read as labels. Models that are then always wrong would tie, and pass."""

    def fractions(column: Labels) -> list[Label]:
        return [label for label in column.names if isinstance(label, str) and _FRACTION.fullmatch(label)]

    if fractions(y_true):
        return
    for name in sorted(models):
        found = fractions(models[name])
        if 2 * len(found) > models[name].n_levels:
            raise InvalidInputError(
                ("models", name),
                f"{quote(name)} holds scores such as {quote(found[0])}, and the metric needs class labels. "
                "Send threshold, or choose a metric of scores such as roc_auc.",
            )


def _check_subtractable(columns: list[Floats]) -> None:
    if max(float(np.abs(column).max()) for column in columns) > _LARGEST:
        message = f"Values past {_LARGEST:g} leave no room for their differences and intervals. Rescale them."
        raise InvalidInputError("models", message)
