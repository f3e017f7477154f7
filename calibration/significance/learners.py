"""Cross-validation with real learners.

Each learner sees its own three features of the same rows. Both sets are equally informative under the null,
so the two learners are exactly as good as each other.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from calibration.significance.trial import Contest, Data, cell, plain_t_rejects
from evalsure.stats.significance import corrected_t_test, five_by_two_test

N_ROWS = 100
# Rows by features, targets, and splits by rows saying how often each row is trained on: a loss for each.
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def ridge_predictions(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> np.ndarray:
    x = np.column_stack([x, np.ones(len(x))])
    p = x.shape[1]
    gram = (train @ (x[:, :, None] * x[:, None, :]).reshape(-1, p * p)).reshape(-1, p, p) + np.eye(p)
    return np.linalg.solve(gram, (train @ (x * y[:, None]))[..., None])[..., 0] @ x.T


def ridge(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> np.ndarray:
    return (ridge_predictions(x, y, train) - y) ** 2


def linear_classifier(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> np.ndarray:
    return np.sign(ridge_predictions(x, np.sign(y), train)) != np.sign(y)


def nearest_neighbour(x: np.ndarray, y: np.ndarray, train: np.ndarray) -> np.ndarray:
    squares = (x * x).sum(axis=1)
    by_distance = np.argsort(squares - 2 * x @ x.T, axis=1)
    splits, rows = np.nonzero(train == 0)
    candidates = by_distance[rows, :32]
    nearest = candidates[np.arange(len(rows)), (train > 0)[splits[:, None], candidates].argmax(axis=1)]
    wrong = np.zeros(train.shape)
    wrong[splits, rows] = np.sign(y[nearest]) != np.sign(y[rows])
    return wrong


def folds(n_repeats: int, n_folds: int, generator: np.random.Generator) -> np.ndarray:
    fold_of = generator.permuted(np.tile(np.arange(N_ROWS) % n_folds, (n_repeats, 1)), axis=1)
    return (fold_of[:, None] != np.arange(n_folds)[:, None]).reshape(-1, N_ROWS).astype(float)


def holdouts(generator: np.random.Generator) -> np.ndarray:
    return folds(15, 5, generator)[::5]


def bootstraps(generator: np.random.Generator) -> np.ndarray:
    return generator.multinomial(N_ROWS, np.full(N_ROWS, 1 / N_ROWS), 30).astype(float)


def scores(
    learner: Learner,
    split: Callable[[np.random.Generator], np.ndarray],
    generator: np.random.Generator,
    differ: bool,
) -> Data:
    y = generator.normal(size=N_ROWS)
    train = split(generator)
    test = train == 0
    a, b = (
        (learner(signal * y[:, None] + generator.normal(size=(N_ROWS, 3)), y, train) * test).sum(axis=1)
        / test.sum(axis=1)
        for signal in (1.2 if differ else 0.6, 0.6)
    )
    n_test = test.sum() / len(test)
    return a, b, N_ROWS - n_test, n_test


CORRECTED = {
    "corrected-t": Contest(
        lambda a, b, n_train, n_test: corrected_t_test(a, b, n_train=n_train, n_test=n_test),
        "plain t",
        plain_t_rejects,
    )
}
FIVE_BY_TWO = {"5x2cv": Contest(lambda a, b, *_: five_by_two_test(a, b), "plain t", plain_t_rejects)}
LEARNERS = {
    "ridge regression": ridge,
    "linear classifier": linear_classifier,
    "nearest neighbour": nearest_neighbour,
}
DESIGNS = {
    "10 × 10 folds": (partial(folds, 10, 10), CORRECTED),
    "10 folds": (partial(folds, 1, 10), CORRECTED),
    "15 hold-outs of 20%": (holdouts, CORRECTED),
    "30 bootstrap splits": (bootstraps, CORRECTED),
    "5 × 2 folds": (partial(folds, 5, 2), FIVE_BY_TWO),
}

CELLS = [
    cell(
        f"{name}, {design}",
        partial(scores, learner, split),
        contests,
        quick=(learner, design) == (ridge, "10 folds"),
    )
    for design, (split, contests) in DESIGNS.items()
    for name, learner in LEARNERS.items()
]
