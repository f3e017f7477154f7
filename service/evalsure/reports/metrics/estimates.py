"""What the metrics reports share: the metrics, their slices, and the page around them."""

from collections.abc import Sequence

from evalsure.reports.numbers import Digits, percent
from evalsure.reports.page import Badge, Column, Page, Row, Section, Table, in_words, left_out, listed
from evalsure.reports.plots.forest import Forest, Line, forest_plot
from evalsure.reports.text import counted, visible
from evalsure.schemas.base import Estimate
from evalsure.schemas.metrics import MetricsRequest, MetricsResult, SliceMetrics
from evalsure.stats.metrics.registry import METRICS

_MOST_SLICES = 24
_LEADING = ("accuracy", "roc_auc")


def metrics_page(
    request: MetricsRequest,
    result: MetricsResult,
    kind: str,
    facts: Sequence[tuple[str, str]],
    plots: Section,
    *more: Section,
) -> Page:
    name = next((name for name in _LEADING if name in result.metrics), next(iter(result.metrics)))
    lead, level = result.metrics[name], percent(request.confidence)
    digits = digits_for([lead])
    if lead.value is None:
        headline, summary = f"{in_words(name)} is undefined", "These rows don't define it."
    else:
        headline = f"{in_words(name)} {digits.number(lead.value)}"
        summary = f"On {counted(result.n, 'row')}, its {level} interval is {digits.interval(lead)}."
        if lead.lower is None and lead.upper is None:
            summary = f"On {counted(result.n, 'row')} it has no interval, so it may be far from the truth."
    return Page(
        kind=kind,
        headline=headline,
        summary=summary,
        facts=[("Rows", f"{result.n:,}"), *facts, ("Confidence", level)],
        sections=[plots, _metrics(result, level), *more, *([_slices(result, name)] if result.slices else [])],
        warnings=result.warnings,
        methods=[
            ("Intervals", listed([estimate.method for estimate in result.metrics.values()])),
            ("Reading them", "Each interval holds on its own, not jointly with the others."),
        ],
        seed=request.seed,
    )


def digits_for(estimates: Sequence[Estimate]) -> Digits:
    """Never rounds up to a perfect 1."""
    return Digits.fitting(estimates, thresholds=(1,))


def _metrics(result: MetricsResult, level: str) -> Section:
    digits = digits_for(list(result.metrics.values()))

    def row(name: str) -> Row:
        estimate = result.metrics[name]
        return in_words(name), digits.number(estimate.value), digits.interval(estimate), estimate.method

    columns = (
        Column("Metric", "name"),
        Column("Value"),
        Column(f"{level} interval"),
        Column("Method", "text"),
    )
    return Section("Metrics", table=Table.of(columns, list(result.metrics), row))


def _slices(result: MetricsResult, name: str) -> Section:
    slices, order = result.slices, ""
    if len(slices) > _MOST_SLICES:
        lower_is_better = any(
            family[name].higher_is_better is False for family in METRICS.values() if name in family
        )
        sign = -1 if lower_is_better else 1
        slices = sorted(
            slices, key=lambda s: (s.metrics[name].value is None, sign * (s.metrics[name].value or 0))
        )
        order = "the worst first"
    digits = digits_for([part.metrics[name] for part in slices])

    def label(part: SliceMetrics) -> str:
        return f"{part.by} = {visible(part.slice)}"

    def row(part: SliceMetrics) -> Row:
        estimate, codes = part.metrics[name], listed([warning.code for warning in part.warnings])
        return label(part), f"{part.n:,}", digits.number(estimate.value), digits.interval(estimate), codes

    lines = [
        Line(
            label(part),
            part.metrics[name],
            Badge("has warnings", "unsure") if part.warnings else Badge("", "fine"),
            counted(part.n, "row"),
        )
        for part in slices[:_MOST_SLICES]
    ]
    numbers = map(Column, ("Rows", in_words(name), "Interval"))
    return Section(
        "Slices",
        f"{in_words(name)} within each slice. The JSON result has the other metrics too.",
        [forest_plot(f"{in_words(name)} within each slice", Forest(lines, in_words(name), digits))],
        left_out(len(lines), len(slices), "slice", order),
        Table.of((Column("Slice", "name"), *numbers, Column("Warnings", "text")), slices, row, order=order),
    )
