"""May the models ship? Every model but the baseline is judged."""

from collections.abc import Iterator
from dataclasses import dataclass

from evalsure.stats.decisions.results import Findings, Gate
from evalsure.stats.decisions.wording import metric_name, named, number, slice_name, with_interval

_MAX_REASONS = 20


@dataclass(frozen=True)
class Check:
    """One condition for shipping, and how it came out."""

    outcome: Gate
    claim: str
    evidence: str
    about_overall_difference: bool = False


def deciding_checks(findings: Findings) -> list[Check]:
    """The checks with the worst outcome, which is the gate's. Empty where no gate was asked for."""
    checks = [*_against_baseline(findings), *_against_worst_acceptable(findings)]
    for outcome in ("fail", "inconclusive"):
        if deciding := [check for check in checks if check.outcome == outcome]:
            return deciding
    return checks


def reasons(checks: list[Check]) -> tuple[str, ...]:
    listed = [f"{check.claim}: {check.evidence}." for check in checks[:_MAX_REASONS]]
    more = len(checks) - len(listed)
    return (*listed, f"The same holds for {more:,} more.") if more else tuple(listed)


def _against_baseline(findings: Findings) -> Iterator[Check]:
    if findings.baseline is None:
        return
    baseline, margin = named(findings.baseline), f"the margin of {findings.margin:g}"
    worse = f"is worse than {baseline}" + (f" by more than {margin}" if findings.margin else "")
    within = f"at most {findings.margin:g} worse than {baseline}"
    readings: dict[str, tuple[Gate, str]] = {
        "better": ("pass", f"is better than {baseline}"),
        "non_inferior": ("pass", f"is {within}"),
        "worse": ("fail", worse),
        "inconclusive": (
            "inconclusive",
            f"is not shown to be {within if findings.margin else f'better than {baseline}'}",
        ),
    }
    for one in findings.comparisons:
        outcome, reading = readings[one.verdict]
        evidence = f"the difference is {with_interval(one.difference)}"
        yield Check(outcome, f"{named(one.model)} {reading}", evidence, about_overall_difference=True)
    for part, one in findings.worse_in_slices:
        evidence = f"the difference there is {with_interval(one.difference)}"
        yield Check("fail", f"{named(one.model)} {worse} where {slice_name(part)}", evidence)


def _against_worst_acceptable(findings: Findings) -> Iterator[Check]:
    limit = findings.worst_acceptable
    if limit is None:
        return
    readings: dict[bool | None, tuple[Gate, str]] = {
        True: ("pass", "clears"),
        False: ("fail", "is worse than"),
        None: ("inconclusive", "is not shown to clear"),
    }
    for entry in findings.ranking:
        if entry.model != findings.baseline:
            outcome, reading = readings[entry.acceptable]
            claim = f"{named(entry.model)} {reading} the worst acceptable value of {number(limit, 10)}"
            value = with_interval(entry.estimate, limit)
            yield Check(outcome, claim, f"its {metric_name(findings)} is {value}")
