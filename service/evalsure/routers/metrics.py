"""Metrics, each with an interval."""

from typing import Any

from evalsure.limits import Cost
from evalsure.operation import Family
from evalsure.schemas.metrics import (
    ClassificationRequest,
    ClassificationResult,
    MeanMetricRequest,
    MeanMetricResult,
    MetricsRequest,
    MetricsResult,
    ProbabilitiesRequest,
    RegressionRequest,
    ScoresRequest,
    ScoresResult,
)
from evalsure.stats import metrics

family = Family("metrics", "/v1/metrics", "Metrics, each with an interval.")

# In the units of `Cost.resampled_rows`: one metric's set-up, and its closed form on one row.
_PER_METRIC = 40_000
_PER_ROW = 20
_NUMBERS_PER_ESTIMATE = 30


def _cost(
    request: MetricsRequest, n_metrics: int, *, resampled: int, columns: int = 1, classes: int = 0
) -> Cost:
    """`resampled` is how many rows or cells one resample visits."""
    slices = (request.slices or {}).values()
    parts, passes = 1 + sum(column.n_levels for column in slices), 1 + len(slices)
    n_metrics = min(n_metrics, len(request.metrics or ()) or n_metrics)
    rows = request.count_rows()
    work = n_metrics * (parts * (_PER_METRIC + _PER_ROW * classes) + passes * rows * _PER_ROW)
    work += columns * (parts * _PER_METRIC + passes * rows * _PER_ROW)
    if request.interval == "bootstrap":
        visited = min(passes * max(rows, resampled), parts * resampled) * columns
        work += request.n_resamples * (visited + parts * n_metrics * (20 + classes))
    numbers = (parts * n_metrics + 3 * classes) * _NUMBERS_PER_ESTIMATE
    return Cost(resampled_rows=work + 100 * numbers, indices=numbers, classes=classes)


def _classification_cost(request: ClassificationRequest) -> Cost:
    columns = [column for column in (request.y_true, request.y_pred, request.labels) if column is not None]
    classes = max([2, *(column.n_levels for column in columns)])
    if request.y_true and request.y_pred and classes < 100_000:
        classes = max(classes, len({*request.y_true.names, *request.y_pred.names}))
    cells = request.count_rows()
    if request.confusion_matrix is not None:
        classes, cells = len(request.confusion_matrix), request.confusion_matrix.size
    elif request.weights is None:
        cells = min(cells, classes**2 * (request.groups.n_levels if request.groups else 1))
    return _cost(request, 18, resampled=8 * cells, classes=classes)


def _rows_cost(request: Any) -> Cost:
    n_metrics = 1 if isinstance(request, MeanMetricRequest) else 7
    return _cost(request, n_metrics, resampled=request.count_rows())


def _probabilities_cost(request: ProbabilitiesRequest) -> Cost:
    rows, classes = request.y_proba.shape
    return _cost(request, 5, resampled=rows, columns=classes, classes=classes)


@family.operation(
    "/classification",
    result=ClassificationResult,
    cost=_classification_cost,
    example={
        "confusion_matrix": [[141, 2], [7, 78]],
        "labels": ["benign", "malignant"],
        "pos_label": "malignant",
    },
)
def classification_metrics(request: ClassificationRequest) -> object:
    """Metrics of predicted labels.

    Use it for accuracy, precision, recall, F1, MCC, kappa and expected cost, overall and by class. It assumes
    that rows (or `groups`) are independent, and that the model was neither trained nor chosen on them.
    """
    return metrics.classification_metrics(**request.arguments())


@family.operation(
    "/scores",
    result=ScoresResult,
    cost=_rows_cost,
    example={
        "y_true": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1],
        "y_score": [0.05, 0.1, 0.2, 0.3, 0.45, 0.7, 0.35, 0.6, 0.75, 0.8, 0.9, 0.95],
    },
)
def score_metrics(request: ScoresRequest) -> object:
    """Metrics of a two-class score.

    Use it for AUC and average precision, and where scores are probabilities, for the Brier score, log loss
    and calibration. It assumes that a higher score means the positive class, and that rows (or `groups`)
    are independent.
    """
    return metrics.score_metrics(**request.arguments())


@family.operation(
    "/probabilities",
    result=MetricsResult,
    cost=_probabilities_cost,
    example={
        "labels": ["cat", "dog", "fox"],
        "y_true": ["cat", "dog", "fox", "cat", "dog", "fox"],
        "y_proba": [
            [0.8, 0.1, 0.1],
            [0.2, 0.7, 0.1],
            [0.1, 0.3, 0.6],
            [0.4, 0.5, 0.1],
            [0.1, 0.8, 0.1],
            [0.2, 0.1, 0.7],
        ],
    },
)
def probability_metrics(request: ProbabilitiesRequest) -> object:
    """Metrics of a probability for each class.

    Use it for log loss, the Brier score, top-k accuracy, macro AUC and calibration with any number of
    classes. It assumes that `labels` gives the order of the columns, and that rows (or `groups`) are
    independent.
    """
    return metrics.probability_metrics(**request.arguments())


@family.operation(
    "/regression",
    result=MetricsResult,
    cost=_rows_cost,
    example={
        "y_true": [3.1, 4.8, 2.2, 7.5, 5.9, 4.1, 6.3, 3.7],
        "y_pred": [2.9, 5.3, 2.6, 6.8, 6.1, 3.6, 6.0, 4.2],
    },
)
def regression_metrics(request: RegressionRequest) -> object:
    """Metrics of predicted numbers.

    Use it for squared, absolute and relative error, R² and bias. It assumes that rows (or `groups`) are
    independent, and warns where a loss seems to have no finite variance.
    """
    return metrics.regression_metrics(**request.arguments())


@family.operation(
    "/mean",
    result=MeanMetricResult,
    cost=_rows_cost,
    example={"values": [0.91, 0.84, 0.88, 0.95, 0.79, 0.9, 0.86, 0.93], "n_train": 700, "n_test": 100},
)
def mean_metric(request: MeanMetricRequest) -> object:
    """The mean of any loss or score.

    Use it for a metric of your own with one value per example, such as a judge's grade, or with `n_train` and
    `n_test` for one score per cross-validation split. It assumes that rows (or `groups`) are independent
    unless they are splits, and warns where the values seem to have no finite variance.
    """
    return metrics.mean_metrics(**request.arguments())
