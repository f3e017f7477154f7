"""The metrics that are computed on request: their intervals and comparisons under every design."""

from collections.abc import Sequence
from functools import partial

from calibration.metrics.designs import Design
from calibration.metrics.measuring import POPULATION, SHARE_OF_TRIALS, Measured, Scenario, measure
from calibration.metrics.scenarios import scenarios
from calibration.study import TRIALS, Cell, Section, table

_QUICK = {
    "tpr_at_fpr at 0.1: AUC 0.92, 900 rows; independent",
    "quantile at 0.95: only new delays, 500 rows; independent",
    "spearman: normal, 600 rows; groups of 4",
}


def _name(scenario: Scenario, design: Design) -> str:
    at = "" if scenario.at is None else f" at {scenario.at}"
    return f"{scenario.world.metric}{at}: {scenario.name}, {scenario.world.n:,} rows; {design}"


def _summary(metric: str, rows: Sequence[Measured]) -> list[object]:
    own = [row for row in rows if row.scenario.world.metric == metric]
    quiet = [100 * row.coverage.value for row in own if row.warned.value < 0.9] or [float("nan")]
    return [
        f"`{metric}`",
        len(own),
        f"{min(quiet):.1f} to {max(quiet):.1f}",
        f"{100 * max((row.warned.value for row in own if row.scenario.is_easy), default=0):.0f}",
        f"{100 * max(row.false_winner.value for row in own):.1f}",
        f"{100 * max(row.false_pass.value for row in own):.1f}",
    ]


def describe(rows: Sequence[Measured]) -> str:
    metrics = dict.fromkeys(row.scenario.world.metric for row in rows)
    summary = ["Metric", "Cells", "Coverage, unless warned", "Easy, warned", "False winner", "False pass"]
    header = ["Scenario", "Coverage", "Warned", "False winner", "False pass", "Finds it", "Passes an equal"]
    lines = (
        [
            _name(row.scenario, row.design) + " (easy)" * row.scenario.is_easy,
            row.coverage,
            f"{100 * row.warned.value:.0f}",
            row.false_winner,
            row.false_pass,
            f"{100 * row.finds_difference.value:.0f}",
            f"{100 * row.passes_equal.value:.0f}",
            "yes" if row.holds else "**no**",
        ]
        for row in rows
    )
    return f"""Of {len(rows)} cells, {sum(row.holds for row in rows)} meet every target,
allowing for two Monte Carlo errors.

Each of a cell's {round(TRIALS * SHARE_OF_TRIALS)} trials draws a baseline, an equal model, and one that
is worse by exactly the margin. Rates are percentages. True values are scikit-learn's, SciPy's or NumPy's
on {POPULATION:,} rows. *Informative* weights are larger on luckier rows; groups share 30% of their luck.

- *Coverage* is that of the baseline's own 95% interval: at least 93.5%, or else 90% of responses warn. An
  easy cell warns at most 10% of the time. The notice that tied rows leave a quantile no width isn't counted.
- A *false winner* is a significant difference from the equal model: at most 6%, or 7% with `times`.
- A *false pass* shows the worse model to be within the margin: at most 3.5%.
- *Finds it* is the test's power against the worse model, and *passes an equal* is the gate's.

## By metric

The last three columns are the largest of any cell.

{table(summary, (_summary(metric, rows) for metric in metrics))}

## Every cell

{table([*header, "Holds"], lines)}"""


_NAMED = {_name(*pair): pair for pair in scenarios()}
assert _NAMED.keys() >= _QUICK, "A quick cell has left the grid."

SECTION = Section(
    "Metrics on request",
    [Cell(name, partial(measure, *pair), quick=name in _QUICK) for name, pair in _NAMED.items()],
    describe,
)
