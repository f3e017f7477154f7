"""Keywords as the fields of a JSON request."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, get_args, get_origin

import numpy as np

from evalsure.library.alignment import check_probabilities, check_row_order, with_sides_aligned
from evalsure.library.columns import Fields, RowSet, checks_of, holder_of, row_model, row_sets, sides_of
from evalsure.library.errors import ArgumentError
from evalsure.library.values import column_names, frame_columns, is_frame, plain, without_arrays
from evalsure.routers import OPERATIONS
from evalsure.schemas.base import RequestPart, per_row_fields
from evalsure.schemas.columns import Kind


def request_fields(model: type[RequestPart], keywords: Fields) -> Fields:
    given = with_sides_aligned(model, keywords)
    check_probabilities(given)
    fields = _plain_fields(model, given)
    for rows in row_sets(model, given):
        check_row_order(rows)
    sets = list(row_sets(model, fields))
    for path in {place.path for rows in sets for place in rows.places() if place.kind is Kind.NULLABLE}:
        holder = holder_of(fields, path)
        if isinstance(cells := without_arrays(holder[path[-1]]), list):
            holder[path[-1]] = [None if isinstance(c, float) and math.isnan(c) else c for c in cells]
    _read_booleans_as_bits(fields, sets)
    return fields


def plain_field(name: str, value: Any, *, holds_columns: bool = False) -> Any:
    """A frame or a named column can stand for columns by name, and a Series for numbers by name."""
    if holds_columns and is_frame(value):
        pairs = list(zip(column_names(value), frame_columns(value), strict=True))
    elif holds_columns and hasattr(type(value), "name") and hasattr(value, "__array__"):
        pairs = [(value.name or name, value)]
    elif name in _numbers_by_name() and hasattr(value, "items"):
        pairs = list(value.items())
    else:
        return plain(value)
    if len(dict(pairs)) < len(pairs):
        raise ArgumentError(f"{name} has a name twice. Rename one.")
    return plain(dict(pairs))


def mixes_booleans_and_bits(columns: list[Any]) -> bool:
    """In Python True is 1, so `score >= t` belongs beside 0/1 labels."""
    columns = [column for column in columns if isinstance(column, list | np.ndarray) and len(column)]
    if len({isinstance(column[0], bool | np.bool_) for column in columns}) < 2:
        return False
    return all(
        ((column == 0) | (column == 1)).all()
        if isinstance(column, np.ndarray)
        else all(cell in (0, 1) for cell in without_arrays(column))
        for column in columns
    )


def as_bits(labels: Any) -> Any:
    if isinstance(labels, list):
        return [as_bits(label) for label in labels]
    is_boolean = isinstance(labels, bool) or getattr(labels, "dtype", None) == np.bool_
    return labels * 1 if is_boolean else labels


def _plain_fields(model: type[RequestPart], given: Mapping[str, Any]) -> Fields:
    markers, sides, fields = per_row_fields(row_model(model)), sides_of(model), Fields()
    for name, value in given.items():
        if name in sides and isinstance(value, Mapping):
            fields[name] = _plain_fields(sides[name], value)
        elif name == "checks" and (checks := checks_of(model, given)):
            fields[name] = [_plain_fields(row_model(model), check) for check in checks]
        elif value is not None:
            holds_columns = name in markers and markers[name].shape == "named"
            fields[name] = plain_field(name, value, holds_columns=holds_columns)
    return fields


@cache
def _numbers_by_name() -> set[str]:
    """The fields, such as `complexity`, that are an object of single values."""
    return {
        name
        for model in (row_model(operation.request) for operation in OPERATIONS.values())
        for name, field in model.model_fields.items()
        if name not in per_row_fields(model)
        and dict in map(get_origin, (field.annotation, *get_args(field.annotation)))
    }


def _read_booleans_as_bits(fields: Fields, sets: list[RowSet]) -> None:
    """For all checks at once, since they may share the truth."""
    paths = [place.path for rows in sets for place in rows.places() if place.kind is Kind.CLASSES]
    if mixes_booleans_and_bits([holder_of(fields, path)[path[-1]] for path in paths]):
        paths += [
            rows.paths[name] for rows in sets for name in ("pos_label", "labels") if name in rows.fields
        ]
        for path in paths:
            holder = holder_of(fields, path)
            holder[path[-1]] = as_bits(holder[path[-1]])
