"""The mean of any per-example loss or score, or of one score per resampling split."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, Ints, unit_scale
from evalsure.stats.errors import Fault, InvalidInputError
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.intervals.jackknife import Spread, corrected_standard_error, mean_influence, spread_of
from evalsure.stats.metrics.average import NO_INTERVAL, Average
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.evaluation import DEFAULTS, Evaluation, Options, evaluate, without_idle_rows
from evalsure.stats.metrics.proportion import Proportion
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample


@dataclass(frozen=True, eq=False)
class Values:
    values: Floats
    sample: Sample
    split_sizes: tuple[float, float] | None = None
    """`n_train` and `n_test`, where each row is a split of one data set."""

    def take(self, rows: Ints) -> "Values":
        return replace(self, values=self.values[rows], sample=self.sample.take(rows))

    def condensed(self) -> "Values":
        data = without_idle_rows(self)
        if not data.is_binary or not data.sample.total_mass:
            return data
        rows, sample = data.sample.merged(data.values.astype(np.int64))
        return replace(data, values=data.values[rows], sample=sample)

    @cached_property
    def is_binary(self) -> bool:
        return bool(((self.values == 0) | (self.values == 1) | ~self.sample.has_mass).all())


class SplitAverage(Average):
    """The mean score over splits whose training sets overlap, with Nadeau and Bengio's error."""

    def __init__(self, values: Floats, sample: Sample, n_train: float, n_test: float) -> None:
        super().__init__(values, sample, subject="scores")
        self._n_train, self._n_test = n_train, n_test

    @cached_property
    def spread(self) -> Spread:
        plain, n_splits = spread_of(self.influence, self.sample), self.sample.n
        std = plain.standard_error * math.sqrt(n_splits)
        error = corrected_standard_error(std, n_splits, n_train=self._n_train, n_test=self._n_test)
        return replace(plain, standard_error=error)

    def default_interval(self, value: float, tail: float) -> Interval:
        interval = self.closed_form("t", value, tail)
        return replace(interval, method="corrected_t") if interval else NO_INTERVAL


def _mean(data: Values) -> Statistic:
    if data.split_sizes:
        return SplitAverage(data.values, data.sample, *data.split_sizes)
    return (
        Proportion(data.values == 1, None, data.sample)
        if data.is_binary
        else Average(data.values, data.sample)
    )


MEAN_METRICS: tuple[Metric[Values], ...] = (Metric("mean", _mean, None),)


@dataclass(frozen=True)
class MeanEvaluation(Evaluation):
    std: float | None
    n_groups: int | None
    design_effect: float | None


def mean_metrics(
    values: Floats, *, n_train: float | None = None, n_test: float | None = None, options: Options = DEFAULTS
) -> MeanEvaluation:
    """The mean with an interval: exact for 0/1 values, and corrected for skew otherwise.

    With `n_train` and `n_test`, each value is the score of one split of the same data, and the error allows
    for their overlap (Nadeau and Bengio, 2003). `design_effect` is the squared error over s² / n.
    """
    sample = options.sample_of(values=values)
    values = np.asarray(values, np.float64)
    split_sizes = None if n_train is None or n_test is None else (n_train, n_test)
    if split_sizes:
        _check_split_options(options)
    data = Values(values, sample, split_sizes)
    condensed = data.condensed()
    evaluation = evaluate(data, MEAN_METRICS, options, condensed=condensed)
    values, sample = condensed.values, condensed.sample
    mean = sample.mean(values)
    std = _standard_deviation(values, mean, sample)
    if std is None:
        reason = Caveat("undefined", "std: undefined, because one row holds all of the weight. Send more.")
        evaluation = evaluation.with_warnings(reason)
    design_effect = None
    if std and sample.n_units > 1 and not sample.is_simple:
        error = spread_of(mean_influence(values, mean, sample), sample).standard_error
        design_effect = (error / std) ** 2 * sample.n
    n_groups = None if sample.groups is None else sample.n_units
    return MeanEvaluation(**vars(evaluation), std=std, n_groups=n_groups, design_effect=design_effect)


def _standard_deviation(values: Floats, mean: float, sample: Sample) -> float | None:
    """With divisor n − 1; under weights, n is Kish's effective number of rows."""
    rows = sample.effective_rows
    if rows <= 1 + 1e-12:
        return None
    scale = unit_scale(values)
    return scale * math.sqrt(sample.mean((values / scale - mean / scale) ** 2) * rows / (rows - 1))


def _check_split_options(options: Options) -> None:
    unfit = [name for name in ("groups", "weights") if getattr(options, name) is not None]
    unfit += ["interval"] * (options.interval == "bootstrap")
    if unfit:
        message = (
            f"n_train and n_test mean that rows are overlapping splits, which {' and '.join(unfit)} as sent "
            "would treat as examples. Leave one or the other out."
        )
        raise InvalidInputError.of(Fault((name,), message) for name in (*unfit, "n_train", "n_test"))
