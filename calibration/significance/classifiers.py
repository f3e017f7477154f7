"""Tests on two classifiers' answers or scores for the same rows."""

import math
from functools import partial

import numpy as np
from scipy import special

from calibration.significance.trial import Contest, Data, cell, z_rejects
from evalsure.stats.labels import Labels
from evalsure.stats.significance import delong_test, mcnemar_test


def answers(n: int, accuracy: float, generator: np.random.Generator, differ: bool) -> Data:
    """Half of each model's errors are shared. A true difference moves errors from a to b."""
    alone = (1 - accuracy) / 2
    lead = differ * min(1.4 * math.sqrt(2 * alone / n), 0.9 * alone)
    return (generator.multinomial(n, [accuracy - alone, alone + lead, alone - lead, alone]).reshape(2, 2),)


def paired_wald_rejects(table: np.ndarray) -> bool:
    lead, discordant = table[0, 1] - table[1, 0], table[0, 1] + table[1, 0]
    return z_rejects(lead, math.sqrt(discordant - lead**2 / table.sum()))


def scores(
    n_positive: int, n_negative: int, auc: float, spread: float, generator: np.random.Generator, differ: bool
) -> Data:
    """Correlated binormal scores. b's positives vary `spread` times as much as a's, at the same AUC."""
    positive = np.arange(n_positive + n_negative) < n_positive
    a, b = math.sqrt(0.5) * (generator.normal(size=len(positive)) + generator.normal(size=(2, len(positive))))
    distance = special.ndtri(auc)
    a[positive] += distance * math.sqrt(2) + differ * 3.5 * math.sqrt(1 / n_positive + 1 / n_negative)
    b[positive] = spread * b[positive] + distance * math.sqrt(1 + spread**2)
    return Labels.of(positive), a, b


def unpaired_rejects(y_true: Labels, a: np.ndarray, b: np.ndarray) -> bool:
    """The z-test with Hanley and McNeil's errors, as if the two AUCs came from different rows."""
    positive = y_true.codes == 1
    m, n = positive.sum(), (~positive).sum()
    areas = np.array([np.searchsorted(np.sort(s[~positive]), s[positive]).mean() / n for s in (a, b)])
    pairs = (m - 1) * (areas / (2 - areas) - areas**2) + (n - 1) * (2 * areas**2 / (1 + areas) - areas**2)
    return z_rejects(areas[0] - areas[1], math.sqrt((areas * (1 - areas) + pairs).sum() / (m * n)))


DELONG = {"delong": Contest(delong_test, "unpaired z-test", unpaired_rejects)}
MCNEMAR = {"mcnemar": Contest(lambda table: mcnemar_test(table=table), "z-test", paired_wald_rejects)}

CELLS = [
    *(
        cell(
            f"{n} rows, accuracy {accuracy}",
            partial(answers, n, accuracy),
            MCNEMAR,
            easy=n >= 400 and accuracy <= 0.9,
            quick=n == 20,
        )
        for n, accuracy in (
            (20, 0.5),
            (50, 0.9),
            (400, 0.5),
            (400, 0.9),
            (400, 0.98),
            (5000, 0.9),
            (5000, 0.995),
        )
    ),
    *(
        cell(
            f"{n_positive} + {n_negative} rows, AUC {auc}, {'like' if spread == 1 else 'unlike'} curves",
            partial(scores, n_positive, n_negative, auc, spread),
            DELONG,
            easy=n_positive >= 200 and auc <= 0.9,
            quick=n_positive == 8,
        )
        for n_positive, n_negative, auc, spread in (
            (10, 10, 0.5, 1),
            (8, 392, 0.8, 3),
            (20, 80, 0.95, 3),
            (40, 360, 0.7, 3),
            (60, 940, 0.9, 3),
            (100, 900, 0.99, 3),
            (200, 200, 0.8, 1),
            (200, 200, 0.9, 3),
            (200, 200, 0.99, 3),
        )
    ),
]
