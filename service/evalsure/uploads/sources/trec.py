"""TREC: runs (`query Q0 document rank score tag`) and judgements (`query 0 document relevance`)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsure.stats.arrays import Flags, Floats, Ints
from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.tables import Column, Source, Table, read_numbers
from evalsure.tables.column import encode, flags, to_numpy
from evalsure.tables.encoding import as_one_cell, as_utf8
from evalsure.tables.formats import unpack
from evalsure.tables.in_memory import MemoryTable
from evalsure.uploads.files import Files
from evalsure.uploads.form import Form
from evalsure.uploads.layout import Layout
from evalsure.uploads.places import Places
from evalsure.uploads.sources.implied import Implied

_FIELDS = {"file": "query Q0 document rank score tag", "truth": "query 0 document relevance"}


def fits(layout: Layout) -> bool:
    return layout.ranks and (layout.has_models or "y_score" in layout.per_row)


def open_log(content: bytes | memoryview, source: Source) -> Table:
    names, text = _FIELDS[source.form_field].split(), as_one_cell(as_utf8(unpack(content, source), source))
    text = pc.replace_substring(pc.replace_substring(text, "\r\n", "\n"), "\r", "\n")
    lines = pc.ascii_trim_whitespace(pc.split_pattern(text, "\n").values)
    filled = np.flatnonzero(flags(pc.not_equal(lines, "")) & ~flags(pc.starts_with(lines, "#")))
    if not len(filled):
        raise source.unreadable("is empty. Send at least one line.")
    source.check_rows(len(filled))
    cells = pc.ascii_split_whitespace(lines.take(filled))
    widths = to_numpy(pc.list_value_length(cells))
    if (odd := widths != len(names)).any():
        raise source.unreadable(
            f"has {widths[odd.argmax()]} fields on line {filled[odd.argmax()] + 1}, where TREC has "
            f"{len(names)}: {' '.join(names)}. Send runs as file, and qrels as truth."
        )
    columns = {
        name: pa.chunked_array([pc.list_element(cells, at).cast(pa.string())])
        for at, name in enumerate(names)
        if name in ("query", "document", "score", "relevance")
    }
    return MemoryTable(columns, source, lambda records: [f"line {filled[record] + 1}" for record in records])


def imply(layout: Layout, form: Form, files: Files) -> Implied:
    """A table for each model, with a row for each document that was judged, or that any run retrieved."""
    if files.truth is None:
        raise InvalidInputError("truth", "source=trec needs the judgements. Send the qrels file as truth.")
    if not layout.has_models and len(files.tables) > 1:
        raise InvalidInputError("file", "This route takes one run. Send one, or use compare.")
    models = files.models()
    first_files = {model: table for table, model in reversed(models.items())}
    read = [Column.read(table, table.names, table.source.form_field) for table in (files.truth, *models)]
    (queries, query_names), (documents, document_names) = (
        encode(pa.chunked_array([columns[at].cells.chunk(0) for columns in read])) for at in range(2)
    )
    values, places = np.concatenate([_finite(columns[2]) for columns in read]), Places(c[0] for c in read)
    # The judgements are side 0, and each model one of the following sides.
    side_of_file = [0, *(1 + [*first_files].index(model) for model in models.values())]
    sides = np.repeat(side_of_file, [len(columns[0]) for columns in read])
    lines = np.flatnonzero(_judged(queries, query_names, sides, files.tables[0]))
    pairs, rows = np.unique((queries * len(document_names) + documents)[lines], return_inverse=True)
    query = query_names.take(pairs // len(document_names))

    def column(side: int, absent: float) -> Floats:
        own = sides[lines] == side
        counts = np.bincount(rows[own], minlength=1)
        if counts.max() > 1:
            first, second = places(lines[own & (rows == counts.argmax())][:2].tolist())
            message = f"One query has the same document at {first} and again at {second}. Keep one."
            raise InvalidInputError("file" if side else "truth", message)
        cells = np.full(len(pairs), absent)
        cells[rows[own]] = values[lines[own]]
        return cells

    def place(records: Sequence[int]) -> list[str]:
        return [f"query {quote(query[record].as_py())}" for record in records]

    # A negative judgement marks spam, or a document that wasn't assessed: neither is relevant.
    shared = {"row": np.arange(len(pairs)), "query": query, "relevance": np.maximum(column(0, 0.0), 0)}
    runs: dict[Table, str] = {}
    for side, (model, table) in enumerate(first_files.items(), 1):
        cells = shared | {"score": column(side, np.nan)}
        runs[MemoryTable({n: pa.chunked_array([cells[n]]) for n in cells}, table.source, place)] = model
    fields = {"queries": "query", "y_true": "relevance"}
    fields |= {"id": "row", "value": "score", "metric": "ndcg"} if layout.has_models else {"y_score": "score"}
    return Implied(replace(files, tables=list(runs), truth=None, names=runs), fields)


def _finite(column: Column) -> Floats:
    numbers = read_numbers(column, {})
    column.reject(~np.isfinite(numbers), lambda found: f"Expected a finite number, not {found}. Correct it.")
    return numbers


def _judged(queries: Ints, names: pa.Array, sides: Ints, run: Table) -> Flags:
    """The lines whose query has judgements."""
    has_judgements = np.bincount(queries[sides == 0], minlength=len(names)) > 0
    others = list_some(names.filter(~has_judgements)[:11].to_pylist())
    if not has_judgements[queries[sides > 0]].any():
        message = f"The qrels judge none of the queries that were run, such as {others}. Send the right ones."
        raise InvalidInputError("truth", message)
    if others:
        n_others = int((~has_judgements).sum())
        run.warn(
            "rows_dropped", f"{n_others} of the queries have no judgements, and were left out: {others}."
        )
    lines: Flags = has_judgements[queries]
    return lines
