"""The models on one set of rows, each as the metric's own statistic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evalsure.stats.arrays import Floats, unit_scale
from evalsure.stats.errors import InvalidInputError
from evalsure.stats.intervals.jackknife import Spread
from evalsure.stats.metrics import Metric, Predictions, Residuals, Scores, Statistic, Values
from evalsure.stats.metrics.average import Average
from evalsure.stats.paired.studentized import is_evident


@dataclass(frozen=True, eq=False)
class Entrant:
    metric: Metric[Any]
    data: Predictions | Scores | Residuals | Values

    @cached_property
    def statistic(self) -> Statistic:
        return self.metric.statistic(self.data)

    @cached_property
    def value(self) -> float | None:
        value = self.statistic.value if self.data.sample.total_mass > 0 else None
        if value is not None and not np.isfinite(value):
            raise InvalidInputError("models", f"{self.metric.name} doesn't fit a double. Rescale the data.")
        return None if value is None else min(max(value, self.metric.low), self.metric.high)

    @cached_property
    def influence(self) -> Floats:
        return self.statistic.influence

    @property
    def spread(self) -> Spread:
        return self.statistic.spread

    @cached_property
    def width(self) -> float:
        """Of the range that the value is known to lie in."""
        low, high = self.statistic.limits
        return min(high, self.metric.high) - max(low, self.metric.low)

    @cached_property
    def is_skewed(self) -> bool:
        """Losses and shares are by nature. Values of an unknown kind are where they show it."""
        if self.metric.name != "mean" or np.isfinite(self.width):
            return True
        return is_evident(self.spread.skewness, self.data.sample.effective_units)

    @cached_property
    def denominator_error(self) -> float:
        """For R², the relative error of the target's variance, which all models divide by. Else 0."""
        if not (isinstance(self.data, Residuals) and self.metric.name == "r2"):
            return 0.0
        truth, sample = self.data.truth, self.data.sample
        deviations = np.where(sample.has_mass, truth - sample.mean(truth), 0.0)
        variance = Average((deviations / unit_scale(deviations)) ** 2, sample)
        return variance.spread.standard_error / (variance.value or np.inf)

    @cached_property
    def row_step(self) -> float:
        """How far one row moves the value by going from best to worst; 0 where nothing bounds that."""
        return sum(self.statistic.leverage)

    @cached_property
    def unit_step(self) -> float:
        """Likewise for a whole group. Without a bound, the most that any unit here has moved it."""
        sample = self.data.sample
        if self.row_step:
            rows_per_unit = sample.total_mass / sample.typical_weight / sample.effective_units
            return min(self.row_step * rows_per_unit, self.width)
        return float(np.abs(self.influence[sample.unit_counts > 0]).max())
