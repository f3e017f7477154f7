"""Every metric, by kind of input and name."""

from typing import Any

from evalsure.stats.metrics.class_metrics import CLASSIFICATION
from evalsure.stats.metrics.definition import InputKind, Metric
from evalsure.stats.metrics.judged import JUDGED
from evalsure.stats.metrics.mean import MEAN
from evalsure.stats.metrics.probabilities import PROBABILITIES
from evalsure.stats.metrics.ranking import RANKING
from evalsure.stats.metrics.regression import REGRESSION
from evalsure.stats.metrics.scores import SCORES

_KINDS: tuple[InputKind[Any], ...] = (
    CLASSIFICATION,
    SCORES,
    PROBABILITIES,
    REGRESSION,
    MEAN,
    RANKING,
    JUDGED,
)

KINDS = {kind.route: kind for kind in _KINDS}
METRICS = {kind.route: {metric.name: metric for metric in kind.metrics} for kind in _KINDS}
COMPARABLE: dict[str, tuple[InputKind[Any], Metric[Any]]] = {
    metric.name: (kind, metric)
    for kind in _KINDS
    if kind.read and kind is not JUDGED
    for metric in kind.metrics
    if metric.is_comparable
}
