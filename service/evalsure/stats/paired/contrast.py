"""One model against another, at the share of alpha that its family allows it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.significance.evidence import IDENTICAL, Question
from evalsure.stats.significance.sign import sign_p_value, too_few_to_reject

POWER = 0.8

Limits = tuple[float, float]

_CONSTANT = Caveat(
    "zero_variance",
    "The difference doesn't vary, so its error can't be measured and the sign test was used. Check that one "
    "model isn't a shifted copy of the other.",
)
_ONE_UNIT = Caveat("small_sample", "One row or group says nothing about the error. Collect more.")


@dataclass(frozen=True, kw_only=True)
class Contrast:
    value: float | None
    test: str
    p_value: float | None = None
    p_floor: float = 0.0
    """The least p-value that the evidence supports, where it is too thin for the test's approximation."""
    limits: Limits | None = None
    interval: str = "undefined"
    standard_error: float | None = None
    rows_needed: Callable[[float], float | None] = lambda _: None
    """The rows at which, with probability `POWER`, the interval leaves out a given difference."""
    caveats: Caveats = ()

    def p_adjusted(self, family_size: int, alpha: float) -> float | None:
        """Bonferroni's, unless that would make a finding of evidence too thin to support one."""
        if self.p_value is None:
            return None
        plain, floor = family_size * self.p_value, family_size * self.p_floor
        return min(1.0, floor if plain <= alpha < floor else plain) if self.value else 1.0


UNDEFINED = Contrast(value=None, test="undefined")


def sweep_p_value(n_units: float) -> float:
    """The p-value where this many units all favour one model: the least that flipping signs can give."""
    # An effective number of equal units may round to just under the whole number.
    return sign_p_value(int(n_units + 1e-9), 0, Question())


def constant_contrast(value: float, n_units: float, alpha: float, *, width: float, n_rows: int) -> Contrast:
    """For a difference with no measurable error: the sign test, and the interval that inverts it."""
    p_value = sweep_p_value(n_units) if value else 1.0
    limits: Limits | None = (-width, width) if math.isfinite(width) else None
    if p_value <= alpha or (value == 0 and limits is None):
        limits = (value, value)
    caveats: Caveats = (IDENTICAL,)
    if value and n_units < 2:
        caveats = (_ONE_UNIT,)
    elif value:
        caveats = (_CONSTANT, *too_few_to_reject(int(n_units), Question(alpha), "rows or groups"))

    def rows_needed(threshold: float) -> float | None:
        # Short of the margin, an interval of no width never gets a verdict.
        if n_units < 2 or value == 0 or 0 < value * math.copysign(1, threshold) <= abs(threshold):
            return None
        return n_rows / n_units * math.ceil(math.log2(2 / alpha))

    return Contrast(
        value=value,
        test="sign",
        p_value=p_value,
        limits=limits,
        interval="sign" if limits else "undefined",
        standard_error=0.0 if n_units > 1 else None,
        rows_needed=rows_needed,
        caveats=caveats,
    )
