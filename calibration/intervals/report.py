"""The intervals' part of the report: a summary, the hard cells, a plot, and every cell as CSV."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from calibration.intervals.coverage import USUAL_EVERY, Coverage
from calibration.intervals.plot import coverage_plot
from calibration.study import table

_METHOD = f"""Each scenario is a population of about 300,000 rows, whose metrics scikit-learn computes.
Samples of rows, or of whole groups, are drawn from it with replacement, so those values are the exact
truth. A cell is one metric in one scenario, over the trials in which the metric is defined. Groups hold 20
rows, or a lognormal number with that mean. Weights are lognormal; *informative* ones are larger on harder
rows, and *tenfold* ones restore a class that was thinned. *Hidden* positives score as negatives do. `error`,
`rmse` and the other binary rates share the interval of a metric that is listed, and `ece` is exempt.

The *usual* interval ignores groups. It is Student's t for means, plain DeLong for AUC and the percentile
bootstrap (300 resamples) for the rest, run on one trial in {USUAL_EVERY}.

A cell holds if it covers 93.5% of the time, or else warns in 90% of its responses. An *easy* cell (400 rows
or 200 equal groups and more, light tails, no rare class or rare error) must also cover at most 98% and warn
at most 10% of the time. [intervals.csv](intervals.csv) has every cell, with its width and Monte Carlo
error."""


def describe(rows: Sequence[Coverage]) -> str:
    covering = [row for row in rows if row.covers]
    warning = [row for row in rows if row.holds and not row.covers]
    short = [row for row in rows if not row.holds]
    easy = [row for row in rows if row.is_easy]
    usual = [row.usual for row in rows if row.usual]
    ample = [row for row in rows if row.ours.value >= 0.945]
    needless = [row for row in ample if row.warned.value > 0.5]
    parts = [
        f"Of {len(rows):,} cells, the default 95% interval covers at least 93.5% in {len(covering):,}. "
        f"It warns instead in {len(warning)}, and misses a target in {len(short)}. The usual interval "
        f"covers at least 93.5% in {sum(rate.at_least(0.935) for rate in usual):,} "
        f"of its {len(usual):,} cells.",
        "![Each cell's coverage: the usual interval beside evalsure's default](intervals.png)",
        f"A warning should mean something. Of the {len(ample):,} cells that cover 94.5% or more, "
        "most responses "
        f"warn anyway in {len(needless)}. In "
        f"{sum('10 equal groups' in row.design for row in needless)} of those "
        "the warning is `few_groups`, which is given for the sample whatever the metric.",
        _METHOD,
        "## By metric",
        "Width is the median, over cells, of our median width over the usual interval's. Easy cells give the "
        "range of our coverage and the most warnings.",
        _summary(rows),
    ]
    if easy:
        parts.append(
            f"Over the {len(easy)} easy cells, coverage averages {np.mean([r.ours.value for r in easy]):.1%}."
        )
    for title, listed in (
        ("Cells that warn instead of covering", warning),
        ("Cells that miss a target", short),
    ):
        parts += [f"## {title}", _cells(listed) if listed else "None."]
    return "\n\n".join(parts)


def _summary(rows: Sequence[Coverage]) -> str:
    def line(route: str, metric: str) -> list[object]:
        own = [row for row in rows if (row.route, row.metric) == (route, metric)]
        ours = [100 * row.ours.value for row in own]
        usual = [100 * row.usual.value for row in own if row.usual] or [np.nan]
        easy = [row for row in own if row.is_easy]
        widths = [row.width / row.usual_width for row in own if row.usual_width > 0] or [np.nan]
        on_easy = [100 * row.ours.value for row in easy]
        return [
            f"{route}: `{metric}`",
            len(own),
            f"{min(ours):.1f} / {np.median(ours):.1f}",
            f"{min(usual):.1f} / {np.median(usual):.1f}",
            f"×{np.median(widths):.2f}",
            f"{min(on_easy):.1f} to {max(on_easy):.1f}" if easy else "",
            f"{100 * max(row.warned.value for row in easy):.1f}" if easy else "",
        ]

    header = [
        "Metric",
        "Cells",
        "Ours, lowest / median %",
        "Usual, lowest / median %",
        "Width",
        "Easy %",
        "Easy, warned %",
    ]
    return table(header, (line(*key) for key in dict.fromkeys((row.route, row.metric) for row in rows)))


def _cells(rows: Sequence[Coverage]) -> str:
    return table(
        ["Metric", "Population", "Sample", "Ours %", "Warned %", "Usual %"],
        ([f"`{r.metric}`", r.model, r.design, r.ours, r.warned, r.usual or ""] for r in rows),
    )


def attachments(rows: Sequence[Coverage]) -> dict[str, bytes]:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    names_header = ["route", "population", "sample", "metric", "easy", "trials"]
    figures_header = ["coverage", "error", "width", "warned", "usual_coverage", "usual_width"]
    writer.writerow([*names_header, *figures_header, "holds"])
    for row in rows:
        ours, usual = row.ours, row.usual.value if row.usual else np.nan
        figures = (ours.value, ours.error_at(ours.value), row.width, row.warned.value, usual, row.usual_width)
        names = (row.route, row.model, row.design, row.metric, row.is_easy, ours.trials)
        writer.writerow([*names, *(f"{figure:.3g}" for figure in figures), row.holds])
    return {"intervals.csv": text.getvalue().encode(), "intervals.png": coverage_plot(rows)}
