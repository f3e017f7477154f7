"""What defines a metric, and how its statistic becomes an Estimate."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from evalsure.stats.intervals.interval import Interval
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.results import Caveat, Caveats, Estimate

Data = TypeVar("Data")

# A chosen interval that reaches less far than this share of the default's has lost its coverage.
_NARROW = 0.75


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
        if value is None:
            reason = Caveat("undefined", f"undefined, because {statistic.undefined_because}")
            return Estimate(None, None, None, confidence, None, "undefined"), (reason,)
        value = min(max(value, self.low), self.high)
        default = statistic.default_interval(value, (1 - confidence) / 2)
        interval = chosen or default
        low, high = max(self.low, statistic.limits[0]), min(self.high, statistic.limits[1])
        lower = None if interval.lower is None else min(max(interval.lower, low), value)
        upper = None if interval.upper is None else max(min(interval.upper, high), value)
        findings = [*statistic.caveats, *default.caveats, *(chosen.caveats if chosen else ())]
        if lower is not None and lower == upper:
            message = "the rows don't vary, so the interval has no width, but new rows may. Use bounds/mean."
            findings.append(Caveat("zero_variance", message))
        elif chosen and _is_narrower(value, lower, upper, default):
            message = 'the chosen interval is too narrow for a sample like this. Use interval "auto".'
            findings.append(Caveat("small_sample", message))
        estimate = Estimate(value, lower, upper, confidence, interval.standard_error, interval.method)
        return estimate, tuple(findings)


def _is_narrower(value: float, lower: float | None, upper: float | None, default: Interval) -> bool:
    return any(
        end is not None and safe is not None and abs(end - value) < _NARROW * abs(safe - value)
        for end, safe in ((lower, default.lower), (upper, default.upper))
    )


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
