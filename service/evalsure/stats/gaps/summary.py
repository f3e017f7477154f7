"""The gaps in a few sentences, which never take the absence of a finding for the absence of a gap."""

import math
from collections.abc import Sequence

from evalsure.stats.decisions.wording import counted, joined, number, with_interval
from evalsure.stats.errors import quote
from evalsure.stats.gaps.results import Findings, Gap
from evalsure.stats.gaps.subgroups import described
from evalsure.stats.results import Caveat

_MOST_NAMED = 3


def summarise(findings: Findings, title: str, causes: Sequence[Caveat]) -> str:
    """`causes` are the warnings to lead with."""
    sentences = [f"First, {cause.code}: {cause.message}" for cause in causes[:_MOST_NAMED]]
    shown = [gap for gap in findings.gaps if gap.significant]
    sentences += _found(findings, title, shown) if shown else _none_found(findings, title)
    if unknown := [gap for gap in findings.gaps if gap.p_value is None]:
        sentences.append(f"Nothing can be said {_where(unknown)}: see the warnings.")
    return " ".join([*sentences, *_gate(findings)])


def _where(gaps: Sequence[Gap]) -> str:
    """Apart by semicolons, since "and" joins the labels of a crossed slice."""
    more = [f"and in {counted(len(gaps) - _MOST_NAMED, 'more slice')}"] if len(gaps) > _MOST_NAMED else []
    return "; ".join([*(f"where {described(gap.labels)}" for gap in gaps[:_MOST_NAMED]), *more])


def _found(findings: Findings, title: str, shown: list[Gap]) -> list[str]:
    worse = [gap for gap in shown if findings.sign * (gap.difference.value or 0.0) < 0]
    first, *others = worse or shown[::-1]
    adjective = ("higher", "lower") if findings.higher_is_better is None else ("better", "worse")
    elsewhere = "in the other rows" if findings.reference is None else f"for {quote(findings.reference)}"
    sentences = [
        f"The {title} is {adjective[bool(worse)]} {_where([first])}: {number(first.estimate.value or 0.0)} "
        f"against {number(first.against or 0.0)} {elsewhere}, a gap of {with_interval(first.difference)}."
    ]
    if others:
        sentences.append(f"It is also {adjective[bool(worse)]} {_where(others)}.")
    # Against the rest, a slice is ahead just because another is behind.
    if worse and findings.reference is not None and (ahead := shown[len(worse) :]):
        sentences.append(f"It is {adjective[0]} {_where(ahead[::-1])}.")
    if len(shown) < len(findings.gaps):
        sentences.append("Other slices may have gaps that their rows are too few to show.")
    return sentences


def _none_found(findings: Findings, title: str) -> list[str]:
    def largest(gap: Gap) -> float:
        return max(
            math.inf if end is None else abs(end) for end in (gap.difference.lower, gap.difference.upper)
        )

    opening = f"No gap in the {title} was found in {counted(len(findings.gaps), 'slice')}"
    widest = max((gap for gap in findings.gaps if gap.p_value is not None), key=largest, default=None)
    if widest is None or not largest(widest):
        return [f"{opening}, which doesn't show that there is none."]
    size = f"as large as {number(largest(widest))}" if math.isfinite(largest(widest)) else "of any size"
    return [
        f"{opening}, which doesn't show that there is none: the data allows one {size} {_where([widest])}."
    ]


def _gate(findings: Findings) -> list[str]:
    if findings.max_gap is None:
        return []
    limit = f"±{findings.max_gap:g}"
    if findings.held_by:
        return [f"Every gap is within {limit}, but {joined(findings.held_by)} leaves the gate inconclusive."]
    if findings.gate == "pass":
        return [f"The gate passes: every gap between these slices is shown to be within {limit}."]
    if findings.gate == "fail":
        beyond = [gap for gap in findings.gaps if gap.within_max_gap is False]
        behind = [gap for gap in beyond if findings.sign * (gap.difference.value or 0.0) < 0]
        return [f"The gate fails: the gap is beyond {limit} {_where(behind or beyond)}."]
    unsettled = [gap for gap in findings.gaps if gap.within_max_gap is None]
    return [f"The gate is inconclusive: a gap beyond {limit} isn't ruled out {_where(unsettled)}."]
