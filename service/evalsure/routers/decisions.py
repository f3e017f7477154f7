"""From predictions to a decision."""

from evalsure.limits import Cost
from evalsure.operation import Router
from evalsure.routers.metric_costs import class_count
from evalsure.schemas.decisions import CompareRequest, CompareResult, SelectRequest, SelectResult
from evalsure.stats import decisions

router = Router("decisions", "/v1", "From predictions to a decision.")

# In the units of `Cost.resampled_rows`: what one model, one tested pair and one reported pair take, and
# what each row adds.
_MODEL, _PAIR, _VERDICT = 100_000, 60_000, 400_000
_MODEL_ROW, _PAIR_ROW = 40, 10
_NUMBERS_PER_COMPARISON = 40


def _pair_count(n_models: int) -> int:
    return n_models * (n_models - 1) // 2


def compare_cost(request: CompareRequest) -> Cost:
    rows, n_models, slices = request.count_rows(), len(request.models), request.slices or {}
    all_pairs = _pair_count(n_models)
    reported = all_pairs if request.baseline is None else n_models - 1
    n_slices = sum(column.n_levels for column in slices.values())
    # Exact signed ranks take time cubic in the rows up to 200, and sort them from there on.
    per_row = _PAIR_ROW + (min(rows, 200) ** 2 / 4 if request.design == "datasets" else 0)
    work = (1 + n_slices) * (n_models * _MODEL + reported * _VERDICT) + all_pairs * (_PAIR + rows * per_row)
    work += rows * ((1 + len(slices)) * n_models * _MODEL_ROW + len(slices) * reported * per_row)
    return Cost(
        resampled_rows=work,
        indices=(1 + n_slices) * (1 + reported) * _NUMBERS_PER_COMPARISON,
        classes=class_count(request.y_true, *request.models.values()),
        models=max(n_models, len(slices)),
    )


@router.operation(
    "/compare",
    result=CompareResult,
    cost=compare_cost,
    example={
        "models": {"new": [1, 0, 1, 0], "old": [0, 1, 1, 0]},
        "counts": [31, 22, 903, 44],
        "higher_is_better": True,
        "baseline": "old",
        "margin": 0.01,
    },
)
def compare(request: CompareRequest) -> decisions.Decision:
    """Compare models, and decide whether they may ship.

    Start here when you have several models' predictions or scores on the same rows. It picks the test
    from the metric and the design, checks its assumptions, allows for the number of comparisons, and gives
    each one a verdict. With `baseline` or `worst_acceptable` it also gives a `gate` for a release.

    It assumes that rows (or `groups`) are independent, that no model was trained or tuned on them, and
    that `margin` and `slices` were chosen before looking. `inconclusive` never means "the same".
    """
    return decisions.compare(**request.arguments(without="n_resamples"), reading=request.reading)


def _select_cost(request: SelectRequest) -> Cost:
    rows, n_models = request.count_rows(), len(request.models)
    units = rows if request.groups is None else request.groups.n_levels
    work = n_models * (_MODEL + rows * _MODEL_ROW) + _pair_count(n_models) * (_PAIR + rows * _PAIR_ROW)
    resampling = request.n_resamples * (10 + n_models + units * (3 + n_models / 10))
    return Cost(resampled_rows=work + resampling, models=n_models)


@router.operation(
    "/select",
    result=SelectResult,
    cost=_select_cost,
    example={
        "models": {
            "linear": [0.9, 1.3, 0.7, 1.1, 1.6, 0.8, 1.2, 1.0],
            "cubic": [0.8, 1.4, 0.5, 1.2, 1.3, 0.9, 1.1, 1.0],
            "degree_9": [2.9, 3.4, 1.8, 4.0, 3.1, 2.2, 3.6, 2.7],
        },
        "complexity": {"linear": 2, "cubic": 4, "degree_9": 10},
        "train_risk": {"linear": 1.0, "cubic": 0.9, "degree_9": 0.1},
    },
)
def select(request: SelectRequest) -> decisions.Selection:
    """Choose among fitted candidates, and estimate the winner's risk honestly.

    Use it after a search over models or hyperparameters, with each candidate's loss on every validation
    row. The best of many scores is flattered by luck, which `selected_risk` takes out.

    It assumes that rows (or `groups`) are independent, and that the candidates were fixed before any was
    scored on these rows. Send every candidate that was tried, not only the good ones.
    """
    return decisions.select(**request.arguments(), reading=request.reading)
