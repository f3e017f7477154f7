"""R²: one less the share of the target's variance that the model leaves unexplained."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Floats, by_blocks, unit_scale
from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.intervals.jackknife import mean_influence
from evalsure.stats.intervals.skewed import skew_caveats, skew_corrected_reach
from evalsure.stats.metrics.average import NO_INTERVAL, Average
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.results import Caveats
from evalsure.stats.sample import Sample


class RSquared(Statistic):
    undefined_because = "y_true is constant, so it has no variance to explain. Use mse or mae."

    def __init__(self, truth: Floats, errors: Floats, sample: Sample) -> None:
        self.sample = sample
        deviations = np.where(sample.has_mass, truth - sample.mean(truth), 0.0)
        scale = unit_scale(deviations)
        deviations /= scale
        self._deviations = deviations
        self._squared_errors = Average((errors / scale) ** 2, sample, subject="squared errors")
        self._squared_deviations = Average(
            self._deviations**2, sample, subject="squared deviations of y_true"
        )

    @cached_property
    def _unexplained(self) -> float:
        return (self._squared_errors.value or 0.0) / (self._squared_deviations.value or math.nan)

    @property
    def value(self) -> float | None:
        return 1 - self._unexplained if self._squared_deviations.value else None

    @property
    def influence(self) -> Floats:
        variance = self._squared_deviations.value or 0.0

        def fall(variance_lost: Floats, error_lost: Floats) -> Floats:
            rest = variance - variance_lost
            change = self._unexplained * variance_lost - error_lost
            return change / np.where(rest > 1e-9 * variance, rest, variance)

        lost = mean_influence(self._deviations, 0.0, self.sample) ** 2
        lost += self._squared_deviations.influence
        return by_blocks(fall, lost, self._squared_errors.influence)

    @property
    def caveats(self) -> Caveats:
        return (*self._squared_errors.caveats, *self._squared_deviations.caveats)

    def resampled(self, resamples: Resamples) -> Floats:
        mean = resamples.masses @ self._deviations / resamples.totals
        squares = self._squared_deviations.resampled(resamples)
        variance = squares - mean**2
        return np.where(
            variance > 1e-12 * squares, 1 - self._squared_errors.resampled(resamples) / variance, np.nan
        )

    def default_interval(self, value: float, tail: float) -> Interval:
        """On the scale of log(1 − R²), a difference of two logarithms that is much closer to normal."""
        if self.sample.n_units < 2:
            return NO_INTERVAL
        spread, unexplained = self.spread, self._unexplained
        on_log_scale = replace(spread, standard_error=spread.standard_error / (unexplained or 1.0))
        below, above = skew_corrected_reach(on_log_scale, tail)
        lower, upper = 1 - unexplained * math.exp(min(below, 100.0)), 1 - unexplained * math.exp(-above)
        caveats = skew_caveats(self._squared_errors.spread) or skew_caveats(spread)
        return Interval(lower, upper, spread.standard_error, "jackknife_log", caveats)
