"""Average precision: the mean, over positive rows, of the precision at that row's score."""

from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, quotient
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.jackknife import ratio_influence
from evalsure.stats.metrics.ranking import Ranking
from evalsure.stats.metrics.statistic import BoundedStatistic
from evalsure.stats.results import Caveats


def _step_sum(positives: Floats, negatives: Floats) -> Floats:
    found = np.cumsum(positives, axis=-1)
    precision = quotient(found, found + np.cumsum(negatives, axis=-1))
    return np.asarray(np.vecdot(positives, precision) / found[..., -1], np.float64)


def _at_or_below(per_level: Floats) -> Floats:
    return np.cumsum(per_level[::-1])[::-1]


class AveragePrecision(BoundedStatistic):
    undefined_because = "no row is positive. Send rows that are, or check pos_label."

    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.sample = ranking, ranking.sample

    @cached_property
    def value(self) -> float | None:
        return float(_step_sum(*self.ranking.masses)) if self.ranking.totals[0] > 0 else None

    @cached_property
    def influence(self) -> Floats:
        """Exact for unweighted rows; a group's is the sum of its rows'."""
        ranking, weight = self.ranking, self.sample.typical_weight
        positives, negatives = ranking.masses
        found, false = np.cumsum(positives), np.cumsum(negatives)
        flagged = found + false
        per_row_gone = quotient(np.ones(1), flagged * np.maximum(flagged - weight, flagged / 2))
        own_precision = np.maximum(quotient(found, flagged) - weight * false * per_row_gone, 0.0)
        lost = own_precision + _at_or_below(positives * false * per_row_gone) - (self.value or 0.0)
        gained = _at_or_below(positives * found * per_row_gone)
        per_row = np.where(ranking.positive, lost[ranking.level], -gained[ranking.level])
        return ratio_influence(self.sample.unit_sums(per_row), ranking.unit_masses[0], ranking.totals[0])

    @property
    def leverage(self) -> tuple[float, float]:
        weight, area = self.sample.typical_weight, self.value or 0.0
        step = weight / (self.ranking.totals[0] + weight)
        return area * step, (1 - area) * step

    @property
    def steps(self) -> tuple[float, float]:
        return 0.0, 0.0

    @property
    def fewest_trials(self) -> float:
        return self.ranking.effective_units[0]

    @property
    def caveats(self) -> Caveats:
        return self.ranking.caveats()

    def resampled(self, resamples: Resamples) -> Floats:
        return _step_sum(*resamples.shared(self.ranking.by_level))
