"""The rows that an interval of a given width needs, and the width that given rows buy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats, unit_scale
from evalsure.stats.bounds.deviation import hoeffding_epsilon
from evalsure.stats.bounds.search import smallest_whole
from evalsure.stats.bounds.terms import Range
from evalsure.stats.checks.tails import heavy_tail_caveats
from evalsure.stats.errors import Fault, InvalidInputError
from evalsure.stats.intervals.binomial import clopper_pearson
from evalsure.stats.results import Caveat, Caveats

SizeMethod = Literal["auto", "normal", "exact", "hoeffding"]
HalfWidth = Callable[[float], float]
"""The half-width on a number of independent rows."""

_FEW_ROWS = 30
_FEW_EVENTS = 10


@dataclass(frozen=True)
class SizePlan:
    method: str
    n: int
    half_width: float
    confidence: float
    std: float | None
    proportion: float | None
    warnings: Caveats


def plan_validation_size(
    *,
    half_width: float | None = None,
    n: int | None = None,
    std: float | None = None,
    proportion: float | None = None,
    values: Floats | None = None,
    method: SizeMethod = "auto",
    low: float = 0.0,
    high: float = 1.0,
    confidence: float = 0.95,
    n_hypotheses: int = 1,
    design_effect: float = 1.0,
) -> SizePlan:
    """The smallest n whose interval reaches no farther than `half_width`, or the reach at `n`.

    `normal` is z σ / √n, `exact` the longer arm of the Clopper–Pearson interval at n·p successes, and
    `hoeffding` the two-sided bound. n rows count as n / `design_effect` independent ones. A pilot whose
    values are all 0 or 1 is a proportion.
    """
    tail = (1 - confidence) / (2 * n_hypotheses)
    caveats: Caveats = ()
    if method == "hoeffding":
        reach, caveats = _hoeffding(Range.of(low, high), values, tail, design_effect)
        std = proportion = None
    else:
        if values is not None:
            std, proportion, caveats = _read_pilot(values)
        elif proportion is not None:
            std = math.sqrt(proportion * (1 - proportion))
        if method == "auto":
            method = "normal" if proportion is None else "exact"
        if method == "exact":
            reach = _exact(proportion, tail)
        else:
            reach = _normal(std, tail, "proportion" if values is None else "values")

    if n is not None:
        half_width = reach(min(n / design_effect, 1e300))
    elif half_width is not None:
        n = _rows_for(half_width, reach, design_effect)
    else:
        raise InvalidInputError("half_width", "Send half_width; or n.")
    if method == "normal":
        caveats += _normal_caveats(n / design_effect, proportion)
    return SizePlan(method, n, half_width, confidence, std, proportion, caveats)


def _rows_for(half_width: float, reach: HalfWidth, design_effect: float) -> int:
    if n := smallest_whole(lambda rows: reach(min(rows / design_effect, 1e300)) <= half_width):
        return n
    raise InvalidInputError("half_width", "No n up to 2^53 gives so narrow an interval. Ask for a wider one.")


def _read_pilot(values: Floats) -> tuple[float, float | None, Caveats]:
    if len(values) < 2:
        raise InvalidInputError("values", "One value shows no spread. Send a larger pilot, or std.")
    scale = unit_scale(values)
    std = float(np.std(values / scale - values[0] / scale, ddof=1)) * scale
    proportion = float(values.mean()) if ((values == 0) | (values == 1)).all() else None
    caveats = heavy_tail_caveats(values)
    rare = proportion is not None and round(len(values) * min(proportion, 1 - proportion)) < _FEW_EVENTS
    if rare or len(values) < _FEW_ROWS:
        few = f"fewer than {_FEW_EVENTS} of the rarer outcome" if rare else f"only {len(values)} values"
        message = f"The pilot has {few}, so the plan may be far off. Plan again once more rows are in."
        caveats += (Caveat("small_sample", message),)
    return std, proportion, caveats


def _normal(std: float | None, tail: float, source: str) -> HalfWidth:
    if std is None:
        raise InvalidInputError(
            "std", "Send std, proportion or pilot values; or set method to hoeffding, which needs none."
        )
    if std == 0:
        raise InvalidInputError(
            source, "This shows no variance to plan from. Send std, or use the method exact or hoeffding."
        )
    z = abs(float(special.ndtri(tail)))
    return lambda rows: std * (z / math.sqrt(rows))


def _exact(proportion: float | None, tail: float) -> HalfWidth:
    if proportion is None:
        message = "exact needs proportion, or a pilot of 0s and 1s. Send one, or use the method normal."
        raise InvalidInputError("proportion", message, Fault(("method",), message))
    # The interval is symmetric in the two outcomes, and doubles are denser near 0.
    rarer = min(proportion, 1 - proportion)

    def reach(rows: float) -> float:
        lower, upper = clopper_pearson(rows * rarer, rows, tail)
        return max(float(upper) - rarer, rarer - float(lower))

    return reach


def _hoeffding(
    within: Range, values: Floats | None, tail: float, design_effect: float
) -> tuple[HalfWidth, Caveats]:
    if values is not None:
        within.check_all(values)
    message = (
        "Hoeffding's guarantee needs independent rows; with design_effect this is only a guide. "
        "For a guarantee, plan the number of groups and bound the groups' means."
    )
    caveats = () if design_effect == 1 else (Caveat("approximate", message),)
    return lambda rows: hoeffding_epsilon(rows, within.width, -math.log(tail)), caveats


def _normal_caveats(rows: float, proportion: float | None) -> Caveats:
    if proportion is not None:
        message = "The exact interval that a proportion gets is wider than this plan. Use the method exact."
        return (Caveat("approximate", message),)
    if rows < _FEW_ROWS:
        message = f"Below {_FEW_ROWS} independent rows, real intervals are wider than planned. Plan for more."
        return (Caveat("small_sample", message),)
    return ()
