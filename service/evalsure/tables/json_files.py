"""JSON Lines, and the JSON documents that hold records."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import jiter
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.tables.column import as_text, trimmed
from evalsure.tables.encoding import lines
from evalsure.tables.records import Path, RecordTable, value_at
from evalsure.tables.table import Block, Source, Table

_ESCAPES = re.compile(rb"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_ARROW_FROM_BYTES = 2**18
_ARROW_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def open_json(text: memoryview, source: Source) -> Table:
    first = [line for _, line in islice(_filled_lines(text), 2)]
    if len(first) == 2 and all(line.startswith("{") for line in first):
        return LinesTable(text, source)
    try:
        document = _parse(bytes(text))
    except ValueError as error:
        if first and first[0].startswith("{") and first[0].endswith("}"):
            return LinesTable(text, source)
        raise source.unreadable(
            f"is not valid JSON: {str(error)[:120]}. Send an array of records, or one record on each line."
        ) from None
    if isinstance(document, list):
        return ArrayTable(document, source)
    return _table_within(document, source)


class ArrayTable(RecordTable):
    format = "json"

    def __init__(self, items: list[Any], source: Source) -> None:
        self._items = items
        super().__init__(source)

    def items(self) -> Iterator[object]:
        return iter(self._items)

    def _places(self, records: Sequence[int]) -> list[str]:
        return [f"record {record + 1}" for record in records]


class LinesTable(RecordTable):
    format = "jsonl"

    def __init__(self, text: memoryview, source: Source) -> None:
        self._text = text
        super().__init__(source)

    def items(self) -> Iterator[object]:
        for number, line in _filled_lines(self._text):
            try:
                yield _parse(line.encode())
            except ValueError as error:
                cause = str(error).replace(" at line 1 column", " at character")[:120]
                raise self.source.unreadable(
                    f"is not valid JSON on line {number}: {cause}. Each line holds one whole record."
                ) from None

    def read(self, positions: Sequence[int]) -> Block:
        paths = [self.paths[position] for position in positions]
        if len(self._text) >= _ARROW_FROM_BYTES and (fields := self._typed_fields(paths)):
            try:
                return self._read_typed(paths, fields)
            except pa.ArrowInvalid:
                pass  # A later record has another type, or is broken: reading one by one will tell.
        return super().read(positions)

    def _typed_fields(self, paths: list[Path]) -> dict[Any, Any]:
        """A tree of the columns' types, if in the first records each has just one."""
        tree: dict[Any, Any] = {}
        for path in paths:
            types = {type(value_at(record, path)) for record in self.head} - {type(None)}
            types -= {int} if float in types else set()
            if len(types) != 1 or not types <= _ARROW_TYPES.keys() or int in map(type, path):
                return {}
            branch = tree
            for key in path[:-1]:
                branch = branch.setdefault(key, {})
            branch[path[-1]] = _ARROW_TYPES[types.pop()]
        return tree

    def _read_typed(self, paths: list[Path], fields: dict[Any, Any]) -> Block:
        table = pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(self._text)),
            pyarrow.json.ReadOptions(use_threads=False, block_size=2**23),
            pyarrow.json.ParseOptions(pa.schema(_struct(fields)), unexpected_field_behavior="ignore"),
        )
        self.source.check_rows(table.num_rows)
        columns = [pc.struct_field(table[p[0]], list(p[1:])) if p[1:] else table[p[0]] for p in paths]
        return Block([trimmed(cells) if cells.type == pa.string() else cells for cells in columns])

    def _places(self, records: Sequence[int]) -> list[str]:
        wanted = set(records)
        found = enumerate(islice(_filled_lines(self._text), max(records) + 1))
        line_of = {record: number for record, (number, _) in found if record in wanted}
        return [f"line {line_of[r]}" if r in line_of else f"record {r + 1}" for r in records]


def _struct(tree: dict[Any, Any]) -> pa.StructType:
    return pa.struct({key: _struct(node) if isinstance(node, dict) else node for key, node in tree.items()})


def _parse(text: bytes) -> Any:
    parse = partial(jiter.from_json, allow_inf_nan=True, catch_duplicate_keys=True, cache_mode="keys")
    try:
        return parse(text)
    except ValueError:
        # A model's answer that was cut off in the middle of an emoji shouldn't cost the whole log.
        return parse(_ESCAPES.sub(lambda found: found[1] or rb"\ufffd", text))


def _filled_lines(text: memoryview) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines(text), 1):
        if (filled := line.strip().lstrip("\ufeff")) and not filled.startswith(("//", "```")):
            yield number, filled


def _table_within(document: dict[str, Any], source: Source) -> Table:
    """An object holds records under one key or one under each, or holds columns, or is the only record."""
    arrays = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if source.sheet is not None:
        if source.sheet not in arrays:
            message = f"{quote(source.name)} has no records under {quote(source.sheet)}."
            raise InvalidInputError("sheet", f"{message} It has some under: {list_some(arrays) or 'no key'}.")
        return ArrayTable(arrays[source.sheet], source)
    keyed = list(document.values())
    is_keyed = bool(keyed) and all(isinstance(record, dict) for record in keyed)
    if is_keyed and source.wanted.score(keyed[0]) > source.wanted.score(document):
        return ArrayTable(keyed, source)
    if records := _transposed(document):
        return ArrayTable(records, source)
    tables = {key: ArrayTable(items, source) for key, items in arrays.items()}
    scores = {key: source.wanted.score(table.names) for key, table in tables.items()}
    alone = ArrayTable([document], source)
    if not tables or source.wanted.score(alone.names) > max(scores.values()):
        return alone
    best = [key for key, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        message = f"{quote(source.name)} has such records under each of {list_some(best)}. Set sheet to one."
        raise InvalidInputError("sheet", message)
    return tables[max(best, key=lambda key: len(arrays[key]))]


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Records from an object of columns, as pandas writes with orient `columns` or `split`."""
    columns = list(document.values())
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        names, rows = document["columns"], document["data"]
        if isinstance(names, list) and isinstance(rows, list) and len({*map(as_text, names)}) == len(names):
            fits = all(isinstance(row, list) and len(row) == len(names) for row in rows)
            return [dict(zip(map(as_text, names), row, strict=True)) for row in rows] if fits else []
    if all(isinstance(cells, dict) and cells.keys() == columns[0].keys() for cells in columns):
        columns = [[cells[row] for row in columns[0]] for cells in columns]
    if all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns) and not any(
        cells and isinstance(cells[0], dict) for cells in columns
    ):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return []
