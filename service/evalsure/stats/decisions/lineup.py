"""The models on one set of rows, each as the metric's own statistic."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evalsure.stats.arrays import Floats, Ints, unit_scale
from evalsure.stats.decisions.studentized import is_evident
from evalsure.stats.errors import FieldPath, InvalidInputError, list_some, quote
from evalsure.stats.intervals.jackknife import Spread
from evalsure.stats.labels import Label, Labels
from evalsure.stats.metrics import METRICS, Metric, Predictions, Residuals, Scores, Statistic, Values
from evalsure.stats.metrics.average import Average
from evalsure.stats.metrics.classes import Classes
from evalsure.stats.results import Caveats
from evalsure.stats.sample import Sample

_LARGEST = 1e301
_FRACTION = re.compile(r"-?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)

FAMILY_OF = {
    name: family
    for family in ("classification", "scores", "regression", "mean")
    for name, metric in METRICS[family].items()
    if metric.higher_is_better is not None or family == "mean"
}


@dataclass(frozen=True, eq=False)
class Entrant:
    metric: Metric[Any]
    data: Predictions | Scores | Residuals | Values

    @cached_property
    def statistic(self) -> Statistic:
        return self.metric.statistic(self.data)

    @cached_property
    def value(self) -> float | None:
        value = self.statistic.value if self.data.sample.total_mass > 0 else None
        if value is not None and not np.isfinite(value):
            raise InvalidInputError("models", f"{self.metric.name} doesn't fit a double. Rescale the data.")
        return None if value is None else min(max(value, self.metric.low), self.metric.high)

    @cached_property
    def influence(self) -> Floats:
        return self.statistic.influence

    @property
    def spread(self) -> Spread:
        return self.statistic.spread

    @cached_property
    def width(self) -> float:
        """Of the range that the value is known to lie in."""
        low, high = self.statistic.limits
        return min(high, self.metric.high) - max(low, self.metric.low)

    @cached_property
    def is_skewed(self) -> bool:
        """Losses and shares are by nature. Values of an unknown kind are where they show it."""
        if self.metric.name != "mean" or np.isfinite(self.width):
            return True
        return is_evident(self.spread.skewness, self.data.sample.effective_units)

    @cached_property
    def denominator_error(self) -> float:
        """For R², the relative error of the target's variance, which all models divide by. Else 0."""
        if not (isinstance(self.data, Residuals) and self.metric.name == "r2"):
            return 0.0
        truth, sample = self.data.truth, self.data.sample
        deviations = np.where(sample.has_mass, truth - sample.mean(truth), 0.0)
        variance = Average((deviations / unit_scale(deviations)) ** 2, sample)
        return variance.spread.standard_error / (variance.value or np.inf)

    @cached_property
    def row_step(self) -> float:
        """How far one row moves the value by going from best to worst; 0 where nothing bounds that."""
        return sum(self.statistic.leverage)

    @cached_property
    def unit_step(self) -> float:
        """Likewise for a whole group. Without a bound, the most that any unit here has moved it."""
        sample = self.data.sample
        if self.row_step:
            rows_per_unit = sample.total_mass / sample.typical_weight / sample.effective_units
            return min(self.row_step * rows_per_unit, self.width)
        return float(np.abs(self.influence[sample.unit_counts > 0]).max())


@dataclass(frozen=True, eq=False)
class Lineup:
    metric: Metric[Any]
    sample: Sample
    entrants: Mapping[str, Entrant]
    """In order of name."""
    caveats: Caveats = ()

    def take(self, rows: Ints) -> "Lineup":
        sample = self.sample.take(rows)
        entrants = {
            # One sample for all, so that what it caches is worked out once.
            name: Entrant(self.metric, replace(entrant.data.take(rows), sample=sample))
            for name, entrant in self.entrants.items()
        }
        return replace(self, sample=sample, entrants=entrants)


def line_up(
    models: Mapping[str, Any],
    sample: Sample,
    metric: str = "mean",
    y_true: Labels | Floats | None = None,
    *,
    pos_label: Label | None = None,
    threshold: float | None = None,
    costs: Floats | None = None,
    split_sizes: tuple[float, float] | None = None,
) -> Lineup:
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

    entrants = {name: Entrant(definition, read(models[name])) for name in sorted(models)}
    for name, entrant in entrants.items():
        if definition.applies(entrant.data):
            continue
        if family == "scores":
            raise InvalidInputError(
                ("models", name), f"For {quote(name)}, {metric} needs {definition.needs}."
            )
        cure = "Send the cost of each [true][predicted] pair."
        if definition.needs == "pos_label" and isinstance(y_true, Labels):
            cure = f"Name the positive class, one of {list_some(y_true.names)}."
        raise InvalidInputError(definition.needs, f"{metric} needs {definition.needs}. {cure}")
    return Lineup(definition, sample, entrants, classes.caveats() if classes else ())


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
