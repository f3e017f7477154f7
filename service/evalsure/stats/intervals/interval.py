"""What an interval method returns."""

from dataclasses import dataclass
from typing import Literal

from evalsure.stats.results import Caveat, Caveats

IntervalName = Literal["auto", "bootstrap", "clopper_pearson", "wilson", "t", "delong"]


@dataclass(frozen=True)
class Interval:
    lower: float | None
    upper: float | None
    standard_error: float | None
    method: str
    caveats: Caveats = ()


ONE_UNIT = Caveat(
    "undefined", "one row or group says nothing about spread, so there is no standard error. Send more."
)
NO_INTERVAL = Interval(None, None, None, "undefined", (ONE_UNIT,))


def holds_without_width(method: str) -> bool:
    """Order statistics that tie pin a quantile down. Elsewhere, no width means that no spread was seen."""
    return "order_statistics" in method
