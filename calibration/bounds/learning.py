"""Bounds on the risk of a fitted model, and on statistics that are not means. All are upper bounds."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from calibration.bounds.findings import DELTA, BoundFinding
from calibration.study import Cell, Rate
from evalsure.stats import bounds

LEARNING = "learning"
NAIVE = "Hoeffding on the training loss"


def _hoeffding(n: int, loss_range: float = 1.0) -> float:
    return loss_range * math.sqrt(math.log(1 / DELTA) / (2 * n))


def _judge(
    scenario: str,
    observed: np.ndarray,
    truth: ArrayLike,
    unit: float,
    ours: dict[str, ArrayLike],
    usual: dict[str, ArrayLike],
) -> list[BoundFinding]:
    return [
        BoundFinding(
            LEARNING,
            scenario,
            name,
            Rate.of(np.greater(truth, bound)),
            float(np.mean(bound - observed)) / unit,
            name in ours,
        )
        for name, bound in (ours | usual).items()
    ]


def lookup_table(n: int, rng: np.random.Generator, trials: int) -> list[BoundFinding]:
    """A majority vote in each of 20 bins, which has VC dimension 20, on labels that are coin flips."""
    rows = rng.multinomial(n, [1 / 20] * 20, trials)
    ones = rng.binomial(rows, 0.5)
    risks = np.minimum(ones, rows - ones).sum(axis=1) / n
    found = [bounds.vc_bound(n=n, vc_dimension=20, empirical_risk=risk).bound for risk in risks]
    scenario = f"20-bin vote on noise, n = {n:,}"
    return _judge(scenario, risks, 0.5, _hoeffding(n), {"vc": found}, {NAIVE: risks + _hoeffding(n)})


def best_of_many(rng: np.random.Generator, trials: int, n: int = 400) -> list[BoundFinding]:
    """The best of 30 random ±1 classifiers, whose 0-1 loss is ½-Lipschitz in the prediction."""
    risks, found = np.empty(trials), []
    for trial in range(trials):
        outputs = rng.choice([-1.0, 1.0], (30, n))
        risks[trial] = (outputs != rng.choice([-1.0, 1.0], n)).mean(axis=1).min()
        models = {str(name): output for name, output in enumerate(outputs)}
        complexity = bounds.rademacher_complexity(models=models, n_resamples=200, seed=trial).complexity
        bound = bounds.generalization_bound(
            n=n,
            empirical_risk=risks[trial],
            rademacher=complexity.upper,
            rademacher_is_empirical=True,
            lipschitz=0.5,
            loss_high=1,
        )
        found.append(bound.bound)
    ours, usual = {"rademacher, then generalization": found}, {NAIVE: risks + _hoeffding(n)}
    return _judge(f"best of 30 guessers, n = {n}", risks, 0.5, _hoeffding(n), ours, usual)


def signed_loss(rng: np.random.Generator, trials: int, n: int = 1000) -> list[BoundFinding]:
    """One model whose loss is ±1 at random, by exact enumeration."""
    risks, chances = np.linspace(-1, 1, n + 1), stats.binom.pmf(np.arange(n + 1), n, 0.5)
    bound = partial(bounds.generalization_bound, n=n, rademacher=0, lipschitz=1, loss_low=-1, loss_high=1)
    ours = np.array([bound(empirical_risk=risk).bound for risk in risks])
    return [
        BoundFinding(
            LEARNING,
            f"one model, ±1 loss, n = {n:,}",
            name,
            Rate(float(chances[found < 0].sum()), 0),
            float(chances @ (found - risks)) / _hoeffding(n, 2),
            found is ours,
        )
        for name, found in (("generalization", ours), ("printed, with b for 2b", risks + _hoeffding(n)))
    ]


def least_squares(n: int, rng: np.random.Generator, trials: int, p: int = 20) -> list[BoundFinding]:
    """Weights pulled into the unit ball, features on the unit sphere, and targets that are ±1 at random."""
    risks, truths = np.empty(trials), np.empty(trials)
    for trial in range(trials):
        x, y = rng.normal(size=(n, p)), rng.choice([-1.0, 1.0], n)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        w = np.linalg.solve(x.T @ x, x.T @ y)
        w /= max(1, np.linalg.norm(w))
        risks[trial], truths[trial] = np.mean((x @ w - y) ** 2) / 2, (1 + w @ w / p) / 2
    bound = partial(bounds.linear_regression_bound, n=n, weight_norm=1, feature_norm=1, target_bound=1)
    found = [bound(empirical_risk=risk) for risk in risks]
    ours, usual = [b.bound for b in found], [b.textbook_bound for b in found]
    scenario = f"least squares on noise, n = {n:,}"
    return _judge(scenario, risks, truths, _hoeffding(n, 2), {"linear-regression": ours}, {"printed": usual})


def gibbs(error: float, rng: np.random.Generator, trials: int, n: int = 500) -> list[BoundFinding]:
    """A posterior that favours the lucky among 1,000 equally good models, under a uniform prior."""
    errors = rng.binomial(n, error, (trials, 1000))
    posteriors = special.softmax(-errors, axis=1)
    risks, kls = (posteriors * errors).sum(axis=1) / n, special.rel_entr(posteriors, 1e-3).sum(axis=1)
    found = [
        bounds.pac_bayes_bound(n=n, empirical_risk=risk, kl=kl).bound
        for risk, kl in zip(risks, kls, strict=True)
    ]
    scenario = f"posterior over 1,000 models of error {error}, n = {n}"
    return _judge(scenario, risks, error, _hoeffding(n), {"pac-bayes": found}, {NAIVE: risks + _hoeffding(n)})


def weighted_mean(rng: np.random.Generator, trials: int, n: int = 500) -> list[BoundFinding]:
    weights = 1 / np.arange(1, n + 1)
    weights /= weights.sum()
    means = (rng.random((trials, n)) < 0.5) @ weights
    ours = {"mcdiarmid": means + bounds.mcdiarmid_bound(differences=weights, side="upper").epsilon}
    usual = {"Hoeffding, ignoring the weights": means + _hoeffding(n)}
    return _judge(f"coin flips weighted by 1/i, n = {n}", means, 0.5, _hoeffding(n), ours, usual)


def auc(rng: np.random.Generator, trials: int) -> list[BoundFinding]:
    """One score moves the AUC by at most one over the size of its class."""
    positives, negatives = rng.normal(0.5, 1, (trials, 10, 1)), rng.normal(0, 1, (trials, 1, 190))
    aucs = (positives > negatives).mean(axis=(1, 2))
    differences = np.repeat([1 / 10, 1 / 190], [10, 190])
    ours = {"mcdiarmid": aucs + bounds.mcdiarmid_bound(differences=differences, side="upper").epsilon}
    usual = {"Hoeffding, as if a mean": aucs + _hoeffding(200)}
    return _judge(
        "AUC on 10 + 190 rows", aucs, special.ndtr(0.5 / math.sqrt(2)), _hoeffding(200), ours, usual
    )


CELLS = [
    Cell("vc, n = 200", partial(lookup_table, 200)),
    Cell("vc, n = 5000", partial(lookup_table, 5000), quick=True),
    Cell("generalization, best of many", best_of_many),
    Cell("generalization, signed loss", signed_loss, quick=True),
    Cell("linear-regression, n = 100", partial(least_squares, 100), quick=True),
    Cell("linear-regression, n = 400", partial(least_squares, 400)),
    Cell("pac-bayes, error 0.3", partial(gibbs, 0.3), quick=True),
    Cell("pac-bayes, error 0.02", partial(gibbs, 0.02)),
    Cell("mcdiarmid, weighted mean", weighted_mean, quick=True),
    Cell("mcdiarmid, AUC", auc),
]
