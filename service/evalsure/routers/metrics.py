"""Metrics, each with an interval."""

from evalsure.operation import Router
from evalsure.routers import metric_costs
from evalsure.schemas.judged import JudgedRequest, JudgedResult
from evalsure.schemas.metrics import (
    ClassificationRequest,
    ClassificationResult,
    MeanMetricRequest,
    MeanMetricResult,
    MetricsResult,
    ProbabilitiesRequest,
    RegressionRequest,
    ScoresRequest,
    ScoresResult,
)
from evalsure.schemas.ranking import RankingRequest, RankingResult
from evalsure.stats import metrics
from evalsure.stats.metrics import judged, ranking
from evalsure.stats.metrics.classification import ClassificationEvaluation
from evalsure.stats.metrics.evaluation import Evaluation
from evalsure.stats.metrics.mean import MeanEvaluation
from evalsure.stats.metrics.scores import ScoreEvaluation

router = Router("metrics", "/v1/metrics", "Metrics, each with an interval.")


@router.operation(
    "/classification",
    result=ClassificationResult,
    cost=metric_costs.classification_cost,
    example={
        "confusion_matrix": [[141, 2], [7, 78]],
        "labels": ["benign", "malignant"],
        "pos_label": "malignant",
    },
    upload_example={
        "y_true": ["benign", "benign", "malignant", "malignant"],
        "y_pred": ["benign", "malignant", "benign", "malignant"],
        "counts": [141, 2, 7, 78],
        "pos_label": "malignant",
    },
)
def classification_metrics(request: ClassificationRequest) -> ClassificationEvaluation:
    """Metrics of predicted labels.

    Use it for accuracy, precision, recall, F1, MCC, kappa and expected cost, overall and by class. It assumes
    that rows (or `groups`) are independent, and that the model was neither trained nor chosen on them.
    """
    return metrics.classification_metrics(**request.arguments())


@router.operation(
    "/scores",
    result=ScoresResult,
    cost=metric_costs.scores_cost,
    example={
        "y_true": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1],
        "y_score": [0.05, 0.1, 0.2, 0.3, 0.45, 0.7, 0.35, 0.6, 0.75, 0.8, 0.9, 0.95],
    },
)
def score_metrics(request: ScoresRequest) -> ScoreEvaluation:
    """Metrics of a two-class score.

    Use it for AUC and average precision, and where scores are probabilities, for the Brier score, log loss
    and calibration. It assumes that a higher score means the positive class, and that rows (or `groups`)
    are independent.
    """
    return metrics.score_metrics(**request.arguments())


@router.operation(
    "/probabilities",
    result=MetricsResult,
    cost=metric_costs.probabilities_cost,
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
def probability_metrics(request: ProbabilitiesRequest) -> Evaluation:
    """Metrics of a probability for each class.

    Use it for log loss, the Brier score, top-k accuracy, macro AUC and calibration with any number of
    classes. It assumes that `labels` gives the order of the columns, and that rows (or `groups`) are
    independent.
    """
    return metrics.probability_metrics(**request.arguments())


@router.operation(
    "/regression",
    result=MetricsResult,
    cost=metric_costs.regression_cost,
    example={
        "y_true": [3.1, 4.8, 2.2, 7.5, 5.9, 4.1, 6.3, 3.7],
        "y_pred": [2.9, 5.3, 2.6, 6.8, 6.1, 3.6, 6.0, 4.2],
    },
)
def regression_metrics(request: RegressionRequest) -> Evaluation:
    """Metrics of predicted numbers.

    Use it for squared, absolute and relative error, R² and bias. It assumes that rows (or `groups`) are
    independent, and warns where a loss seems to have no finite variance.
    """
    return metrics.regression_metrics(**request.arguments())


@router.operation(
    "/mean",
    result=MeanMetricResult,
    cost=metric_costs.mean_cost,
    example={"values": [0.91, 0.84, 0.88, 0.95, 0.79, 0.9, 0.86, 0.93], "n_train": 700, "n_test": 100},
)
def mean_metric(request: MeanMetricRequest) -> MeanEvaluation:
    """The mean of any loss or score.

    Use it for a metric of your own with one value per example, such as a judge's grade, or with `n_train` and
    `n_test` for one score per cross-validation split. It assumes that rows (or `groups`) are independent
    unless they are splits, and warns where the values seem to have no finite variance.
    """
    return metrics.mean_metrics(**request.arguments())


@router.operation(
    "/ranking",
    result=RankingResult,
    cost=metric_costs.ranking_cost,
    example={
        "queries": ["tea", "tea", "tea", "jam", "jam", "jam", "oats", "oats", "oats"],
        "y_true": [2, 0, 1, 0, 1, 0, 1, 0, 2],
        "y_score": [0.9, 0.6, 0.4, 0.8, 0.7, 0.1, 0.9, 0.3, 0.5],
    },
)
def ranking_metrics(request: RankingRequest) -> ranking.RankingEvaluation:
    """Metrics of ranked lists.

    Use it for NDCG, MRR, MAP, precision, recall and the hit rate of search, retrieval or recommendation, with
    a row for each document of each query. It assumes that queries (or `groups`) are independent, and that
    every relevant document has a row, retrieved or not.
    """
    return ranking.ranking_metrics(**request.arguments())


@router.operation(
    "/judged",
    result=JudgedResult,
    cost=metric_costs.judged_cost,
    example={
        "judge": [1, 1, 0, 0, 1, 0],
        "human": [1, 0, 1, 0, None, None],
        "counts": [190, 25, 10, 75, 3350, 1350],
    },
)
def judged_metrics(request: JudgedRequest) -> judged.JudgedEvaluation:
    """The score that people would give, from a judge and some labels.

    Use it where a model graded every row and people checked a part. The labels take out the judge's bias,
    and the judge narrows their interval. It assumes that the labelled rows are a random sample of all rows
    (within each task), that the judge wasn't tuned on them, and that rows (or `groups`) are independent.
    """
    return judged.judged_metrics(**request.arguments())
