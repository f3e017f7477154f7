"""Does every bound fail at most `delta` of the time, and how much tighter is it than Hoeffding's?"""

from collections.abc import Sequence

from calibration.bounds import learning, means
from calibration.bounds.findings import DELTA, BoundFinding
from calibration.study import Section, table


def _failures(row: BoundFinding) -> str:
    return str(row.failed) if row.holds else f"**{row.failed} (short)**"


def _by_method(rows: Sequence[BoundFinding]) -> str:
    methods = list(dict.fromkeys(row.method for row in rows))
    cells = {(row.scenario, row.method): f"{_failures(row)}; ×{row.relative_width:.2f}" for row in rows}
    lines = [
        [scenario, *(cells.get((scenario, method), "") for method in methods)]
        for scenario in dict.fromkeys(row.scenario for row in rows)
    ]
    return table(["Values", *methods], lines)


def _by_row(rows: Sequence[BoundFinding]) -> str:
    lines = [
        [
            row.scenario,
            f"`{row.method}`" if row.is_ours else f"usual: {row.method}",
            _failures(row),
            f"×{row.relative_width:.2f}",
        ]
        for row in rows
    ]
    return table(["Scenario", "Bound", "Fails, %", "Reach"], lines)


_PARTS = (
    (
        means.FIXED,
        "Bounds on a mean",
        "Each entry is how often the two-sided bound missed, in percent, then its mean width over "
        "Hoeffding's. The t interval, which guarantees nothing, is there for comparison.",
        _by_method,
    ),
    (
        means.LOOKING,
        "Looking after every value",
        "How often the truth was ever outside, in percent, then the last width over that of Hoeffding's "
        "bound, which allows only one look.",
        _by_method,
    ),
    (
        learning.LEARNING,
        "Learning bounds and McDiarmid",
        "How often the truth was above the bound. Reach is the bound's distance from the observed value, "
        "over what Hoeffding's would be for one fixed model on as many held-out rows. These bounds cover "
        "the worst distribution and every model in a class, so they reach farther and seldom fail.",
        _by_row,
    ),
)


def describe(rows: Sequence[BoundFinding]) -> str:
    ours = [row for row in rows if row.is_ours]
    blocks = [
        f"A bound may fail at most `delta` of the time, here {DELTA:.0%}. That holds in "
        f"{sum(row.holds for row in ours)} of {len(ours)} cases; the highest failure rate is "
        f"{max(row.failed.value for row in ours):.1%}."
    ]
    for part, title, legend, tabulate in _PARTS:
        if own := [row for row in rows if row.part == part]:
            blocks += [f"## {title}", legend, tabulate(own)]
    return "\n\n".join(blocks)


SECTION = Section("Bounds", [*means.CELLS, *learning.CELLS], describe)
