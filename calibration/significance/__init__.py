"""How often each test rejects a true null, and how often it finds a real difference."""

from collections.abc import Sequence

from calibration.significance import classifiers, learners, many, means
from calibration.significance.trial import Level
from calibration.study import Section, table

_INTRODUCTION = """\
Every test runs two-sided at alpha 0.05 with its defaults, and should reject a true null at most 6% of the
time. Where it can't, at least 90% of its responses should warn; on easy data (marked \\*) at most 10% should.
Figures are percentages, with their Monte Carlo error. "Silent" counts the false alarms that came without a
warning. Power is measured on half as many trials, against one difference per row (for means, 2.8 standard
errors). It compares fairly with the usual test's only where that one keeps its level."""
_HEADER = ("Data", "False alarms", "Silent", "Warned", "Power", "Usual test", "Its false alarms", "Its power")


def describe(rows: Sequence[Level]) -> str:
    warned = [row for row in rows if row.holds and not row.keeps_level]
    short = [row for row in rows if not row.holds]
    parts = [
        _INTRODUCTION,
        f"Of {len(rows)} rows, {len(rows) - len(warned) - len(short)} keep their level, {len(warned)} "
        f"miss it and warn (marked *warns*), and {len(short)} fall short (marked **short**).",
    ]
    for test in dict.fromkeys(row.test for row in rows):
        parts += [f"## {test}", table(_HEADER, (_line(row) for row in rows if row.test == test))]
    return "\n\n".join(parts)


def _line(row: Level) -> tuple[object, ...]:
    mark = " **short**" if not row.holds else "" if row.keeps_level else " *warns*"
    return (
        row.scenario + (" \\*" if row.easy else ""),
        f"{row.false_alarms}{mark}",
        row.silent_false_alarms,
        row.warned,
        row.power,
        row.usual_name,
        row.usual_false_alarms,
        row.usual_power,
    )


SECTION = Section(
    "Significance tests", [*means.CELLS, *classifiers.CELLS, *learners.CELLS, *many.CELLS], describe
)
