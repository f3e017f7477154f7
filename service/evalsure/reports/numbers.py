"""Numbers with as many digits as their uncertainty deserves."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median_low

from evalsure.schemas.base import Estimate

UNDEFINED = "–"
_MOST_DECIMALS = 8
_LARGEST_PLAIN = 1e12


@dataclass(frozen=True)
class Digits:
    """One precision for a column of estimates, so that they line up."""

    decimals: int = 3
    signed: bool = False
    thresholds: tuple[float, ...] = ()
    """Values that decide something: rounding never moves a number onto or across one."""

    @classmethod
    def fitting(
        cls, estimates: Iterable[Estimate], *, signed: bool = False, thresholds: Iterable[float | None] = ()
    ) -> "Digits":
        """Enough for two digits of a typical interval's width, and three of a typical value."""
        needed = [decimals for estimate in estimates if (decimals := _needed(estimate)) is not None]
        marks = tuple(mark for mark in thresholds if mark is not None)
        return cls(median_low(needed) if needed else 3, signed, marks)

    def number(self, value: float | None) -> str:
        if value is None:
            return UNDEFINED
        sign = "+" if self.signed and value else ""
        if value and (self.decimals > _MOST_DECIMALS or abs(value) >= _LARGEST_PLAIN):
            first, style = min(max(self.decimals + _exponent(value), 2), 16), "e"
        else:
            first, style = min(max(self.decimals, 0), _MOST_DECIMALS), "f"
        for decimals in range(first, first + 5):
            text = f"{value + 0.0:{sign},.{decimals}{style}}"
            if self._is_faithful(float(text.replace(",", "")), value):
                return _with_minus(text)
        short = f"{value:{sign}.2g}"
        return _with_minus(short if self._is_faithful(float(short), value) else f"{value:{sign}}")

    def interval(self, estimate: Estimate) -> str:
        if estimate.lower is None and estimate.upper is None:
            return "no interval"
        lower = "−∞" if estimate.lower is None else self.number(estimate.lower)
        upper = "∞" if estimate.upper is None else self.number(estimate.upper)
        return f"{lower} to {upper}"

    def estimate(self, estimate: Estimate) -> str:
        if estimate.value is None:
            return "undefined"
        return f"{self.number(estimate.value)} ({self.interval(estimate)})"

    def _is_faithful(self, shown: float, value: float) -> bool:
        return all(
            (shown > mark, shown < mark) == (value > mark, value < mark) for mark in (0, *self.thresholds)
        )


def plain(value: float | None) -> str:
    """A number that the user gave, or one with no interval."""
    return UNDEFINED if value is None else _with_minus(f"{value + 0.0:,.12g}")


def amount(value: float) -> str:
    """A number of rows, or a sum of weights."""
    if value < 1e16 and (value % 1 == 0 or value >= 100):
        return f"{value:,.0f}"
    return f"{value:.3g}"


def p_value(p: float | None, alpha: float | None = None) -> str:
    if p is None:
        return UNDEFINED
    if p < 1e-4 and (alpha is None or alpha >= 1e-4):
        return "< 0.0001"
    return Digits(max(3, 1 - _exponent(p)) if p else 3, thresholds=(alpha,) if alpha else ()).number(p)


def percent(level: float) -> str:
    """A confidence level, never rounded up to 100%."""
    decimals = 1 if level >= 1 else max(1, -_exponent(1 - level) - 1)
    return f"{Decimal(repr(level)) * 100:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def _needed(estimate: Estimate) -> int | None:
    ends = [end for end in (estimate.value, estimate.lower, estimate.upper) if end is not None]
    if not any(ends):
        return None
    largest = max(map(abs, ends))
    for_value = min(2 - _exponent(largest), 3) if largest >= 1e-2 else 1 - _exponent(largest)
    half_width = max(ends) / 2 - min(ends) / 2
    return max(for_value, 1 - _exponent(half_width)) if half_width else for_value


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _with_minus(text: str) -> str:
    return text.replace("-", "−")
