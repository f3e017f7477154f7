"""False winners, false passes and the winner's curse."""

from collections.abc import Sequence
from typing import Any

from calibration.decisions import comparing, scenarios, selecting
from calibration.study import Section


def describe(rows: Sequence[object]) -> str:
    compared = [row for row in rows if isinstance(row, comparing.Errors)]
    selected = [row for row in rows if isinstance(row, selecting.Choices)]
    parts = [
        comparing.describe(compared) if compared else "",
        selecting.describe(selected) if selected else "",
    ]
    return "\n\n".join(filter(None, parts))


SECTION: Section[Any] = Section("Decisions", [*scenarios.CELLS, *selecting.CELLS], describe)
