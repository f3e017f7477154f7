"""The used columns of one file, less the rows that `where` and `missing` leave out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import normalize

import numpy as np

from evalsure.schemas.columns import Kind
from evalsure.stats.arrays import Flags
from evalsure.stats.errors import MAX_FAULTS, InvalidInputError, list_some, quote
from evalsure.tables import Column, Table, blank_numbers
from evalsure.tables.column import as_texts, encode
from evalsure.uploads.form import Form
from evalsure.uploads.needs import Need

_FRACTION = re.compile(r"-?\d+[.,]\d+")


@dataclass(frozen=True)
class Frame:
    table: Table
    columns: dict[Need, list[Column]]

    @classmethod
    def read(cls, table: Table, needs: Sequence[Need], form: Form) -> "Frame":
        positions = {need: [table.find(name, need.field) for name in need.names] for need in needs}
        _reject_repeated_columns(table, [(need.field, at) for need in needs for at in positions[need]])
        conditions: dict[int, list[str]] = {}
        for name, values in form.where.items():
            conditions.setdefault(table.find(name, "where"), []).extend(values)
        used = list(dict.fromkeys([*(at for found in positions.values() for at in found), *conditions]))
        table.check_used(used)
        block = table.read(used)
        cells = dict(zip(used, block.stored, strict=True))
        if not len(block.stored[0]):
            raise table.source.unreadable("has a header but no rows. Send at least one row under it.")

        def column(position: int, field: str) -> Column:
            return Column(table, table.names[position], field, cells[position], block.records)

        frame = cls(
            table, {need: [column(at, need.field) for at in found] for need, found in positions.items()}
        )
        kept = np.ones(len(frame), bool)
        for position, values in conditions.items():
            kept = rows_equal_to(column(position, "where"), values, kept)
        return frame.keep(kept)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()))[0])

    def keep(self, rows: Flags) -> "Frame":
        if rows.all():
            return self
        return Frame(
            self.table, {need: [c.keep(rows) for c in found] for need, found in self.columns.items()}
        )

    def only(self, needs: Iterable[Need]) -> "Frame":
        return Frame(self.table, {need: self.columns[need] for need in needs})

    def complete_rows(self, form: Form) -> Flags:
        """The rows with no blank. The others are an error, unless the form says to drop them."""
        blank, with_blanks = np.zeros(len(self), bool), {}
        for need, columns in self.columns.items():
            for column in columns if need.kind is not Kind.NULLABLE else ():
                flagged = column.blank() if need.is_label else blank_numbers(column, form.value_map)
                if flagged.any():
                    blank |= flagged
                    with_blanks[column] = np.flatnonzero(flagged)[:MAX_FAULTS].tolist()
        if not with_blanks:
            return ~blank
        first, rows = min(with_blanks.items(), key=lambda found: found[1][0])
        if form.options.missing == "error":
            raise first.error(rows, _explain_blank)
        names, file = list_some(dict.fromkeys(c.name for c in with_blanks)), quote(self.table.source.name)
        if blank.all():
            raise InvalidInputError(first.field, f"Every row of {file} has a blank in {names}. Fill them in.")
        self.table.warn(
            "rows_dropped",
            f"{blank.sum()} of {len(blank)} rows of {file} were left out for a blank in {names}, first at "
            f"{first.places(rows[:1])[0]}. Unless the blanks fell at random, the result is biased.",
        )
        return ~blank


def rows_equal_to(column: Column, values: Sequence[str], among: Flags) -> Flags:
    """Those of the rows whose cell is one of the values. 1 equals 1.0, and true equals TRUE."""
    column.reject_nested()
    codes, distinct = encode(column.cells)
    texts = as_texts(distinct)
    keys, wanted = list(map(_key, texts)), {_key(value): value for value in values}
    present = np.flatnonzero(np.bincount(codes[among])).tolist()
    found = {keys[code] for code in present}
    if absent := [value for key, value in wanted.items() if key not in found]:
        rows = "row" if among.all() else "remaining row"
        raise InvalidInputError(
            column.field,
            f"No {rows} of {quote(column.table.source.name)} has {quote(absent[0])} in column "
            f"{quote(column.name)}. Its values are {list_some(texts[code] for code in islice(present, 11))}.",
        )
    folded = set(map(_folded, wanted))
    if near := [
        texts[code] for code in present if keys[code] not in wanted and _folded(keys[code]) in folded
    ]:
        column.table.warn(
            "similar_labels",
            f"Rows with {list_some(near)} in column {quote(column.name)} were left out, as {column.field} "
            "spells it in another way. If they belong, name that spelling too.",
        )
    kept: Flags = among & np.array([key in wanted for key in keys])[codes]
    return kept


def _key(text: str) -> str:
    if text.lower() in ("true", "false"):
        return text.lower()
    whole, _, zeros = text.partition(".")
    return whole if whole.lstrip("-").isdecimal() and not zeros.strip("0") else normalize("NFC", text)


def _folded(key: str) -> str:
    """0.50 may be the number 0.5, or a version that is not."""
    return key.rstrip("0") if _FRACTION.fullmatch(key) else key.casefold()


def _explain_blank(found: str) -> str:
    what = "The cell is blank" if found == "''" else f"The value is missing ({found})"
    return f"{what}. Fill it in, or set missing=drop to leave such rows out."


def _reject_repeated_columns(table: Table, uses: list[tuple[str, int]]) -> None:
    for (field, position), count in Counter(uses).items():
        if count > 1:
            message = f"{field} names the column {quote(table.names[position])} twice. Name it once."
            raise InvalidInputError(field, message)
