"""A file's columns and first rows, for a person about to choose among them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsure.limits import Limits
from evalsure.schemas.base import ResultWarning
from evalsure.schemas.tables import ColumnPreview, TablePreview
from evalsure.stats.errors import InvalidInputError
from evalsure.stats.results import distinct
from evalsure.tables import Column, Wanted, blank_numbers, read_numbers, read_times
from evalsure.tables.column import Cells, as_texts, matching
from evalsure.uploads.files import check_files, open_files
from evalsure.uploads.form import parse_form
from evalsure.uploads.layout import option_fields
from evalsure.uploads.multipart import UploadedFile
from evalsure.uploads.options import READER_OPTIONS

_ROWS = 8
_VALUES = 20
_GUESS_ROWS = 1_000
_MAX_COLUMNS = 1_000
_MAX_CHARACTERS = 200


def preview_file(
    fields: Sequence[tuple[str, str]], files: Sequence[UploadedFile], limits: Limits
) -> TablePreview:
    form = parse_form(fields, {}, {name: option_fields()[name] for name in READER_OPTIONS})
    check_files(files, ("file",), limits, several=False)
    (table,) = open_files(files, form.options, Wanted(), limits)
    positions = [at for at, name in enumerate(table.names) if name]
    if not positions:
        raise table.source.unreadable("has no named column. Give it a header.")
    if len(positions) > _MAX_COLUMNS:
        message = (
            f"Only the first {_MAX_COLUMNS:,} of {len(positions):,} columns are shown. Any can be named."
        )
        table.warn("columns_not_shown", message)
    block = table.read(positions[:_MAX_COLUMNS])
    if not len(block.cells[0]):
        raise table.source.unreadable("has a header but no rows. Send at least one row under it.")
    columns = [
        Column(table, table.names[at], "file", cells, block.records)
        for at, cells in zip(positions, block.cells, strict=False)
    ]
    return TablePreview(
        file=table.source.name,
        format=table.format,
        n_rows=len(columns[0]),
        columns=list(map(_describe, columns)),
        rows=[list(row) for row in zip(*(_texts(column.cells[:_ROWS]) for column in columns), strict=True)],
        warnings=list(map(ResultWarning.model_validate, distinct(table.caveats))),
    )


def _describe(column: Column) -> ColumnPreview:
    values: dict[str, None] = {}
    step = _GUESS_ROWS if column.is_list else 16 * _GUESS_ROWS
    for start in range(0, len(column), step):
        piece = column.cells.slice(start, step)
        found = piece if column.is_list else pc.unique(piece)
        values |= dict.fromkeys(filter(None, _texts(found[: _VALUES + 2])))
        if len(values) > _VALUES:
            break
    head = replace(column, stored=column.cells[:_GUESS_ROWS], records=None)
    return ColumnPreview(
        name=column.name, kind=_kind(head), values=list(values)[:_VALUES], more_values=len(values) > _VALUES
    )


def _texts(cells: Cells) -> list[str]:
    return [text[:_MAX_CHARACTERS] for text in as_texts(cells)]


def _kind(column: Column) -> str:
    column = column.keep(~blank_numbers(column, {}))
    if not len(column):
        return "empty"
    if column.is_list or pa.types.is_binary(column.cells.type):
        return "list"
    if pa.types.is_temporal(column.cells.type):
        return "time"
    if matching(column.cells.cast(pa.string()), "(?i:true|false)").all():
        return "boolean"
    try:
        numbers = read_numbers(column, {})
        return "integer" if (numbers == np.floor(numbers)).all() else "number"
    except InvalidInputError as error:
        if error.faults[0].path == ("decimal",):
            return "number"
    try:
        read_times([column])
    except InvalidInputError as error:
        return "time" if error.faults[0].path == ("date_order",) else "text"
    return "time"
