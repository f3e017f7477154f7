"""Every metric, by family and name."""

from typing import Any

from evalsure.stats.metrics.class_metrics import CLASS_METRICS
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.mean import MEAN_METRICS
from evalsure.stats.metrics.probabilities import PROBABILITY_METRICS
from evalsure.stats.metrics.regression import REGRESSION_METRICS
from evalsure.stats.metrics.scores import SCORE_METRICS

_FAMILIES: dict[str, tuple[Metric[Any], ...]] = {
    "classification": CLASS_METRICS,
    "scores": SCORE_METRICS,
    "probabilities": PROBABILITY_METRICS,
    "regression": REGRESSION_METRICS,
    "mean": MEAN_METRICS,
}
METRICS = {family: {metric.name: metric for metric in metrics} for family, metrics in _FAMILIES.items()}
