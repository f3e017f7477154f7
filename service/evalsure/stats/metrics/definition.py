"""What defines a metric, and how its statistic becomes an Estimate."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from evalsure.stats.arrays import Flags
from evalsure.stats.intervals.interval import Interval
from evalsure.stats.intervals.jackknife import ROUNDING
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.results import Caveat, Caveats, Estimate

Data = TypeVar("Data")

# A chosen interval that reaches less far than this share of the default's has lost its coverage.
_NARROW = 0.75

TOO_NARROW = Caveat(
    "small_sample", 'the chosen interval is too narrow for a sample like this. Use interval "auto".'
)
NO_WIDTH = Caveat(
    "zero_variance",
    "the rows that decide the interval don't vary, so it has no width, but new rows may. Collect more, or "
    'use interval "auto" or bounds/mean.',
)
_OVERFLOW = Caveat("undefined", "part of the interval doesn't fit a double. Rescale the data.")


@dataclass(frozen=True)
class Metric(Generic[Data]):
    name: str
    statistic: Callable[[Data], Statistic]
    higher_is_better: bool | None
    low: float = -math.inf
    high: float = math.inf
    applies: Callable[[Data], bool] = lambda _: True
    needs: str = ""
    """What the request must hold for the metric to apply."""

    def estimate(
        self, statistic: Statistic, confidence: float, chosen: Interval | None = None
    ) -> tuple[Estimate, Caveats]:
        """The value with its default interval, or with the `chosen` one, and findings for `explained`."""
        value = statistic.value
        if value is None or not math.isfinite(value):
            because = statistic.undefined_because if value is None else "it doesn't fit a double. Rescale."
            return undefined_estimate(confidence), (Caveat("undefined", f"undefined, because {because}"),)
        value = min(max(value, self.low), self.high)
        low, high = max(self.low, statistic.limits[0]), min(self.high, statistic.limits[1])

        def ends(interval: Interval) -> tuple[float | None, float | None]:
            return (
                None if interval.lower is None else min(max(interval.lower, low), value),
                None if interval.upper is None else max(min(interval.upper, high), value),
            )

        default = statistic.default_interval(value, (1 - confidence) / 2)
        interval = chosen or default
        findings = [*statistic.caveats, *default.caveats, *(chosen.caveats if chosen else ())]
        numbers = (*ends(interval), interval.standard_error)
        lower, upper, error = (x if x is not None and math.isfinite(x) else None for x in numbers)
        if (lower, upper, error) != numbers:
            findings.append(_OVERFLOW)
        if lower is not None and upper is not None and math.isclose(lower, upper, rel_tol=ROUNDING):
            findings.append(NO_WIDTH)
        elif chosen and is_narrower(value, np.array([lower, upper], float), np.array(ends(default), float)):
            findings.append(TOO_NARROW)
        return Estimate(value, lower, upper, confidence, error, interval.method), tuple(findings)


def undefined_estimate(confidence: float) -> Estimate:
    return Estimate(None, None, None, confidence, None, "undefined")


def is_narrower(value: ArrayLike, chosen: ArrayLike, default: ArrayLike) -> Flags:
    """Whether either chosen end, along the first axis, falls well short of the default's."""
    falls_short = np.abs(np.subtract(chosen, value)) < _NARROW * np.abs(np.subtract(default, value))
    return np.asarray(falls_short.any(axis=0), bool)


def explained(findings: Iterable[tuple[str, Caveat]], at_most: int = 12) -> Caveats:
    """One warning for each distinct finding, naming its subjects (such as metrics)."""
    subjects: dict[Caveat, dict[str, None]] = {}
    for subject, finding in findings:
        subjects.setdefault(finding, {})[subject] = None

    def listed(names: list[str]) -> str:
        more = f" and {len(names) - at_most} more" if len(names) > at_most else ""
        return ", ".join(names[:at_most]) + more

    return tuple(
        Caveat(finding.code, f"{listed(list(names))}: {finding.message}")
        for finding, names in subjects.items()
    )
