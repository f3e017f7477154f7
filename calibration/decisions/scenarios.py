"""The grid for `compare`: a world, how many equal models meet in it, and the worse model's handicap."""

from functools import partial

import numpy as np
from scipy import special

from calibration.decisions.comparing import Errors, simulate
from calibration.decisions.worlds import (
    Benchmarks,
    Classifiers,
    CrossValidation,
    Graded,
    Ratings,
    Regressors,
    Scorers,
    World,
)
from calibration.study import Cell


def _cell(
    scenario: str, world: World, n_models: int, handicap: float, *, easy: bool = False, quick: bool = False
) -> Cell[Errors]:
    return Cell(f"compare: {scenario}", partial(simulate, scenario, world, n_models, handicap, easy), quick)


_RARE, _VERY_RARE = (0.9, 0.1), (0.98, 0.02)
_TEN_CLASSES, _HUNDRED_CLASSES = (tuple(1 / np.arange(1, k + 1)) for k in (10, 100))

CELLS = [
    _cell(
        "accuracy 0.9, 1,000 rows", Classifiers(metric="accuracy", n=1000, error=0.1), 10, 0.035, easy=True
    ),
    _cell("accuracy 0.5, 20 rows", Classifiers(metric="accuracy", n=20, error=0.5), 2, 0.3),
    _cell(
        "accuracy 0.995, only new errors, 5,000 rows",
        Classifiers(metric="accuracy", n=5000, error=0.005, correlation=1),
        2,
        0.0012,
    ),
    _cell(
        "accuracy 0.9, 3 slices, 600 rows",
        Classifiers(metric="accuracy", n=600, error=0.1, n_slices=3),
        2,
        0.04,
    ),
    _cell(
        "accuracy 0.9, uneven weights, 300 rows",
        Classifiers(metric="accuracy", n=300, error=0.1, uneven=True),
        2,
        0.08,
    ),
    _cell(
        "accuracy 0.98, uneven weights, only new errors, 300 rows",
        Classifiers(metric="accuracy", n=300, error=0.02, uneven=True, correlation=1),
        2,
        0.02,
    ),
    _cell(
        "accuracy 0.85, 10 groups of 30",
        Classifiers(metric="accuracy", n=300, error=0.15, group_size=30),
        2,
        0.12,
    ),
    _cell(
        "accuracy 0.9, 50 uneven groups",
        Classifiers(metric="accuracy", n=1000, error=0.1, group_size=20, uneven=True),
        2,
        0.06,
    ),
    _cell(
        "accuracy 0.99, 200 groups of 3, rare disagreement",
        Classifiers(metric="accuracy", n=600, error=0.01, group_size=3, correlation=0.98),
        2,
        0.008,
        quick=True,
    ),
    _cell(
        "F1, prevalence 0.5, 1,000 rows", Classifiers(metric="f1", n=1000, error=0.15), 3, 0.035, easy=True
    ),
    _cell(
        "F1, prevalence 0.02, rare disagreement, 500 rows",
        Classifiers(metric="f1", n=500, error=0.01, shares=_VERY_RARE, correlation=0.98),
        2,
        0.008,
        quick=True,
    ),
    _cell(
        "balanced accuracy, prevalence 0.02, 500 rows",
        Classifiers(metric="balanced_accuracy", n=500, error=0.1, shares=_VERY_RARE),
        2,
        0.15,
    ),
    _cell(
        "MCC, prevalence 0.1, 200 rows", Classifiers(metric="mcc", n=200, error=0.05, shares=_RARE), 2, 0.07
    ),
    _cell(
        "macro-F1, 10 uneven classes, 300 rows",
        Classifiers(metric="macro_f1", n=300, error=0.15, shares=_TEN_CLASSES),
        2,
        0.08,
    ),
    _cell(
        "macro-F1, 100 uneven classes, 1,000 rows",
        Classifiers(metric="macro_f1", n=1000, error=0.2, shares=_HUNDRED_CLASSES),
        2,
        0.06,
    ),
    *(
        _cell(
            f"{metric}, prevalence 0.1, 400 rows",
            Classifiers(metric=metric, n=400, error=0.08, shares=_RARE),
            2,
            handicap,
        )
        for metric, handicap in [
            ("error", 0.04),
            ("kappa", 0.04),
            ("expected_cost", 0.07),
            ("tpr", 0.15),
            ("recall", 0.25),
            ("fnr", 0.1),
            ("tnr", 0.04),
            ("fpr", 0.02),
            ("precision", 0.04),
            ("npv", 0.12),
        ]
    ),
    *(
        _cell(
            f"{metric}, 10 uneven classes, 300 rows",
            Classifiers(metric=metric, n=300, error=0.15, shares=_TEN_CLASSES),
            2,
            0.08,
        )
        for metric in ("macro_precision", "macro_recall", "weighted_f1")
    ),
    _cell("Brier score, AUC 0.95, 200 rows", Scorers(metric="brier", n=200, auc=0.95), 2, 0.04),
    _cell("ECE, AUC 0.8, 1,000 rows", Scorers(metric="ece", n=1000, auc=0.8, miscalibration=1.0), 2, 0.15),
    _cell("MAPE, 100 rows", Regressors(metric="mape", n=100), 2, 0.25),
    _cell("AUC 0.8, 1,000 rows", Scorers(metric="roc_auc", n=1000, auc=0.8), 3, 0.035, easy=True),
    _cell("AUC 0.99, 200 rows", Scorers(metric="roc_auc", n=200, auc=0.99), 2, 0.02),
    _cell(
        "AUC 0.8, prevalence 0.02, 500 rows",
        Scorers(metric="roc_auc", n=500, auc=0.8, prevalence=0.02),
        4,
        0.18,
    ),
    _cell(
        "AUC 0.8, 40 uneven groups",
        Scorers(metric="roc_auc", n=400, auc=0.8, group_size=10, uneven=True),
        2,
        0.06,
    ),
    _cell(
        "average precision, prevalence 0.05, 400 rows",
        Scorers(metric="average_precision", n=400, auc=0.9, prevalence=0.05),
        3,
        0.1,
    ),
    _cell("log loss, AUC 0.95, 200 rows", Scorers(metric="log_loss", n=200, auc=0.95), 2, 0.04),
    _cell("MSE, normal errors, 30 rows", Regressors(metric="mse", n=30), 4, 0.45, quick=True),
    _cell("RMSE, 20 uneven groups", Regressors(metric="rmse", n=300, group_size=15, uneven=True), 2, 0.3),
    _cell("MAE, lognormal errors, 100 rows", Regressors(metric="mae", n=100, errors=np.exp), 3, 0.4),
    _cell(
        "MAE, Pareto(2.5) errors, 500 rows",
        Regressors(metric="mae", n=500, errors=lambda luck: special.ndtr(luck) ** -0.4),
        2,
        0.15,
    ),
    _cell("median absolute error, 200 rows", Regressors(metric="median_absolute_error", n=200), 2, 0.4),
    _cell("R², 50 rows", Regressors(metric="r2", n=50), 2, 0.35),
    _cell("normal scores, 400 rows", Graded(n=400), 4, 0.1, easy=True),
    _cell("equal means, one model's losses skewed, 100 rows", Graded(n=100, first_is_skewed=True), 2, 0.3),
    _cell("ratings with rare collapses, 300 rows", Ratings(n=300), 2, 0.015),
    _cell("5 folds × 4, least squares on 100 rows", CrossValidation(n=100), 4, 0.8),
    _cell("14 data sets", Benchmarks(n=14), 4, 0.03),
]
