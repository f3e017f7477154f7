"""Metrics with intervals.

`classification_metrics`, `score_metrics`, `probability_metrics`, `regression_metrics` and `mean_metrics`
answer the routes. Below them, each metric is defined once:

- A family's *data* holds one model's columns and the `Sample` behind them: `Predictions.of(...)`,
  `Scores.of(...)`, `Probabilities.of(...)`, `Residuals.of(...)`, `Values(...)`. `data.take(rows)` is a slice.
- `METRICS[family][name]` is a `Metric`: direction, range, `applies(data)`, `statistic(data)` and
  `estimate(statistic, confidence)`. `explained` turns its findings into a result's warnings.
- A `Statistic` has the `value`; the `influence` of each unit, so that the paired jackknife of a difference is
  `spread_of(a.influence - b.influence, sample)`; the `leverage` of one more row; and `resampled`, which
  `intervals.bootstrap.replicates` calls. Kinds with more to offer: `Proportion` (`hits`, `trials`),
  `Average` (`values`) and `RocAuc` (`placements`, for `delong_standard_error`).
"""

from evalsure.stats.metrics.classification import classification_metrics
from evalsure.stats.metrics.confusion import Predictions
from evalsure.stats.metrics.definition import Metric, explained
from evalsure.stats.metrics.mean import Values, mean_metrics
from evalsure.stats.metrics.probabilities import Probabilities, probability_metrics
from evalsure.stats.metrics.registry import METRICS
from evalsure.stats.metrics.regression import Residuals, regression_metrics
from evalsure.stats.metrics.scores import Scores, score_metrics
from evalsure.stats.metrics.statistic import Statistic

__all__ = [
    "METRICS",
    "Metric",
    "Predictions",
    "Probabilities",
    "Residuals",
    "Scores",
    "Statistic",
    "Values",
    "classification_metrics",
    "explained",
    "mean_metrics",
    "probability_metrics",
    "regression_metrics",
    "score_metrics",
]
