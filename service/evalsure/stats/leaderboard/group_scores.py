"""What each group of battles says about each parameter of a Bradley–Terry fit."""

from dataclasses import dataclass

import numpy as np

from evalsure.stats.arrays import Floats, Ints, sums_by
from evalsure.stats.labels import encode_integers
from evalsure.stats.leaderboard.battles import Battles
from evalsure.stats.leaderboard.bradley_terry import Fit, outer_products

_MAX_LEVERAGE = 0.9
# Eigenvalues of the normalised Laplacian are near 1 where all models meet, and near 0 across a bottleneck.
_BOTTLENECK = 0.5
_MOST_BOTTLENECKS = 8


@dataclass(frozen=True)
class GroupScores:
    """A sparse matrix of summed residuals, with a row per group and a column per model."""

    group: Ints
    model: Ints
    score: Floats
    bias_score: Floats
    """One per group."""
    effective_groups: Floats
    """For each parameter, Kish's number of the groups' information about it."""

    @classmethod
    def of(cls, battles: Battles, fit: Fit, groups: Ints, information: Floats) -> "GroupScores":
        """As in the jackknife, a residual is divided by 1 − leverage.

        The leverage is its group's share of the information about either model, whichever is larger.
        """
        k = len(battles.models)
        entry, keys = encode_integers(np.concatenate([groups * k + battles.a, groups * k + battles.b]))
        (of_a, of_b), (group, model) = np.split(entry, 2), np.divmod(keys, k)
        known = np.bincount(of_a, information, len(keys)) + np.bincount(of_b, information, len(keys))
        share = known / np.bincount(model, known)[model]
        leverage = np.minimum(np.maximum(share[of_a], share[of_b]), _MAX_LEVERAGE)
        residuals = battles.outcome - fit.win_chance.ravel()[battles.cell]
        residuals *= battles.sample.mass / (1 - leverage)
        score = sums_by(of_a, residuals, len(keys)) - sums_by(of_b, residuals, len(keys))
        effective = np.append(1 / np.bincount(model, share**2), _kish(groups, information))
        return cls(group, model, score, sums_by(groups, residuals, 0), effective)

    def power_sums(self, power: int) -> Floats:
        # NumPy's powers are quick only up to 2.
        of_models, of_bias = (each**2 * each ** (power - 2) for each in (self.score, self.bias_score))
        return np.append(np.bincount(self.model, of_models), of_bias.sum())

    def outer_products(self) -> Floats:
        from scipy.sparse import csr_array

        n_groups, k = len(self.bias_score), len(self.effective_groups) - 1
        starts = np.searchsorted(self.group, np.arange(n_groups + 1))
        scores, total = csr_array((self.score, self.model, starts), (n_groups, k)), np.empty((k + 1, k + 1))
        if n_groups * k <= 8 * len(self.score):
            dense = scores.toarray()
            total[:k, :k] = dense.T @ dense
        else:
            total[:k, :k] = (scores.T @ scores).toarray()
        total[k, :k] = total[:k, k] = scores.T @ self.bias_score
        total[k, k] = self.bias_score @ self.bias_score
        return total


def linking_groups(battles: Battles, fit: Fit, groups: Ints, information: Floats) -> float:
    """Two leagues may each span many groups, and meet in only a few. Their gap rests on those."""
    laplacian = outer_products(battles.mass * fit.win_chance * fit.loss_chance)[:-1, :-1]
    scale = laplacian.diagonal() ** -0.5
    values, vectors = np.linalg.eigh(laplacian * scale * scale[:, None])
    gaps = (vectors.T * scale)[values < _BOTTLENECK][1 : 1 + _MOST_BOTTLENECKS]
    return min(
        (_kish(groups, information * (gap[battles.a] - gap[battles.b]) ** 2) for gap in gaps), default=np.inf
    )


def _kish(groups: Ints, amounts: Floats) -> float:
    shares = np.bincount(groups, amounts) / amounts.sum()
    return 1 / float(shares @ shares)
