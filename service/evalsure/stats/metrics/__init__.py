"""Metrics with intervals.

`classification_metrics`, `score_metrics`, `probability_metrics`, `regression_metrics` and `mean_metrics`
answer the routes. Below them each metric is one `Metric` in `METRICS[route][name]`, and `metric.of(data)` is
its `Statistic` on one model's `Predictions`, `Scores`, `Probabilities`, `Residuals` or `Values`.
"""

from evalsure.stats.estimators.statistic import Statistic
from evalsure.stats.metrics.classification import classification_metrics
from evalsure.stats.metrics.confusion import Predictions
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.estimates import explained
from evalsure.stats.metrics.mean import mean_metrics
from evalsure.stats.metrics.probabilities import Probabilities, probability_metrics
from evalsure.stats.metrics.registry import METRICS
from evalsure.stats.metrics.regression import Residuals, regression_metrics
from evalsure.stats.metrics.scores import Scores, score_metrics
from evalsure.stats.metrics.values import Values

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
