"""Guarantees that hold for any distribution."""

from evalsure.limits import Cost
from evalsure.operation import Router
from evalsure.schemas import bounds as schemas
from evalsure.stats import bounds
from evalsure.stats.bounds.deviation import DeviationBound
from evalsure.stats.bounds.learning import GeneralizationBound, LinearRegressionBound, RiskBound, VcBound
from evalsure.stats.bounds.mean import MeanBound
from evalsure.stats.bounds.rademacher import MAX_ENUMERATED_ROWS, RademacherComplexity
from evalsure.stats.bounds.sequential import SequentialBound

router = Router("bounds", "/v1/bounds", "Guarantees that hold for any distribution.")


def _mean_cost(request: schemas.MeanBoundRequest) -> Cost:
    return Cost(resampled_rows=200 * request.count_rows() if request.method == "betting" else 0)


def _sequential_cost(request: schemas.SequentialBoundRequest) -> Cost:
    """Each of up to 500 points takes a few bisection steps, which cost microseconds however short."""
    rows = len(request.values)
    return Cost(resampled_rows=1000 * rows + 40_000 * min(rows, 500))


def _rademacher_cost(request: schemas.RademacherRequest) -> Cost:
    rows, models = request.count_rows(), len(request.models or ())
    columns = models if request.features is None else request.features.shape[1]
    draws = 2**rows if rows <= MAX_ENUMERATED_ROWS else request.n_resamples
    return Cost(resampled_rows=draws * (rows * (0.5 + columns / 40) + columns + 100), models=models)


def _vc_cost(request: schemas.VcBoundRequest) -> Cost:
    return Cost(resampled_rows=0 if request.target_gap is None else 3e6)


@router.operation(
    "/mean",
    result=schemas.MeanBoundResult,
    example={"n": 1000, "mean": 0.13, "side": "upper"},
    upload_example={"values": [1] * 13 + [0] * 87, "side": "upper"},
    cost=_mean_cost,
)
def bound_mean(request: schemas.MeanBoundRequest) -> MeanBound:
    """Bound the true mean of a bounded loss or score.

    Use it for a guarantee on held-out rows that needs no approximation. `binomial` is tightest for 0/1
    values and `betting` for other values; choose before you see the results. It assumes
    independent rows from one distribution, a range and a number of rows fixed beforehand, and a model
    that was not tuned on these rows.
    """
    return bounds.mean_bound(**request.arguments())


@router.operation(
    "/sequential",
    result=schemas.SequentialBoundResult,
    example={"values": [1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1]},
    cost=_sequential_cost,
)
def bound_sequential(request: schemas.SequentialBoundRequest) -> SequentialBound:
    """Bound a mean while values keep arriving.

    Use it to monitor a model, or to stop labelling as soon as the answer is clear: the bounds hold at all
    times at once, however often you ask. Send all values so far, in arrival order, with the same settings
    each time. It assumes a known range and a mean that doesn't change, and warns `drift` where the
    values contradict that.
    """
    return bounds.sequential_bound(**request.arguments(without="seed"))


@router.operation(
    "/mcdiarmid",
    result=schemas.McDiarmidResult,
    example={"n": 1000, "difference": 0.002},
    upload_example={"differences": [0.01] * 50 + [0.02] * 25},
)
def bound_mcdiarmid(request: schemas.McDiarmidRequest) -> DeviationBound:
    """Bound how far any stable statistic lies from its expectation.

    Use it for a statistic that isn't a plain mean, such as a weighted mean or AUC. It assumes independent
    inputs, and that changing one of them alone never moves the statistic by more than its difference.
    """
    return bounds.mcdiarmid_bound(**request.arguments(without="seed"))


@router.operation(
    "/rademacher",
    result=schemas.RademacherResult,
    example={"models": {"a": [1, 1, -1, 1, -1], "b": [1, -1, -1, 1, 1], "c": [-1, 1, 1, 1, -1]}},
    cost=_rademacher_cost,
)
def bound_rademacher(request: schemas.RademacherRequest) -> RademacherComplexity:
    """Measure how well a class of models can fit noise.

    Use it to get `rademacher` for `/v1/bounds/generalization`, with `rademacher_is_empirical`. It assumes
    that the class was fixed before these rows were seen, and holds every model that could have been chosen.
    """
    return bounds.rademacher_complexity(**request.arguments())


@router.operation(
    "/vc",
    result=schemas.VcBoundResult,
    example={"n": 10000, "n_features": 5, "empirical_risk": 0.08},
    cost=_vc_cost,
)
def bound_vc(request: schemas.VcBoundRequest) -> VcBound:
    """Bound a classifier's error from its training error and VC dimension.

    Use it where no rows were held out, or send `target_gap` to find how many rows a class needs. It assumes
    two classes, the 0-1 loss, and independent rows from one distribution.
    """
    return bounds.vc_bound(**request.arguments(without="seed"))


@router.operation(
    "/generalization",
    result=schemas.GeneralizationBoundResult,
    example={"n": 5000, "empirical_risk": 0.1, "rademacher": 0.02, "lipschitz": 1, "loss_high": 1},
)
def bound_generalization(request: schemas.GeneralizationBoundRequest) -> GeneralizationBound:
    """Bound a model's risk from its training loss and Rademacher complexity.

    Use it for any bounded loss that is Lipschitz in the prediction. It holds for every model in the class
    at once, and assumes a class fixed beforehand and independent rows from one distribution.
    """
    return bounds.generalization_bound(**request.arguments(without="seed"))


@router.operation(
    "/linear-regression",
    result=schemas.LinearRegressionBoundResult,
    example={"n": 5000, "empirical_risk": 0.05, "weight_norm": 1, "feature_norm": 1, "target_bound": 1},
)
def bound_linear_regression(request: schemas.LinearRegressionBoundRequest) -> LinearRegressionBound:
    """Bound the risk of a linear regression with bounded weights.

    Use it for ŷ = w·x under the loss ½(ŷ − y)², or send `target_gap` to find how many rows that needs. It
    assumes independent rows from one distribution, and three norms that were known before the data was seen.
    """
    return bounds.linear_regression_bound(**request.arguments(without="seed"))


@router.operation(
    "/pac-bayes", result=schemas.RiskBoundResult, example={"n": 10000, "empirical_risk": 0.05, "kl": 120}
)
def bound_pac_bayes(request: schemas.PacBayesBoundRequest) -> RiskBound:
    """Bound the risk of a model drawn from a posterior.

    Use it for a randomized predictor, such as a network with noisy weights. It assumes a loss in [0, 1],
    independent rows from one distribution, and a prior that was chosen without these rows.
    """
    return bounds.pac_bayes_bound(**request.arguments(without="seed"))
