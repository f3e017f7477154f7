"""A table of JSON records. A nested field is the column `a.b`, and an item of a list `a.0`."""

from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from evalsure.stats.errors import quote
from evalsure.tables.column import as_text, trimmed
from evalsure.tables.header import HEAD_ROWS
from evalsure.tables.names import loose
from evalsure.tables.table import Block, Source, Table

Path = tuple[str | int, ...]

_MAX_LISTED_PATHS = 1_000
_BATCH_ROWS = 2**16


class RecordTable(Table):
    def __init__(self, source: Source) -> None:
        super().__init__(source, [])
        self.head = list(islice(self._records(), HEAD_ROWS))
        if not self.head:
            raise source.unreadable("is empty: it holds no records. Send at least one.")
        self.paths: list[Path] = []
        listed = (islice(_paths(record), _MAX_LISTED_PATHS) for record in self.head)
        self._add(islice(dict.fromkeys(chain.from_iterable(listed)), _MAX_LISTED_PATHS))

    @abstractmethod
    def items(self) -> Iterator[object]: ...

    def find(self, name: str, field: str) -> int:
        """The names come from the first records. One that isn't among them may still be further down."""
        if not self.has(name):
            found = (list(_paths_named(record, loose(name))) for record in self._records())
            self._add(next(filter(None, found), []))
        return super().find(name, field)

    def read(self, positions: Sequence[int]) -> Block:
        paths = [self.paths[position] for position in positions]
        rows = ([value_at(record, path) for path in paths] for record in self._records())
        chunks: list[list[pa.Array]] = [[] for _ in paths]
        stored = [bytearray() for _ in paths]
        n_rows = 0
        while batch := list(islice(rows, _BATCH_ROWS)):
            n_rows += len(batch)
            self.source.check_rows(n_rows)
            for column, is_number, values in zip(chunks, stored, zip(*batch, strict=True), strict=True):
                column.append(_array(values))
                is_number.extend(map({int, float}.__contains__, map(type, values)))
        for position, is_number in zip(positions, stored, strict=True):
            self.stored_as_number[position] = np.frombuffer(is_number, bool)
        return Block([_joined(column) for column in chunks])

    def _records(self) -> Iterator[dict[str, Any]]:
        for number, item in enumerate(self.items()):
            if not isinstance(item, dict):
                raise self.source.unreadable(
                    f"has {quote(item)} as {self._places([number])[0]}, not an object. "
                    'Write each row as one, such as {"loss": 0.25}.'
                )
            yield item

    def _add(self, paths: Iterable[Path]) -> None:
        self.paths += paths
        self.names = [".".join(map(str, path)).strip() for path in self.paths]
        self.__dict__.pop("_index", None)


def value_at(node: Any, path: Path) -> Any:
    for step in path:
        if isinstance(node, dict):
            node = node.get(step)
        else:
            node = (
                node[step] if isinstance(node, list) and isinstance(step, int) and step < len(node) else None
            )
    return node


def _paths(record: dict[str, Any]) -> Iterator[Path]:
    """Shallow fields first. A list is a column itself, and only its first item is listed."""
    queue: deque[tuple[Path, Any]] = deque([((), record)])
    while queue:
        path, node = queue.popleft()
        if isinstance(node, dict):
            queue.extend(((*path, key), child) for key, child in node.items())
            continue
        yield path
        if isinstance(node, list) and node:
            queue.append(((*path, 0), node[0]))


def _paths_named(node: Any, name: str) -> Iterator[Path]:
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for step, child in children:
        key = loose(str(step))
        if key == name and not isinstance(child, dict):
            yield (step,)
        elif name.startswith(f"{key}."):
            yield from ((step, *rest) for rest in _paths_named(child, name[len(key) + 1 :]))


def _array(values: Sequence[Any]) -> pa.Array:
    """Typed where that loses nothing, and else as text."""
    types = set(map(type, values)) - {type(None)}
    try:
        if len(types) <= 1 and not types & {list, dict}:
            return pa.array(values)
        if types == {int, float}:
            return pa.array(values, pa.float64())
        if types == {list} and set(map(type, chain.from_iterable(filter(None, values)))) <= {int, float}:
            return pa.array(values, pa.large_list(pa.float64()))
    except (OverflowError, pa.ArrowInvalid):
        pass  # An integer too large for the type.
    return _as_texts(values, nested=bool(types & {list, dict}))


def _as_texts(values: Iterable[Any], *, nested: bool) -> pa.Array:
    # NaN is the one value that differs from itself.
    texts = [None if value is None or value != value else as_text(value) for value in values]
    return pa.array(texts, pa.binary() if nested else pa.string())


def _joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    types = {chunk.type for chunk in chunks} - {pa.null()}
    if len(types) == 1:
        (common,) = types
        cells = pa.chunked_array([chunk.cast(common) for chunk in chunks])
    else:
        nested = any(pa.types.is_nested(kind) or kind == pa.binary() for kind in types)
        cells = pa.chunked_array([_as_texts(chunk.to_pylist(), nested=nested) for chunk in chunks])
    return trimmed(cells) if cells.type == pa.string() else cells
