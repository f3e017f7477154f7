"""Metrics of predicted numbers."""

from dataclasses import dataclass

import numpy as np

from evalsure.stats.arrays import Floats, Ints, quotient, reject_where, unit_scale
from evalsure.stats.metrics.average import Average, Undefined
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.evaluation import DEFAULTS, Evaluation, Options, evaluate, without_idle_rows
from evalsure.stats.metrics.median import Median
from evalsure.stats.metrics.r_squared import RSquared
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.metrics.transformed import square_root
from evalsure.stats.sample import Sample


@dataclass(frozen=True, eq=False)
class Residuals:
    truth: Floats
    errors: Floats
    """Prediction minus truth."""
    sample: Sample

    @classmethod
    def of(cls, y_true: Floats, y_pred: Floats, sample: Sample) -> "Residuals":
        truth = np.asarray(y_true, np.float64)
        errors = np.asarray(y_pred, np.float64) - truth
        reject_where(
            np.isinf(errors), "y_pred", lambda _: "This error doesn't fit a double. Rescale the data."
        )
        return cls(truth, errors, sample)

    def take(self, rows: Ints) -> "Residuals":
        return Residuals(self.truth[rows], self.errors[rows], self.sample.take(rows))

    def condensed(self) -> "Residuals":
        return without_idle_rows(self)


def _mse(data: Residuals) -> Statistic:
    scale = unit_scale(data.errors)
    if not 1e-150 < scale < 1e150:
        return Undefined(
            data.sample, "the squared errors don't fit a double. Rescale the data, or read rmse."
        )
    return Average(data.errors**2, data.sample, subject="squared errors")


def _rmse(data: Residuals) -> Statistic:
    scale = unit_scale(data.errors)
    return square_root(Average((data.errors / scale) ** 2, data.sample, subject="squared errors"), scale)


def _mape(data: Residuals) -> Statistic:
    if ((data.truth == 0) & data.sample.has_mass).any():
        return Undefined(data.sample, "y_true holds a 0, which it would divide by. Use mae.")
    return Average(quotient(np.abs(data.errors), np.abs(data.truth)), data.sample, subject="relative errors")


REGRESSION_METRICS: tuple[Metric[Residuals], ...] = (
    Metric("mse", _mse, False, 0.0),
    Metric("rmse", _rmse, False, 0.0),
    Metric(
        "mae", lambda data: Average(np.abs(data.errors), data.sample, subject="absolute errors"), False, 0.0
    ),
    Metric("median_absolute_error", lambda data: Median(np.abs(data.errors), data.sample), False, 0.0),
    Metric("mape", _mape, False, 0.0),
    Metric("r2", lambda data: RSquared(data.truth, data.errors, data.sample), True, high=1.0),
    Metric("bias", lambda data: Average(data.errors, data.sample, subject="errors"), None),
)


def regression_metrics(y_true: Floats, y_pred: Floats, *, options: Options = DEFAULTS) -> Evaluation:
    """Squared, absolute and relative error, R² and bias, each with an interval.

    Rows (or groups) are assumed independent, and each averaged loss is checked for a finite variance.
    """
    sample = options.sample_of(y_true=y_true, y_pred=y_pred)
    return evaluate(Residuals.of(y_true, y_pred, sample), REGRESSION_METRICS, options)
