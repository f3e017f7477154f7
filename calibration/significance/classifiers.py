"""Tests on two classifiers' answers or scores for the same rows."""

import math
from functools import partial

import numpy as np

from calibration.significance.trial import Contest, Data, cell, z_rejects
from evalsure.stats.significance import mcnemar_test


def answers(n: int, accuracy: float, generator: np.random.Generator, differ: bool) -> Data:
    """Half of each model's errors are shared. A true difference moves errors from a to b."""
    alone = (1 - accuracy) / 2
    lead = differ * min(1.4 * math.sqrt(2 * alone / n), 0.9 * alone)
    return (generator.multinomial(n, [accuracy - alone, alone + lead, alone - lead, alone]).reshape(2, 2),)


def paired_wald_rejects(table: np.ndarray) -> bool:
    lead, discordant = table[0, 1] - table[1, 0], table[0, 1] + table[1, 0]
    return z_rejects(lead, math.sqrt(discordant - lead**2 / table.sum()))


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
]
