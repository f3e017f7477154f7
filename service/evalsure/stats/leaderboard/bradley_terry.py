"""The Bradley–Terry model: side a wins with log-odds strength[a] − strength[b] + position bias.

Its parameters are one vector: the models' strengths, then the bias, which stays 0 unless it is fitted.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats
from evalsure.stats.errors import InvalidInputError
from evalsure.stats.leaderboard.battles import by_model

_MAX_STEPS = 200
_CONVERGED = 1e-5
# Past this ratio between the best and the worst known differences, rounding would swamp the variances.
_MAX_CONDITION = 1e10


@dataclass(frozen=True)
class Fit:
    parameters: Floats
    win_chance: Floats
    """Side a's, by pair."""
    loss_chance: Floats
    inverse_information: Floats
    """With one model's strength held fixed, since only differences are identified."""


def fit(wins: Floats, losses: Floats, *, position_bias: bool) -> Fit:
    """Maximum likelihood by Newton's method, from tables of side a's wins and losses. It must exist."""
    mass, k = wins + losses, len(wins)
    free = np.flatnonzero(np.append(np.arange(k) != by_model(mass).argmax(), position_bias))
    parameters, step, inverse = np.zeros(k + 1), np.zeros(k + 1), np.zeros((k + 1, k + 1))
    # Start from the log-odds of each model's whole record.
    parameters[:k] = np.log(wins.sum(axis=1) + losses.sum(axis=0)) - np.log(
        losses.sum(axis=1) + wins.sum(axis=0)
    )
    parameters[:k] *= (k - 1) / k
    met, moved = mass > 0, math.inf
    for _ in range(_MAX_STEPS):
        log_odds = _log_odds(parameters)
        win, loss = special.expit(log_odds), special.expit(-log_odds)
        information = outer_products(mass * win * loss)[np.ix_(free, free)]
        residuals = wins * loss - losses * win
        score = np.append(residuals.sum(axis=1) - residuals.sum(axis=0), residuals.sum())
        try:
            if moved < _CONVERGED:
                inverse[np.ix_(free, free)] = np.linalg.inv(information)
                inflation = inverse.diagonal()[free] * information.diagonal()
                if ((inflation > 0) & (inflation < _MAX_CONDITION)).all():
                    return Fit(parameters, win, loss, inverse)
                break
            step[free] = np.linalg.solve(information, score[free])
        except np.linalg.LinAlgError:
            break
        moved = float(np.abs(_log_odds(step)[met]).max())
        if not math.isfinite(moved):
            break
        # The logistic curvature changes by at most e^moved, so this much of the step always gains.
        parameters += step * (math.log1p(moved) / moved if moved > 0.5 else 1.0)
    raise InvalidInputError(
        "outcome",
        "Some models are linked to the rest by so slight a share of the outcomes, counts or weights that "
        "rounding would decide their ratings. Round the outcomes, or even out the counts and weights.",
    )


def _log_odds(parameters: Floats) -> Floats:
    table: Floats = (parameters[:-1] + parameters[-1])[:, None] - parameters[:-1]
    return table


def outer_products(table: Floats) -> Floats:
    """Σ table[a, b] · x xᵀ, where x is +1 for model a, −1 for model b and +1 for the bias."""
    k, as_a, as_b = len(table), table.sum(axis=1), table.sum(axis=0)
    total = np.empty((k + 1, k + 1))
    total[:k, :k] = np.diag(as_a + as_b) - table - table.T
    total[k, :k] = total[:k, k] = as_a - as_b
    total[k, k] = as_a.sum()
    return total


def difference_variances(covariance: Floats) -> Floats:
    """By pair, the variance of strength[a] − strength[b]."""
    own = covariance.diagonal()[:-1]
    return np.maximum(own[:, None] + own - 2 * covariance[:-1, :-1], 0.0)


def log_odds_variances(covariance: Floats) -> Floats:
    """By pair, xᵀ · covariance · x."""
    with_bias: Floats = difference_variances(covariance) + _log_odds(2 * covariance[-1]) - covariance[-1, -1]
    return with_bias.clip(0)
