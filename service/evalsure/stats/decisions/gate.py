"""May the models ship? Every model but the baseline is judged."""

from collections.abc import Iterator
from dataclasses import dataclass

from evalsure.stats.decisions.results import Comparison, Findings, Gate, Verdict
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
    baseline = named(findings.baseline)
    worse = f"is worse than {baseline}"
    if findings.margin:
        worse += f" by more than the margin of {findings.margin:g}"
    for one in findings.comparisons:
        model = named(one.model)
        readings: dict[Verdict, tuple[Gate, str]] = {
            "better": ("pass", f"{model} is better than {baseline}"),
            "non_inferior": ("pass", f"The data rules out that {model} {worse}"),
            "worse": ("fail", f"{model} {worse}"),
            "inconclusive": ("inconclusive", f"The data can't rule out that {model} {worse}"),
        }
        evidence = f"the difference is {with_interval(one.difference)}{_in_favour(one, findings)}"
        yield Check(*readings[one.verdict], evidence, about_overall_difference=True)
    for part, one in findings.worse_in_slices:
        evidence = f"the difference there is {with_interval(one.difference)}"
        yield Check("fail", f"{named(one.model)} {worse} where {slice_name(part)}", evidence)


def _in_favour(one: Comparison, findings: Findings) -> str:
    """Beside talk of being worse, a lead would read as the size of a shortfall."""
    leads = one.verdict != "better" and findings.sign * (one.difference.value or 0.0) > 0
    return f", in favour of {named(one.model)}" if leads else ""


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
