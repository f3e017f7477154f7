"""Mistakes in the terms of a gate, and verdicts too frail to ship on. Each is a warning that holds it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats
from evalsure.stats.checks.order import has_few_distinct
from evalsure.stats.decisions.family import Family
from evalsure.stats.decisions.results import Comparison
from evalsure.stats.decisions.terms import Terms
from evalsure.stats.decisions.wording import number
from evalsure.stats.errors import named, quote
from evalsure.stats.metrics.lineup import Lineup
from evalsure.stats.reading import Reading
from evalsure.stats.results import Caveat, Caveats

# From here up, an alpha is surely a confidence level.
LOOSE_ALPHA = 0.75
_FEWEST_IDS = 20
# Tuned ("normal scores" among the holds, and the judge's scores): a skewed difference whose variance rests on
# fewer rows than this shows a rare event. Those that are often 0 seem skewed by chance, but rest on more.
_RARE_EVENT = 4


def known_range(lineup: Lineup, fields: Mapping[str, Any]) -> tuple[float, float]:
    """What the metric can be. Scores that take two values show that only as 0 and 1, or 0 and 100."""
    low, high = lineup.range
    if "low" in lineup.metric.reads and (low, high) not in ((0, 1), (0, 100)):
        return fields.get("low", -math.inf), fields.get("high", math.inf)
    return low, high


def evident_range(lineup: Lineup, fields: Mapping[str, Any], reading: Reading) -> tuple[float, float]:
    """As `known_range`, with what the files show in place of a range that wasn't declared."""
    shown = {} if "human" in fields else dict(zip(("low", "high"), reading.score_range or (), strict=False))
    return known_range(lineup, {**shown, **fields})


def loose_terms(terms: Terms, low: float, high: float) -> Iterator[Caveat]:
    """Terms that nearly any model would meet, given that the metric lies from `low` to `high`."""
    span = f"the metric lies from {number(low, 10)} to {number(high, 10)} here"
    for field in ("margin", "slice_margin"):
        if (margin := getattr(terms, field)) and margin >= (high - low) / 2:
            yield Caveat(
                "wide_margin",
                f"A {field} of {margin:g} lets nearly any model through, since {span}. Use the metric's "
                f"own units: {margin:g} points in 100 are {margin / 100:g}.",
            )
    if (share := terms.relative_margin or 0.0) >= 1:
        yield Caveat(
            "wide_margin",
            f"A relative_margin of {share:g} lets a model be {100 * share:g}% worse than the baseline. It is "
            f"a share: for {share:g}%, send {share / 100:g}.",
        )
    for field in ("worst_acceptable", "slice_worst_acceptable"):
        limit = getattr(terms, field)
        if limit is None or not math.isfinite(high - low):
            continue
        if not low <= limit <= high or (limit == high and not terms.higher_is_better):
            yield Caveat(
                "wide_margin",
                f"A {field} of {limit:g} decides nothing, since {span}. Use the metric's own units: "
                f"{limit:g}% is {limit / 100:g}.",
            )
    if terms.alpha >= LOOSE_ALPHA:
        yield Caveat(
            "loose_alpha",
            f"An alpha of {terms.alpha:g} makes a false finding likely. It is the accepted "
            "chance of one, not the confidence: for 95% confidence, send 0.05.",
        )


def wrong_columns(reading: Reading, counts: Floats | None) -> Iterator[Caveat]:
    columns = reading.columns or {}
    predicting = {name for field in ("models", "value", "y_pred") for name in columns.get(field, ())}
    # With several files, the truth and the predictions may each be a column of one name.
    shared = predicting & set(columns.get("y_true", ())) if len(reading.files or ()) == 1 else ()
    for name in shared:
        yield Caveat(
            "wrong_column",
            f"The column {quote(name)} is both the truth and a model's predictions, so that model is always "
            "right. Name the column of its predictions.",
        )
    for name in sorted(predicting & set(columns.get("human", ()))):
        yield Caveat(
            "wrong_column",
            f"The column {quote(name)} is both the judge's scores and the human ones, so nothing checks the "
            "judge. Name the column of people's scores in human, or leave human out.",
        )
    if counts is not None and len(counts) >= _FEWEST_IDS and (np.diff(counts) == 1).all():
        yield Caveat(
            "wrong_column",
            f"counts runs {counts[0]:.0f}, {counts[1]:.0f}, {counts[2]:.0f}, … like a row number, which "
            "would inflate the sample. Send how often each row occurred, or leave it out.",
        )


@dataclass(frozen=True)
class OpenScores:
    """Per-row scores of no known range, where the worst row may be one that the sample lacks."""

    columns: Mapping[str, Floats]
    """Human labels, where there are any. A row without one is NaN."""

    @classmethod
    def of(cls, models: Mapping[str, Any], lineup: Lineup, terms: Terms) -> "OpenScores | None":
        low, high = lineup.range
        is_open = terms.metric == "mean" and terms.design == "test_set" and not math.isfinite(high - low)
        return cls(models) if is_open else None

    def fragility(self, lineup: Lineup, one: Comparison, doubts: Caveats, family: Family) -> Caveats:
        """Whether a doubted `non_inferior` verdict would survive one more row, as bad as the values seen.

        The row moves the mean by `shift`, and adds the square of that to its variance.
        """
        if one.verdict != "non_inferior" or not _is_doubted(lineup, one, doubts):
            return ()
        terms, deciding = family.terms, one.against_margin or one.difference
        factor = terms.baseline_factor(lineup.values[one.baseline] or 0.0)
        values = np.concatenate([self.columns[one.model], self.columns[one.baseline]])
        values, own = values[~np.isnan(values)], lineup.statistics[one.model]
        ends = terms.worst_and_best(deciding)
        if ends is None or has_few_distinct(values, 2):
            return ()
        worst, best = (float(values.min()), float(values.max()))[:: terms.sign]
        lead, share = (
            terms.sign * (deciding.value or 0.0),
            1 / ((own.unassisted or own).sample.effective_rows + 1),
        )
        shift = share * (lead - terms.sign * (worst - factor * best))
        reach = math.hypot(
            (lead - ends[0]) * (1 - share), float(special.ndtri(family.alpha_each / 2)) * shift
        )
        if lead - shift - reach > -terms.margin:
            return ()
        message = (
            f"One more row would overturn this verdict, were {named(one.baseline)} to score {number(best)} "
            f"on it and {named(one.model)} {number(worst)}, and such values occur. Send low and high, "
            "the range that a score can take, or collect more rows."
        )
        return (Caveat("fragile", message),)


def _is_doubted(lineup: Lineup, one: Comparison, doubts: Caveats) -> bool:
    if {doubt.code for doubt in doubts} != {"not_normal"}:
        return bool(doubts)
    changes = lineup.arms[one.model].influence - lineup.arms[one.baseline].influence
    return lineup.sample.spread_of(changes).evidence < _RARE_EVENT
