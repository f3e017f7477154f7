"""Parquet. Typed columns keep their types, and never go through text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from evalsure.stats.errors import InvalidInputError
from evalsure.tables.column import as_text, trimmed
from evalsure.tables.table import Block, Source, Table

# A value is 8 bytes in memory, and no less than 2 in a CSV file that the limit would let through.
_BYTES_PER_VALUE = 2
_BATCH_ROWS = 2**20
_LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


class ParquetTable(Table):
    format = "parquet"

    def __init__(self, data: memoryview, source: Source) -> None:
        self._buffer = pa.py_buffer(data)
        with _reading(source):
            file = pq.ParquetFile(pa.BufferReader(self._buffer))
            self._metadata = file.metadata
            self._paths = [path for field in file.schema_arrow for path in _paths(field)]
            self._leaves = [file.schema.column(at) for at in range(self._metadata.num_columns)]
        super().__init__(source, [".".join(path).strip() for path in self._paths])
        source.check_rows(self._metadata.num_rows)

    def read(self, positions: Sequence[int]) -> Block:
        paths = [self._paths[position] for position in positions]
        chunks: list[list[pa.Array]] = [[] for _ in paths]
        n_rows, n_bytes = 0, 0
        with _reading(self.source):
            for batch in self._batches([".".join(path) for path in paths]):
                # The footer's figures were checked, but a footer can lie.
                n_rows += batch.num_rows
                self.source.check_rows(n_rows)
                for column, path in zip(chunks, paths, strict=True):
                    cells = batch.column(path[0])
                    cells = pc.struct_field(cells, list(path[1:])) if path[1:] else cells
                    n_bytes += _text_bytes(cells)
                    self.source.check_unpacked(n_bytes)
                    column.append(_plain(cells))
            if n_rows != self._metadata.num_rows:
                raise ValueError("The footer states another number of rows.")
        columns = [pa.chunked_array(column or [pa.array([], pa.string())]) for column in chunks]
        return Block([trimmed(cells) if cells.type == pa.string() else cells for cells in columns])

    def _batches(self, names: list[str]) -> Iterator[pa.RecordBatch]:
        wanted, prefixes = set(names), tuple(f"{name}." for name in names)
        used = [
            at
            for at, leaf in enumerate(self._leaves)
            if leaf.path in wanted or leaf.path.startswith(prefixes)
        ]
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        parts = [group.column(at) for group in groups for at in used]
        self.source.check_unpacked(sum(part.total_uncompressed_size for part in parts))
        self.source.check_unpacked(sum(part.num_values for part in parts) * _BYTES_PER_VALUE)
        # Text stays a dictionary until its full size is known: one long value may repeat a million times.
        leaves = [self._leaves[at] for at in used]
        texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
        file = pq.ParquetFile(
            pa.BufferReader(self._buffer),
            metadata=self._metadata,
            read_dictionary=texts,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        for group in range(self._metadata.num_row_groups):
            yield from file.iter_batches(_BATCH_ROWS, [group], names, use_threads=False)

    def _places(self, records: Sequence[int]) -> list[str]:
        return [f"row {record + 1}" for record in records]


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except (MemoryError, InvalidInputError):
        raise
    except (pa.ArrowException, OSError, KeyError, OverflowError, ValueError):
        raise source.unreadable(
            "is a Parquet file that is cut off, damaged or encrypted, or whose columns share a name. "
            "Write it again, and send it whole."
        ) from None


def _paths(field: pa.Field) -> Iterator[tuple[str, ...]]:
    if pa.types.is_struct(field.type):
        yield from ((field.name, *path) for child in field.type for path in _paths(child))
    else:
        yield (field.name,)


def _text_bytes(cells: pa.Array) -> int:
    if isinstance(cells.type, (*_LISTS, pa.MapType)):
        return _text_bytes(cells.values)
    if pa.types.is_struct(cells.type):
        return sum(map(_text_bytes, cells.flatten()))
    if pa.types.is_dictionary(cells.type) and not pa.types.is_primitive(cells.type.value_type):
        return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
    return 0


def _plain(cells: pa.Array) -> pa.Array:
    """As one of the few types that the conversions know."""
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind, types = cells.type, pa.types
    if types.is_floating(kind):
        return cells.cast(pa.float64())
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_timestamp(kind) or types.is_date(kind):
        return cells
    if types.is_decimal(kind):
        return cells.cast(pa.decimal128(38, kind.scale)) if kind.bit_width < 128 else cells
    if isinstance(kind, _LISTS) and (types.is_floating(kind.value_type) or types.is_integer(kind.value_type)):
        return cells.cast(pa.large_list(pa.float64()), safe=False)
    if types.is_nested(kind):
        return pa.array([None if cell is None else as_text(cell) for cell in cells.to_pylist()], pa.binary())
    if types.is_fixed_size_binary(kind):
        return pa.array([cell and cell.hex() for cell in cells.to_pylist()], pa.string())
    texts = cells.cast(pa.string(), safe=False)
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        return texts.view(pa.binary())
    return texts
