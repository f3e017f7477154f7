"""A difference over its standard error, with an interval that allows for what a sample hasn't shown.

A standard error measures the disagreements that were seen. Where those are few or lopsided, the
differences that the data can't rule out would also vary more, so, as in a score interval, each end uses
the variance that would hold there. With many even-handed disagreements this is Student's interval.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from scipy import special

from evalsure.stats.guards import NORMAL_SKEW_ERROR
from evalsure.stats.intervals.jackknife import t_critical
from evalsure.stats.paired.contrast import POWER, Contrast
from evalsure.stats.planning.paired_t import paired_t_rows
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.samples import Spread

_LOPSIDED = Caveat(
    "not_normal",
    "The differences are lopsided, and the finding would not survive allowing for that. Collect more rows, "
    "or compare a bounded loss.",
)


@dataclass(frozen=True, kw_only=True)
class Studentized:
    value: float
    standard_error: float
    df: float
    alpha: float
    n_rows: int
    n_units: float
    step: float = 0.0
    """How far one more disagreement would move the difference, where disagreements are rare events."""
    skewness: float = 0.0
    own_spreads: tuple[Spread, Spread] | None = None
    """Those of the two models; None where there is no reason to allow for skew."""
    shift: float = 0.0
    """Added to the value and to both ends, once the guards have had their say."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """What the shifted difference can be."""
    p_floor: float = 0.0
    is_normal: bool = False
    """Whether the test takes the standard error as known."""

    def contrast(self, test: str, p_value: float, caveats: Caveats = ()) -> Contrast:
        lower = max(self.shift + self.value - self._reach(-1), self.limits[0])
        upper = min(self.shift + self.value + self._reach(1), self.limits[1])
        if self._plain < abs(self.value) <= self._skewed_reach(-1 if self.value > 0 else 1, self._plain):
            caveats = (*caveats, _LOPSIDED)
        return Contrast(
            value=self.shift + self.value,
            test=test,
            p_value=p_value,
            p_floor=self.p_floor,
            limits=(lower, upper) if math.isfinite(upper - lower) else None,
            interval=f"{test}_guarded" if self.step or self.own_spreads else test,
            standard_error=self.standard_error,
            rows_needed=self._rows_needed,
            caveats=caveats,
        )

    @cached_property
    def _z(self) -> float:
        return -float(special.ndtri(self.alpha / 2))

    @cached_property
    def _plain(self) -> float:
        critical = self._z if self.is_normal else t_critical(self.df, self.alpha / 2)
        return critical * self.standard_error if self.standard_error else 0.0

    def _reach(self, side: int) -> float:
        """From the value to the interval's lower (−1) or upper (+1) end."""
        outward = side * self.value
        plain = max(self._plain, -outward) if self.p_floor > self.alpha else self._plain
        skewed = self._skewed_reach(side, plain)
        if (clearance := -outward - plain) > 0:
            # The test rules 0 out, and has the last word on that: the widening tapers off short of it.
            return -outward - clearance / (1 + (skewed - plain) / clearance)
        return max(skewed, _sparse_reach(plain, self._z**2 * self.step, outward))

    def _skewed_reach(self, side: int, plain: float) -> float:
        if not self.standard_error:
            return plain
        tilt = self._tilt(side, lead=min(1.0, max(0.0, side * self.value / self.standard_error)))
        return tilt + math.hypot(tilt, plain)

    def _tilt(self, side: int, lead: float) -> float:
        """z² γ SE / 2: tilting a sample by h towards its long tail adds γ SE h to its variance.

        `lead` runs from 0 to 1 as the difference comes to lie a standard error to this side of 0.
        """
        if self.own_spreads is None:
            return 0.0
        # A sample that missed the long tail understates it. The model that loses more has the longer one, so
        # the side away from 0 is taken to be as skewed as a model's own value, and one standard error more.
        inherited = max(
            sign * side * own.skewness * min(1.0, self.standard_error / (own.standard_error or math.inf))
            for sign, own in zip((1, -1), self.own_spreads, strict=True)
        )
        seen = max(0.0, side * self.skewness)
        skewness = seen + lead * (max(0.0, inherited - seen) + NORMAL_SKEW_ERROR / self.n_units)
        return skewness * self.standard_error * self._z**2 / 2

    def _rows_needed(self, threshold: float) -> float | None:
        threshold -= self.shift
        distance, units = abs(self.value - threshold), self.n_units
        error = self.standard_error / distance
        needed = paired_t_rows(1.0, error * math.sqrt(units), power=POWER, alpha=self.alpha) if error else 0
        if needed is None:
            return None
        # The variance at the threshold, as in `_sparse_reach`. With f times the rows it is f times smaller.
        beyond_zero = max(0.0, threshold / distance * (threshold - self.value) / distance)
        variance = error**2 / 2 + math.hypot(error**2 / 2, self.step / distance * math.sqrt(beyond_zero))
        root = self._z * math.sqrt(variance) + float(special.ndtri(POWER)) * error
        if threshold:
            # So is the allowance for skew, which the test about 0 knows nothing of.
            side = 1 if threshold > self.value else -1
            tilt = self._tilt(side, lead=float(side * self.value > 0))
            root = root / 2 + math.sqrt(root * root / 4 + tilt / distance)
        return self.n_rows * max(needed / units, root * root)


def _sparse_reach(plain: float, unseen: float, outward: float) -> float:
    """The largest root h of h³ = (plain² + unseen²) h + unseen² outward.

    Disagreements that each move a difference d by one step are two Poisson counts. Were the true
    difference δ, their likeliest variance would be SE²/2 + √(SE⁴/4 + step² δ (δ − d)), the limit of
    Tango's (1998). Solving (δ − d)² = critical² × that gives this cubic. With no disagreement at all the
    root is `unseen`, z² steps: the rule of three. At δ = 0 the variance is SE², as in the test.
    """
    if unseen == 0 or math.isinf(plain):
        return plain
    unit = max(plain, unseen, abs(outward))
    rare = (unseen / unit) ** 2
    linear, constant = (plain / unit) ** 2 + rare, rare * outward / unit
    radius = math.sqrt(linear / 3)
    if radius**3 == 0:
        return plain
    ratio = max(-1.0, constant / (2 * radius**3))
    angle = math.cos(math.acos(ratio) / 3) if ratio <= 1 else math.cosh(math.acosh(ratio) / 3)
    return float(max(plain, 2 * radius * angle * unit))
