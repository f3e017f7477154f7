"""The HTML report of a comparison."""

from collections import Counter
from collections.abc import Iterable, Sequence

from evalsure.reports.compare import tables, wording
from evalsure.reports.compare.ranks import rank_section
from evalsure.reports.numbers import percent, plain
from evalsure.reports.page import Page, Plot, Section, in_words, left_out
from evalsure.reports.plots.forest import Forest, Limit, Line, forest_plot
from evalsure.reports.text import display_width, short_names, visible
from evalsure.schemas.decisions import CompareRequest, CompareResult, Comparison

_MOST_MODELS = 50
_MOST_DIFFERENCES = 24


def build(request: CompareRequest, result: CompareResult) -> Page:
    headline, tone = wording.headline(result)
    sections = [_models(result)]
    if result.comparisons:
        sections.append(_differences(result))
    if any(part.comparisons for part in result.slices):
        sections.append(_slices(result))
    if result.design == "datasets" and len(result.ranking) > 1:
        sections.append(rank_section(result))
    return Page(
        kind="Model comparison",
        headline=headline,
        tone=tone,
        gate=result.gate or "none",
        summary=result.summary,
        reasons=wording.reasons(result),
        facts=wording.facts(result),
        sections=sections,
        warnings=result.warnings,
        methods=wording.methods(result),
        seed=result.seed,
    )


def _models(result: CompareResult) -> Section:
    shown = tables.leading_models(result, _MOST_MODELS)[:_MOST_MODELS]
    worst = result.worst_acceptable
    forest = Forest(
        [Line(tables.model_label(r, result), r.estimate, wording.standing(r, result)) for r in shown],
        f"{in_words(result.metric)} ({wording.direction(result)})",
        tables.ranking_digits(result),
        limit=None
        if worst is None
        else Limit(f"worst acceptable {plain(worst)}", worst, result.higher_is_better),
    )
    caption = f"The value on this data, with its {percent(1 - result.alpha)} interval."
    if worst is not None:
        caption += " Acceptable: the whole interval clears the worst acceptable value."
    elif len(shown) > 1:
        caption += " The best set holds the models not shown to be worse than another."
    if len(shown) > 1:
        caption += " Two models can differ even where their intervals overlap: the differences decide."
    return Section(
        "Each model" if len(shown) > 1 else "The model",
        caption,
        [forest_plot("Each model's value and interval", forest)],
        left_out(len(shown), len(result.ranking), "model", "the best and the baseline"),
        tables.ranking_table(result),
    )


def _differences(result: CompareResult) -> Section:
    ordered, order = tables.ordered_comparisons(result, _MOST_DIFFERENCES)
    shown = ordered[:_MOST_DIFFERENCES]
    stacked = any(display_width(visible(c.model + c.baseline)) > 27 for c in shown)
    lines = [
        Line(c.model, c.difference, wording.VERDICTS[c.verdict], f"− {c.baseline}")
        if stacked
        else Line(f"{c.model} − {c.baseline}", c.difference, wording.VERDICTS[c.verdict])
        for c in shown
    ]
    caption = "Better: the whole interval is on the good side of zero."
    if result.margin:
        caption += " Non-inferior: it clears the margin. Worse: it lies wholly past the margin."
    else:
        caption += " Worse: it is wholly on the bad side."
    caption += " Inconclusive does not mean equal."
    if len(ordered) > 1:
        caption += f" The intervals hold together, at {percent(1 - result.alpha)}."
    return Section(
        "Differences",
        caption,
        [_difference_plot("Each difference against zero and the margin", lines, shown, result)],
        _omissions(len(shown), ordered, order),
        tables.comparison_table(result),
    )


def _slices(result: CompareResult) -> Section:
    ordered, order = tables.ordered_slices(result, _MOST_DIFFERENCES)
    shown = ordered[:_MOST_DIFFERENCES]
    names = short_names((ranked.model for ranked in result.ranking), 11)
    lines = [
        Line(
            tables.slice_label(part),
            c.difference,
            wording.VERDICTS[c.verdict],
            f"{names[c.model]} − {names[c.baseline]}, n = {part.n:,}",
        )
        for part, c in shown
    ]
    caption = "The same differences within each slice, with intervals that allow for looking at so many."
    if result.gate:
        caption += " A slice that is worse fails the gate; an inconclusive one doesn't."
    return Section(
        "Slices",
        caption,
        [_difference_plot("The differences within each slice", lines, [c for _, c in shown], result)],
        _omissions(len(shown), [c for _, c in ordered], order),
        tables.slice_table(result),
    )


def _difference_plot(
    description: str, lines: Sequence[Line], shown: Sequence[Comparison], result: CompareResult
) -> Plot:
    margin = Limit(f"margin {plain(result.margin)}", tables.margin_line(result), result.higher_is_better)
    forest = Forest(
        lines,
        f"Difference ({wording.direction(result)})",
        tables.difference_digits(shown, result),
        zero=True,
        limit=margin if result.margin else None,
    )
    return forest_plot(description, forest)


def _omissions(shown: int, comparisons: Sequence[Comparison], order: str) -> str:
    note = left_out(shown, len(comparisons), "comparison", order)
    return note and f"{note} Not drawn: {_tally(comparisons[shown:])}."


def _tally(comparisons: Iterable[Comparison]) -> str:
    counts = Counter[str](comparison.verdict for comparison in comparisons)
    return ", ".join(
        f"{counts[name]:,} {badge.text}" for name, badge in wording.VERDICTS.items() if counts[name]
    )
