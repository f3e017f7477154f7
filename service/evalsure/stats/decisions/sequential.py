"""A gate that may be looked at after every row: each interval is a confidence sequence.

These are the hedged-capital bounds of `bounds/sequential` (Waudby-Smith and Ramdas, 2024). The chance that
one ever leaves out the truth is at most its alpha, so stopping when the answer is clear costs no error. They
assume that each row has the same expectation given those before it, as shuffled questions do.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalsure.stats.arrays import Floats
from evalsure.stats.bounds.capital import anytime_horizons, betting_bounds, log_capitals
from evalsure.stats.bounds.terms import Range
from evalsure.stats.decisions.terms import Terms
from evalsure.stats.errors import conflict
from evalsure.stats.metrics.lineup import Lineup
from evalsure.stats.paired.contrast import Contrast
from evalsure.stats.results import Caveat, Caveats, Estimate

METHOD = "confidence_sequence"
_NOT_ROW_BY_ROW = ("groups", "times", "tasks", "slices", "weights", "counts", "queries", "human")
_UNSHUFFLED = Caveat(
    "dependent_rows",
    "Neighbouring rows are alike, as when questions are sorted by task, so the first rows don't stand for "
    "the rest. Shuffle the questions before scoring them, or score them all and leave design out.",
)
_DRIFT = Caveat(
    "drift",
    "Later rows contradict bounds that earlier ones set, so no single mean fits them. Shuffle the questions "
    "before scoring them.",
)


@dataclass(frozen=True)
class _Sequence:
    values: Floats
    within: Range
    alpha: float

    @property
    def _goal(self) -> float:
        return math.log(2 / self.alpha)

    def _capital(self, mean: float, side: int) -> Floats:
        """The logarithm after each row, of bets that the truth lies above (+1) or below (−1) `mean`."""
        horizons = anytime_horizons(len(self.values))
        return log_capitals(self.values, self.within, mean, side, self._goal, horizons=horizons)

    def first_beyond(self, mean: float, side: int) -> float:
        """The number of rows that first shows the truth to lie on this side of `mean`; else infinity."""
        shown = self._capital(mean, side) >= self._goal
        return float(shown.argmax() + 1) if shown.any() else math.inf

    def p_value(self, side: int) -> float:
        return min(1.0, 2 * math.exp(-max(0.0, float(self._capital(0.0, side).max()))))

    def limits(self) -> tuple[tuple[float, float], Caveats]:
        n = len(self.values)
        bounds = betting_bounds(
            self.values,
            self.within,
            "two-sided",
            self._goal,
            horizons=anytime_horizons(n),
            times=np.array([n]),
        )
        lower, upper, mean = float(bounds[0][0]), float(bounds[1][0]), float(self.values.mean())
        if lower >= upper:
            return (self.within.low, self.within.high), (_DRIFT,)
        return (min(lower, mean), max(upper, mean)), () if lower <= mean <= upper else (_DRIFT,)


@dataclass(frozen=True, eq=False, kw_only=True)
class SequentialLineup(Lineup):
    """The rows up to a stop, which may have depended on them."""

    within: Range

    @classmethod
    def of(cls, lineup: Lineup, terms: Terms, low: float, high: float) -> "SequentialLineup":
        """Its caveats stay those of all rows: a file sorted by task looks shuffled within its first."""
        _check(lineup, terms, low, high)
        caveats = tuple(_UNSHUFFLED if one.code == _UNSHUFFLED.code else one for one in lineup.caveats)
        return cls(lineup.metric, lineup.sample, lineup.data, caveats=caveats, within=Range.of(low, high))

    def sequence(self, name: str, alpha: float, less: str | None = None, factor: float = 1.0) -> _Sequence:
        """Of one model's values, less `factor` times another's."""
        values, low, high = np.asarray(self.row_values(name)), self.within.low, self.within.high
        if less is None:
            return _Sequence(values, self.within, alpha)
        least, most = sorted((factor * low, factor * high))
        differences = values - factor * np.asarray(self.row_values(less))
        return _Sequence(differences, Range.of(low - most, high - least), alpha)

    def estimate(
        self, name: str, confidence: float, *, alpha: float | None = None
    ) -> tuple[Estimate, Caveats]:
        (lower, upper), caveats = self.sequence(name, alpha or 1 - confidence).limits()
        value = self.values[name] or 0.0
        return Estimate(value, min(lower, value), max(upper, value), confidence, None, METHOD), caveats

    def contrast(self, first: str, second: str, alpha: float, factor: float = 1.0) -> Contrast:
        sequence = self.sequence(first, alpha, second, factor)
        value, (limits, caveats) = float(sequence.values.mean()), sequence.limits()
        is_contradicted = limits == (sequence.within.low, sequence.within.high)
        p_value = 1.0 if is_contradicted or not value else sequence.p_value(1 if value > 0 else -1)
        return Contrast(
            value=value, test=METHOD, p_value=p_value, limits=limits, interval=METHOD, caveats=caveats
        )

    def first_settled(self, terms: Terms) -> int | None:
        """The first row at which a condition of the gate has failed, or every one has been met."""
        judged = [name for name in self.data if name != terms.baseline]
        alpha, sign = terms.alpha_per_look / len(judged), terms.sign
        factor = terms.baseline_factor(self.within.low)
        passes, failures = [], []
        for name in judged:
            plain = self.sequence(name, alpha, terms.baseline)
            shifted = self.sequence(name, alpha, terms.baseline, factor)
            passes.append(plain.first_beyond(0.0, sign))
            failures.append(shifted.first_beyond(-sign * terms.margin, -sign))
            if terms.require == "better":
                failures.append(plain.first_beyond(0.0, -sign))
            else:
                passes[-1] = min(passes[-1], shifted.first_beyond(-sign * terms.margin, sign))
            if terms.worst_acceptable is not None:
                own = self.sequence(name, alpha)
                passes.append(own.first_beyond(terms.worst_acceptable, sign))
                failures.append(own.first_beyond(terms.worst_acceptable, -sign))
        first = min(max(passes), *failures)
        return int(first) if math.isfinite(first) else None


def check_columns(columns: Mapping[str, Any]) -> None:
    if unfit := [name for name in _NOT_ROW_BY_ROW if columns.get(name) is not None]:
        raise conflict(
            ("design", *unfit),
            f"The design sequential takes single, independent rows in the order of scoring, so "
            f"{' and '.join(unfit)} can't apply. Score all rows, and leave design out.",
        )


def _check(lineup: Lineup, terms: Terms, low: float, high: float) -> None:
    if terms.baseline is None:
        message = "The design sequential stops once a gate against a baseline is settled. Send baseline."
        raise conflict(("baseline", "design"), message)
    if lineup.row_values(terms.baseline) is None:
        raise conflict(
            ("design", "metric"),
            f"The design sequential needs a mean of one value per row, which {terms.metric} isn't. Compare "
            "accuracy, or each row's score with low and high.",
        )
    if not math.isfinite(high - low):
        raise conflict(
            ("low", "high", "design"),
            "The design sequential needs to know what a row can score. Send 0/1 values, or each row's score "
            "with low and high.",
        )
    if terms.relative_margin and low < 0 < high:
        message = "A baseline's mean can change sign from row to row on this range. Send margin instead."
        raise conflict(("relative_margin", "design"), message)
