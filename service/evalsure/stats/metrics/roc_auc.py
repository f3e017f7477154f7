"""The area under the ROC curve: how often a positive row outscores a negative one, a tie counting half."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import special

from evalsure.stats.arrays import Flags, Floats, sums_by
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.intervals.jackknife import ratio_influence
from evalsure.stats.metrics.ranking import Ranking
from evalsure.stats.metrics.statistic import BoundedStatistic, Statistic
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.sample import Sample


def _area(positives: Floats, negatives: Floats) -> Floats:
    at_or_above = np.cumsum(positives, axis=-1)
    pairs = np.vecdot(at_or_above, negatives) - np.vecdot(positives, negatives) / 2
    return np.asarray(pairs / (at_or_above[..., -1] * negatives.sum(axis=-1)), np.float64)


def delong_standard_error(placements: Floats, positive: Flags, sample: Sample) -> float | None:
    """Of an AUC, or of a difference of two when given the difference of their placements.

    For independent, unweighted rows (with or without counts). None unless each class has two.
    """
    variance = 0.0
    for rows in (positive, ~positive):
        counts, values = sample.mass[rows], placements[rows]
        size = float(counts.sum())
        if size < 2:
            return None
        variance += float(counts @ (values - counts @ values / size) ** 2) / (size - 1) / size
    return math.sqrt(variance)


class RocAuc(BoundedStatistic):
    undefined_because = "only one class occurs. Send rows of both."

    def __init__(self, ranking: Ranking) -> None:
        self.ranking, self.sample = ranking, ranking.sample

    @cached_property
    def value(self) -> float | None:
        return float(_area(*self.ranking.masses)) if min(self.ranking.totals) > 0 else None

    @cached_property
    def placements(self) -> Floats:
        """For each row, the share of the other class that it is rightly ordered against."""
        ranking = self.ranking
        (positives, negatives), (all_positives, all_negatives) = ranking.masses, ranking.totals
        below = 1 - (np.cumsum(negatives) - negatives / 2) / all_negatives
        above = (np.cumsum(positives) - positives / 2) / all_positives
        return np.where(ranking.positive, below[ranking.level], above[ranking.level])

    @cached_property
    def influence(self) -> Floats:
        ranking, residuals = self.ranking, self.placements - (self.value or 0.0)
        from_positives, from_negatives = (
            ratio_influence(self.sample.unit_sums(residuals * rows), unit_mass, total)
            for rows, unit_mass, total in zip(
                (ranking.positive, ~ranking.positive), ranking.unit_masses, ranking.totals, strict=True
            )
        )
        return from_positives + from_negatives

    @property
    def leverage(self) -> tuple[float, float]:
        weight, area = self.sample.typical_weight, self.value or 0.0
        step = weight / (min(self.ranking.totals) + weight)
        return area * step, (1 - area) * step

    @property
    def steps(self) -> tuple[float, float]:
        return 0.0, 0.0

    @property
    def bias(self) -> float:
        return 0.0

    @property
    def fewest_trials(self) -> float:
        """Birnbaum and Klose: no distribution makes an AUC vary more than this many trials do."""
        return min(self.ranking.effective_units)

    @property
    def caveats(self) -> Caveats:
        return self.ranking.caveats()

    def resampled(self, resamples: Resamples) -> Floats:
        return _area(*resamples.shared(self.ranking.by_level))

    def for_resampling(self) -> Statistic:
        return _RunsAuc(self.ranking) if self.sample.is_simple else self

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        if name != "delong":
            return None
        if self.sample.is_simple:
            error = delong_standard_error(self.placements, self.ranking.positive, self.sample)
            return None if error is None else _symmetric(value, error, math.inf, tail, "delong")
        return _jackknife_delong(self, value, tail)


def _symmetric(value: float, error: float, df: float, tail: float, method: str) -> Interval:
    reach = -float(special.ndtri(tail) if math.isinf(df) else special.stdtrit(df, tail)) * error
    return Interval(value - reach, value + reach, error, method)


def _jackknife_delong(statistic: Statistic, value: float, tail: float) -> Interval | None:
    spread = statistic.spread
    return (
        _symmetric(value, spread.standard_error, spread.df, tail, "delong_jackknife")
        if spread.df >= 1
        else None
    )


class _RunsAuc(RocAuc):
    """The AUC only sees runs of one class, so resampling whole runs is the same and several times quicker.

    The rows are each step's positives and then each step's negatives. A step is a run of positives with the
    run of negatives below it, or one score that both classes share.
    """

    def __init__(self, ranking: Ranking) -> None:
        positives, negatives = ranking.masses
        tied = (positives > 0) & (negatives > 0)
        starts = np.concatenate([[True], tied[1:] | ((positives[1:] > 0) & (negatives[:-1] > 0)) | tied[:-1]])
        step = np.cumsum(starts) - 1
        self._size = int(step[-1]) + 1
        self._tied = step[tied]
        counts = np.concatenate([sums_by(step, positives, self._size), sums_by(step, negatives, self._size)])
        self.ranking, self.sample = ranking, Sample(len(counts), counts)

    def resampled(self, resamples: Resamples) -> Floats:
        positives, negatives = resamples.masses[:, : self._size], resamples.masses[:, self._size :]
        at_or_above = np.cumsum(positives, axis=1)
        pairs = (
            np.vecdot(at_or_above, negatives)
            - np.vecdot(positives[:, self._tied], negatives[:, self._tied]) / 2
        )
        return np.asarray(pairs / (at_or_above[:, -1] * negatives.sum(axis=1)), np.float64)


class MacroAuc(BoundedStatistic):
    """The mean AUC of each class that occurs in the truth, against the rest."""

    undefined_because = RocAuc.undefined_because

    def __init__(self, truth: np.ndarray, probabilities: Floats, sample: Sample) -> None:
        self._truth, self._probabilities, self.sample = truth, probabilities, sample
        self._present = np.flatnonzero(sums_by(truth, sample.mass, probabilities.shape[1])).tolist()

    def _areas(self) -> Iterator[RocAuc]:
        for code in self._present:
            scores = np.ascontiguousarray(self._probabilities[:, code])
            yield RocAuc(Ranking.of(self._truth == code, scores, self.sample))

    @cached_property
    def _means(self) -> tuple[float, Floats, float, Caveats]:
        """One class at a time, so that memory doesn't grow with their number."""
        value, influence, worst_variance = 0.0, np.zeros(len(self.sample.unit_mass)), 0.0
        caveats: dict[Caveat, None] = {}
        for area in self._areas():
            value += area.value or 0.0
            influence += area.influence
            worst_variance += 1 / area.fewest_trials
            caveats |= dict.fromkeys(area.caveats)
        size = len(self._present)
        fewest_trials = min(size * size / worst_variance, self.sample.effective_units)
        return value / size, influence / size, fewest_trials, tuple(caveats)

    @property
    def value(self) -> float | None:
        return self._means[0] if len(self._present) > 1 else None

    @property
    def influence(self) -> Floats:
        return self._means[1]

    @property
    def fewest_trials(self) -> float:
        return self._means[2]

    @property
    def caveats(self) -> Caveats:
        if len(self._present) == self._probabilities.shape[1]:
            return self._means[3]
        message = "a label has no true row, so the average runs over the others. Collect rows of every label."
        return (*self._means[3], Caveat("undefined", message))

    @cached_property
    def _kept_areas(self) -> list[RocAuc]:
        return list(self._areas())

    def resampled(self, resamples: Resamples) -> Floats:
        areas = np.array([_area(*area.ranking.by_level(resamples.masses)) for area in self._kept_areas])
        return np.asarray(np.nansum(areas, axis=0) / np.isfinite(areas).sum(axis=0), np.float64)

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        return _jackknife_delong(self, value, tail) if name == "delong" else None
