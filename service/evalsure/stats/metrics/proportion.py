"""Metrics that are a share of rows: accuracy, recall, precision, and F1 through the Jaccard index."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from evalsure.stats.arrays import Flags, Floats, Ints
from evalsure.stats.intervals.binomial import clopper_pearson, wilson
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.bounded import effective_trials, small_sample_factor
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.intervals.jackknife import ratio_influence
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.sample import Sample


@dataclass(frozen=True, eq=False)
class Shares:
    """Many proportions at once. An entry is what one unit adds to one of them."""

    size: int
    which: Ints
    hits: Floats
    trials: Floats
    occurrences: Floats
    squared_weights: Floats | None
    """Each entry's Σ weight² over its trials; None where rows are independent and unweighted."""

    def _sum(self, per_entry: Floats | Flags) -> Floats:
        if self.size == 1:
            return np.array([(self.occurrences * per_entry).sum()])
        return np.bincount(self.which, self.occurrences * per_entry, self.size).astype(np.float64)

    @cached_property
    def totals(self) -> Floats:
        return self._sum(self.trials)

    @cached_property
    def values(self) -> Floats:
        """NaN where there is no trial."""
        with np.errstate(invalid="ignore"):
            return np.minimum(self._sum(self.hits) / self.totals, 1.0)

    @cached_property
    def influence(self) -> Floats:
        residuals = self.hits - self.values[self.which] * self.trials
        return ratio_influence(residuals, self.trials, self.totals[self.which])

    @cached_property
    def variance(self) -> Floats:
        units = np.maximum(self._sum(self.trials > 0), 1)
        return np.asarray(self._sum(np.nan_to_num(self.influence) ** 2) * (units - 1) / units, np.float64)

    @cached_property
    def effective_units(self) -> Floats:
        return 1 / self._sum((self.trials / self.totals[self.which]) ** 2)

    def intervals(self, name: IntervalName, tail: float) -> tuple[Floats, Floats, Floats, str]:
        """Lower ends, upper ends, standard errors and the method."""
        with np.errstate(all="ignore"):
            values = self.values
            if name == "t":
                errors = np.sqrt(self.variance)
                reach = np.nan_to_num(-special.stdtrit(self.effective_units - 1, tail) * errors, nan=1.0)
                return np.maximum(values - reach, 0.0), np.minimum(values + reach, 1.0), errors, "t"
            formula, method = (wilson, "wilson") if name == "wilson" else (clopper_pearson, "clopper_pearson")
            if self.squared_weights is None:
                errors = np.sqrt(values * (1 - values) / self.totals)
                return *formula(self._sum(self.hits), self.totals, tail), errors, method
            # Weights below 1e-154 of the largest have no square; each unit is then worth one row.
            units, squares = self.effective_units, self._sum(self.squared_weights)
            rows = np.where(squares > 1e-300, self.totals**2 / squares, units)
            trials = effective_trials(values, self.variance, at_least=units, at_most=rows)
            trials *= small_sample_factor(units - 1, tail) / small_sample_factor(rows - 1, tail)
            method = "korn_graubard" if name != "wilson" else "wilson_effective_n"
            # The jackknife sees no spread in a lone unit, which at worst is a single trial.
            variance = np.where(self._sum(self.trials > 0) < 2, values * (1 - values), self.variance)
            return *formula(values * trials, trials, tail), np.sqrt(variance), method


class Proportion(Statistic):
    """The share of the `trials` rows that are `hits`."""

    limits = (0.0, 1.0)

    def __init__(
        self, hits: Flags, trials: Flags | None, sample: Sample, undefined_because: str = ""
    ) -> None:
        self.trials = np.ones(len(hits), bool) if trials is None else trials
        self.hits = hits & self.trials
        self.sample = sample
        self.undefined_because = undefined_because or self.undefined_because

    @cached_property
    def _shares(self) -> Shares:
        sample = self.sample
        squared = None if sample.is_simple else sample.unit_sums(sample.row_weight * self.trials)
        hits, trials = sample.unit_sums(self.hits), sample.unit_sums(self.trials)
        return Shares(1, np.zeros(len(hits), np.int64), hits, trials, sample.unit_counts, squared)

    @property
    def value(self) -> float | None:
        return float(self._shares.values[0]) if self._shares.totals[0] > 0 else None

    @property
    def influence(self) -> Floats:
        return self._shares.influence

    @property
    def leverage(self) -> tuple[float, float]:
        share = float(self._shares.values[0])
        step = self.sample.share_of_one_more(float(self._shares.totals[0]))
        return share * step, (1 - share) * step

    def resampled(self, resamples: Resamples) -> Floats:
        return (resamples.masses @ self.hits) / (resamples.masses @ self.trials)

    def _interval(self, name: IntervalName, tail: float) -> Interval:
        lower, upper, errors, method = self._shares.intervals(name, tail)
        return Interval(float(lower[0]), float(upper[0]), float(errors[0]), method)

    def default_interval(self, value: float, tail: float) -> Interval:
        return self._interval("auto", tail)

    def closed_form(self, name: IntervalName, value: float, tail: float) -> Interval | None:
        return self._interval(name, tail) if name in ("clopper_pearson", "wilson", "t") else None
