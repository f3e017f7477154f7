"""What was tested, so that a reader can see a wrong file, column or class."""

from evalsure.reports.numbers import plain
from evalsure.reports.text import counted, shortened
from evalsure.schemas.decisions import Inputs

_MOST_LISTED = 8
_DIGEST_SHOWN = 12


def input_facts(inputs: Inputs) -> list[tuple[str, str]]:
    files = [
        f"{shortened(file.name, 80)} ({counted(file.rows, 'row')}, SHA-256 {file.sha256[:_DIGEST_SHOWN]})"
        for file in inputs.files or ()
    ]
    columns = [
        f"{field}: {_some([shortened(name, 40) for name in names])}"
        for field, names in (inputs.columns or {}).items()
    ]
    own = [f"{shortened(model, 40)}: {plain(cut)}" for model, cut in (inputs.thresholds or {}).items()]
    stated = {
        "Positive class": "" if inputs.pos_label is None else shortened(inputs.pos_label, 40),
        "Threshold": _some(own) if inputs.threshold is None else plain(inputs.threshold),
        "File" if len(files) == 1 else "Files": _some(files),
        "Columns": "; ".join(columns),
        "Where": _some([shortened(condition, 80) for condition in inputs.where or ()]),
        "Rows used": "" if inputs.rows_used is None else f"{inputs.rows_used:,}",
    }
    return [(name, value) for name, value in stated.items() if value]


def _some(texts: list[str]) -> str:
    more = f" and {len(texts) - _MOST_LISTED:,} more" if len(texts) > _MOST_LISTED else ""
    return ", ".join(texts[:_MOST_LISTED]) + more
