"""Any result as single cells and flat tables, for a data frame, a tracker or a terminal."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from evalsure.schemas.base import Estimate

Cells = dict[str, Any]
"""By name: a single value, an Estimate, or a list of single values."""

NAMING = ("name", "by", "slice", "label", "model", "baseline", "a", "b", "metric", "repeat", "fold")
"""The fields that say which row of a table this is."""


def cells(part: BaseModel) -> Cells:
    """All that isn't a table. The fields of a nested part have dotted names."""
    found: Cells = {}
    for name, value in _fields(part):
        if isinstance(value, Estimate) or not (isinstance(value, BaseModel | dict) or _is_table(value)):
            found[name] = value
        elif not _is_table(value):
            inner = cells(value) if isinstance(value, BaseModel) else value
            found |= {f"{name}.{key}": cell for key, cell in inner.items()}
    return found


def tables(part: BaseModel) -> dict[str, list[Cells]]:
    """By the path of the field, outer ones first. An inner table repeats what names the outer row."""
    found: dict[str, list[Cells]] = {}
    for name, value in _fields(part):
        if _is_table(value):
            found[name] = list(_rows(value))
        for item in value if isinstance(value, list) and _is_table(value) else [value]:
            if isinstance(item, BaseModel) and not isinstance(item, Estimate):
                keys = {key: cell for key, cell in item if key in (*NAMING, "n")} if item is not value else {}
                for path, rows in tables(item).items():
                    found.setdefault(f"{name}.{path}", []).extend(_within(keys, row) for row in rows)
    if not found and (columns := _columns_by_row(part)):
        return {"rows": list(_rows(columns))}
    return dict(sorted(found.items(), key=lambda entry: entry[0].count(".")))


def with_ends(row: Cells) -> Cells:
    """The row with each Estimate as numbers. The one called `estimate` is the row's own value."""
    found: Cells = {}
    for name, cell in row.items():
        if not isinstance(cell, Estimate):
            found[name] = cell
        elif name == "estimate":
            found |= {key: value for key, value in cell if key not in row}
        else:
            ends = {f"{name}_{key}": getattr(cell, key) for key in ("lower", "upper", "standard_error")}
            found |= {name: cell.value} | ends
    return found


def numbers(value: object, path: tuple[object, ...] = ()) -> Iterator[tuple[str, float]]:
    """Every number that has a name, with names of the characters that MLflow allows."""
    key = "/".join(re.sub(r"[^\w.-]+|^\.+|\.+$", "_", str(step)) or "_" for step in path)
    if isinstance(value, Estimate):
        ends = {key: value.value, f"{key}_lower": value.lower, f"{key}_upper": value.upper}
        yield from ((name, end) for name, end in ends.items() if end is not None)
    elif isinstance(value, BaseModel | dict):
        for name, inner in value.items() if isinstance(value, dict) else _fields(value):
            if name == "gate" and isinstance(inner, str):
                yield from numbers(inner == "pass", (*path, "gate_passed"))
            elif isinstance(value, dict) or name not in (*NAMING, "seed", "inputs"):
                yield from numbers(inner, path if name == "metrics" else (*path, name))
    elif isinstance(value, list):
        for item in value if _is_table(value) else ():
            if names := [getattr(item, name) for name in NAMING if hasattr(item, name)]:
                yield from numbers(item, (*path, *names))
    elif isinstance(value, int | float):
        yield key, float(value)


def _within(outer: Cells, row: Cells) -> Cells:
    return {f"outer_{key}" if key in row else key: cell for key, cell in outer.items()} | row


def _fields(part: BaseModel) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in part if name != "warnings")


def _is_table(value: object) -> bool:
    """A list of parts, estimates by name, or a curve: a part that is only lists of one length."""
    if isinstance(value, list):
        return bool(value) and isinstance(value[0], BaseModel)
    if isinstance(value, dict):
        return any(isinstance(entry, Estimate) for entry in value.values())
    if not isinstance(value, BaseModel):
        return False
    lengths = {len(column) if isinstance(column, list) else None for _, column in value}
    return len(lengths) == 1 and None not in lengths


def _rows(table: Any) -> Iterator[Cells]:
    if isinstance(table, list):
        return map(cells, table)
    columns = dict(table)
    if not all(isinstance(column, list) for column in columns.values()):
        return ({"metric": name, "estimate": estimate} for name, estimate in columns.items())
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _columns_by_row(part: BaseModel) -> dict[str, list[Any]]:
    """A result's lists of one value for each row that was sent, such as adjusted p-values."""
    n = getattr(part, "n", None) if hasattr(part, "warnings") else None
    lists = {name: value for name, value in _fields(part) if isinstance(value, list) and value}
    return {
        name: value for name, value in lists.items() if len(value) == n and isinstance(value[0], int | float)
    }
