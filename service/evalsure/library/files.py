"""Paths, folders, open files and data frames as the files of a form."""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalsure.library.values import column_names, frame_columns, is_frame, is_pandas


@dataclass(frozen=True)
class Attachment:
    field: str
    name: str
    content: Path | bytes
    """A path is of a regular file, which can be streamed, and read again for a retry."""


@dataclass(frozen=True)
class Named:
    """A model's file, folder or list of them."""

    model: str
    source: Any


def attachments(field: str, value: Any) -> Iterator[Attachment]:
    if isinstance(value, Mapping):
        # The server names a model by its file's stem, so the name gets an extension to lose.
        yield from (Attachment(field, f"{name}.csv", _read(each)[1]) for name, each in value.items())
    else:
        sources = value if isinstance(value, list | tuple) else [value]
        yield from (Attachment(field, *_read(source)) for source in sources)


def _read(source: Any) -> tuple[str, Path | bytes]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return os.fsencode(path.name).decode(errors="replace"), path if path.is_file() else path.read_bytes()
    if is_frame(source):
        return "table.parquet", _parquet(source)
    if hasattr(type(source), "to_frame"):
        return _read(source.to_frame())
    content = source.read() if hasattr(type(source), "read") else source
    if not isinstance(content, str | bytes):
        raise TypeError(f"A file is a path, an open file, bytes or a DataFrame, not {type(source).__name__}.")
    name = Path(str(getattr(source, "name", "table"))).name
    return name, content.encode() if isinstance(content, str) else content


def _parquet(frame: Any) -> bytes:
    """Parquet keeps types and every digit. A pandas index with a name is a column too."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if is_pandas(frame):
        names = column_names(frame)
        levels = [name for name in frame.index.names if name is not None and name not in names]
        columns = [*map(frame.index.get_level_values, levels), *frame_columns(frame)]
        table = pa.table(list(map(_arrow_column, columns)), list(map(str, [*levels, *names])))
    else:
        table = pa.table(frame)
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def _arrow_column(column: Any) -> Any:
    """What Parquet has no type for goes as text, so that an odd column troubles only a call that uses it."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        cells = pa.array(column, from_pandas=True)
        values = getattr(cells.type, "value_type", cells.type)
        if not isinstance(values, pa.BaseExtensionType):
            pq.write_table(pa.table([cells[:0]], ["probe"]), io.BytesIO())
            return cells
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass
    return pa.array([None if blank else str(cell) for cell, blank in zip(column, column.isna(), strict=True)])
