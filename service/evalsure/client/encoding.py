"""Arrays, data frames and files as request bodies. pandas is recognised by its methods, never imported."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson

FilePart = tuple[str, tuple[str, bytes | IO[bytes]]]

_BY_NAME = ("models", "slices", "complexity", "train_risk")


def json_body(fields: Mapping[str, Any]) -> bytes:
    _check_row_order(fields)
    body = {name: _plain(_named(name, value)) for name, value in fields.items() if value is not None}
    try:
        encoded = orjson.dumps(body, default=_fast_entry)
        # orjson writes NaN as null, which would read as a field left out and not as a fault.
        if b"null" not in encoded:
            return encoded
    except orjson.JSONEncodeError:
        pass  # Integers past 64 bits, which the standard encoder takes, or a type that it will name.
    return json.dumps(body, default=_entry).encode()


def form_fields(fields: Mapping[str, Any]) -> dict[str, list[str]]:
    form = {}
    for name, value in fields.items():
        if value is None:
            continue
        if name in ("where", "value_map") and isinstance(value, Mapping):
            value = [f"{key}={_form_text(entry)}" for key, entry in value.items()]
        plain = _plain(_named(name, value))
        entries = _entry(plain) if isinstance(plain, np.ndarray) else plain
        flat = isinstance(entries, list) and not any(np.ndim(entry) for entry in entries)
        form[name] = [_form_text(entry) for entry in (entries if flat else [entries])]
    return form


def form_files(fields: Mapping[str, Any], opened: ExitStack) -> Iterator[FilePart]:
    for field, value in fields.items():
        if isinstance(value, Mapping):
            # The server names a model by its file's stem, so the name gets an extension to lose.
            yield from ((field, (f"{name}.csv", _file(each, opened)[1])) for name, each in value.items())
        else:
            sources = value if isinstance(value, list | tuple) else [value]
            yield from ((field, _file(source, opened)) for source in sources)


def _file(source: Any, opened: ExitStack) -> tuple[str, bytes | IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        name = os.fsencode(path.name).decode(errors="replace")
        # A pipe has no length, and can't be read again for a retry.
        return name, opened.enter_context(path.open("rb")) if path.is_file() else path.read_bytes()
    if hasattr(type(source), "to_csv"):
        return "table.csv", source.to_csv(index=any(source.index.names)).encode()
    content = source.read() if hasattr(type(source), "read") else source
    if not isinstance(content, str | bytes):
        raise TypeError(f"A file is a path, an open file, bytes or a DataFrame, not {type(source).__name__}.")
    name = Path(str(getattr(source, "name", "table"))).name
    return name, content.encode() if isinstance(content, str) else content


def _named(field: str, value: Any) -> Any:
    if field not in _BY_NAME or isinstance(value, Mapping):
        return value
    if hasattr(value, "columns"):
        pairs = [(name, value[name]) for name in value.columns]
    elif hasattr(value, "items"):
        pairs = [(value.name or field, value)] if field in ("models", "slices") else list(value.items())
    else:
        return value
    if len(dict(pairs)) < len(pairs):
        raise ValueError(f"{field} has a name twice. Rename one.")
    return dict(pairs)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        plain = {str(name): _plain(entry) for name, entry in value.items()}
        if len(plain) < len(value):
            raise ValueError(f"Two of the names {list(value)} are the same as text. Rename one.")
        return plain
    if isinstance(value, tuple | range):
        return list(value)
    return np.asanyarray(value) if hasattr(value, "__array__") else value


def _fast_entry(value: Any) -> Any:
    if type(value) is not np.ndarray or value.ndim == 0 or value.dtype.kind not in "biuf":
        return _entry(value)
    native = np.float64 if value.dtype.kind == "f" else value.dtype.newbyteorder("=")
    return orjson.Fragment(
        orjson.dumps(np.ascontiguousarray(value, native), option=orjson.OPT_SERIALIZE_NUMPY)
    )


def _entry(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return math.nan
    if isinstance(value, date):
        return value.isoformat()
    if not hasattr(value, "__array__"):
        raise TypeError(f"A {type(value).__name__} can't be sent. Use numbers, text, lists or arrays.")
    array = np.asanyarray(value)
    if array.dtype.kind == "f":
        return array.astype(np.float64).tolist()
    return (np.datetime_as_string(array) if array.dtype.kind == "M" else array).tolist()


def _form_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return value.isoformat() if isinstance(value, date) else json.dumps(value, default=_entry)


def _check_row_order(fields: Mapping[str, Any]) -> None:
    """Rows pair by position, so a column that was sorted or shuffled alone would give a wrong answer."""
    first: tuple[str, Any] | None = None
    for name, value in fields.items():
        if name not in ("complexity", "train_risk", "labels", "feature_names"):
            for column in value.values() if isinstance(value, Mapping) else [value]:
                index = getattr(column, "index", None)
                if index is None or not hasattr(index, "equals"):
                    continue
                first = first or (name, index)
                if len(index) == len(first[1]) and not index.equals(first[1]) and index.isin(first[1]).all():
                    raise ValueError(
                        f"{first[0]} and {name} hold the same pandas index in different orders, but rows "
                        "pair by position. Align them with .loc, or send .to_numpy() if the order is meant."
                    )
