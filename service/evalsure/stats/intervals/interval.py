"""What an interval method returns."""

from dataclasses import dataclass
from typing import Literal

from evalsure.stats.results import Caveats

IntervalName = Literal["auto", "bootstrap", "clopper_pearson", "wilson", "t", "delong"]


@dataclass(frozen=True)
class Interval:
    lower: float | None
    upper: float | None
    standard_error: float | None
    method: str
    caveats: Caveats = ()
