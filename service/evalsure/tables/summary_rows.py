"""Totals and averages under a table, which would count as one more example."""

import re
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING

import numpy as np

from evalsure.stats.arrays import Flags, Ints
from evalsure.stats.errors import InvalidInputError, quote
from evalsure.tables.blanks import blank_numbers
from evalsure.tables.column import Column, matching, trimmed
from evalsure.tables.header import looks_numeric, may_be_footnote
from evalsure.tables.numbers import read_numbers

if TYPE_CHECKING:
    from evalsure.tables.grid import GridTable

_TOTALS = r"(?:grand |sub|sub-)?totals?|sum|mean|average|avg|overall|summe|gesamt|mittelwert|moyenne|totale"
_CAPTION = re.compile(rf"(?i)(?:{_TOTALS}|median|std|stdev|sd|min|max|count)[.:]?")
_MAX_CHECKED_COLUMNS = 16


def find_summary_rows(table: "GridTable", kept: Flags) -> Ints:
    """The last records, if they are captioned as a summary and the arithmetic agrees."""
    nothing = np.empty(0, np.int64)
    rows = list(takewhile(_is_captioned, dropwhile(may_be_footnote, reversed(table.last_rows()))))[::-1]
    captions = [next(filter(None, row)) for row in rows]
    if (
        not any(re.match(_TOTALS, caption, re.IGNORECASE) for caption in captions)
        or kept.sum() < len(rows) + 2
    ):
        return nothing
    records, above = np.flatnonzero(kept)[-len(rows) :], kept.copy()
    above[records] = False
    width, caption_at = len(table.names), rows[0].index(captions[0])
    numeric = sorted({at for row in rows for at, cell in enumerate(row[:width]) if looks_numeric(cell)})
    if not numeric or caption_at >= width:
        return nothing
    checked = numeric[-_MAX_CHECKED_COLUMNS:]
    first, *loaded = map(trimmed, table.load([caption_at, *checked]))
    columns = [Column(table, table.names[at], "", cells) for at, cells in zip(checked, loaded, strict=True)]
    if first[int(records[0])].as_py() != captions[0] or matching(first, captions[0])[above].any():
        return nothing
    place = f"{table.places([int(records[0])])[0]} ({quote(captions[0])})"
    if any(_sums_up(column, above, record) for column in columns for record in records.tolist()):
        message = f"The last {len(rows)} row(s), from {place}, sum up the rows above them and were skipped."
        table.warn("rows_skipped", message)
        return records
    table.warn("summary_row", f"The row at {place} was read as data. If it sums up the others, delete it.")
    return nothing


def _is_captioned(row: list[str]) -> bool:
    return _CAPTION.fullmatch(next(filter(None, row), "")) is not None


def _sums_up(column: Column, above: Flags, record: int) -> bool:
    rows = above.copy()
    rows[record] = True
    rows &= ~blank_numbers(column, {})
    if not rows[record] or rows.sum() < 3:
        return False
    try:
        numbers = read_numbers(column.keep(rows), {})
    except InvalidInputError:
        return False
    values, stated, text = numbers[:-1], numbers[-1], column.text_at(record)
    decimals = re.search(r"[.,](\d+) ?%?$", text)
    rounding = 0.5 * 10.0 ** -(len(decimals[1]) + 2 * text.endswith("%")) if decimals else 0
    with np.errstate(all="ignore"):
        gaps = np.abs(stated - np.array([values.sum(), values.mean()]))
    return bool(values.min() < values.max() and gaps.min() <= rounding + 1e-9 * abs(stated))
