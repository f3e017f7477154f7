"""Coverage, width and warnings of one scenario, through the functions that answer the routes."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from calibration.intervals.designs import Design, Population
from calibration.intervals.populations import Columns, Model
from calibration.study import Rate
from evalsure.stats import metrics
from evalsure.stats.labels import Labels
from evalsure.stats.metrics.evaluation import Evaluation, Options

COVERAGE, MOST_COVERAGE_IF_EASY, WARNED_IF_SHORT, MOST_WARNED_IF_EASY = 0.935, 0.98, 0.9, 0.1
# The usual interval is there for scale, and its bootstrap is slow, so it runs on one trial in this many.
USUAL_EVERY = 10
_USUAL_RESAMPLES = 300
_USUAL = {
    "classification": ("bootstrap",),
    "scores": ("delong", "t", "bootstrap"),
    "probabilities": ("delong", "t"),
    "regression": ("t", "bootstrap"),
    "mean": ("t",),
}
_USUAL_METHODS = ("delong", "delong_jackknife", "t", "percentile_bootstrap")


@dataclass(frozen=True)
class Coverage:
    route: str
    model: str
    design: str
    metric: str
    is_easy: bool
    ours: Rate
    width: float
    warned: Rate
    """Responses with a warning about this metric, or about the sample as a whole."""
    usual: Rate | None
    usual_width: float

    @property
    def covers(self) -> bool:
        return self.ours.at_least(COVERAGE)

    @property
    def holds(self) -> bool:
        if self.is_easy:
            return (
                self.covers
                and self.ours.at_most(MOST_COVERAGE_IF_EASY)
                and self.warned.at_most(MOST_WARNED_IF_EASY)
            )
        return self.covers or self.warned.at_least(WARNED_IF_SHORT)


def _answer(route: str, columns: Columns, options: Options) -> Evaluation:
    if route == "mean":
        return metrics.mean_metrics(columns["values"], options=options)
    if route == "regression":
        return metrics.regression_metrics(columns["y_true"], columns["y_pred"], options=options)
    y_true = Labels.of(columns["y_true"])
    if route == "scores":
        return metrics.score_metrics(y_true, columns["y_score"], options=options)
    if route == "probabilities":
        labels = Labels.of(np.arange(columns["y_proba"].shape[1]))
        return metrics.probability_metrics(y_true, columns["y_proba"], labels, options=options)
    binary = {"labels": Labels.of([0, 1]), "costs": np.array([[0.0, 1], [10, 0]])}
    extra = binary if "expected_cost" in options.metrics else {}
    return metrics.classification_metrics(
        y_true=y_true, y_pred=Labels.of(columns["y_pred"]), **extra, options=options
    )


def _usual(route: str, columns: Columns, options: Options) -> dict:
    """Each metric's textbook interval, ignoring groups."""
    found, left = {}, list(options.metrics)
    for interval in _USUAL[route]:
        asked = replace(options, groups=None, metrics=left, interval=interval, n_resamples=_USUAL_RESAMPLES)
        estimates = _answer(route, columns, asked).metrics
        found |= {name: estimate for name, estimate in estimates.items() if estimate.method in _USUAL_METHODS}
        if not (left := [name for name in left if name not in found]):
            break
    return found


def _is_warned(metric: str, result: Evaluation) -> bool:
    return any(
        w.code == "few_groups" or metric in w.message.split(":")[0].split(", ") for w in result.warnings
    )


def measure(model: Model, design: Design, generator: np.random.Generator, trials: int) -> list[Coverage]:
    population = Population(model, design, generator)
    truth, is_easy = population.truth, model.is_easy and design.is_easy
    ours, usual, warned = defaultdict(list), defaultdict(list), defaultdict(list)
    for trial in range(trials):
        columns, groups, weights = population.draw(generator)
        groups = None if groups is None else Labels.of(groups)
        options = Options(groups=groups, weights=weights, metrics=list(truth), seed=trial)
        result = _answer(model.route, columns, options)
        for name, estimate in result.metrics.items():
            if estimate.value is not None:
                ours[name].append((estimate.lower, estimate.upper))
                warned[name].append(bool(result.warnings) if is_easy else _is_warned(name, result))
        if trial % USUAL_EVERY == 0:
            for name, estimate in _usual(model.route, columns, options).items():
                usual[name].append((estimate.lower, estimate.upper))

    def judged(ends: list, true_value: float) -> tuple[Rate | None, float]:
        if not ends:
            return None, np.nan
        lower, upper = np.array(ends, float).T
        lower, upper = np.nan_to_num(lower, nan=-np.inf), np.nan_to_num(upper, nan=np.inf)
        return Rate.of((lower <= true_value) & (true_value <= upper)), float(np.median(upper - lower))

    return [
        Coverage(
            model.route,
            model.name,
            str(design),
            name,
            is_easy,
            *judged(ours[name], value),
            Rate.of(warned[name]),
            *judged(usual[name], value),
        )
        for name, value in truth.items()
    ]
