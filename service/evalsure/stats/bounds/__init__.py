"""Guarantees that hold for any distribution."""

from evalsure.stats.bounds.deviation import mcdiarmid_bound
from evalsure.stats.bounds.learning import (
    generalization_bound,
    linear_regression_bound,
    pac_bayes_bound,
    vc_bound,
)
from evalsure.stats.bounds.mean import mean_bound
from evalsure.stats.bounds.rademacher import rademacher_complexity
from evalsure.stats.bounds.sequential import sequential_bound

__all__ = [
    "generalization_bound",
    "linear_regression_bound",
    "mcdiarmid_bound",
    "mean_bound",
    "pac_bayes_bound",
    "rademacher_complexity",
    "sequential_bound",
    "vc_bound",
]
