"""Keywords as the fields of a request, with what names and indexes say checked before they are lost."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, get_args, get_origin

import numpy as np

from evalsure.library.errors import ArgumentError
from evalsure.library.values import column_names, frame_columns, is_frame, plain, without_arrays
from evalsure.routers import OPERATIONS
from evalsure.schemas.base import RequestPart, per_row_fields
from evalsure.schemas.columns import Kind
from evalsure.stats.errors import list_some

Fields = dict[str, Any]


def request_fields(model: type[RequestPart], keywords: Mapping[str, Any]) -> Fields:
    given = {name: value for name, value in keywords.items() if value is not None}
    given = _with_sides_aligned(model, given)
    _check_row_order(model, given)
    _check_class_order(given)
    fields = {name: _field(model, name, value) for name, value in given.items()}
    for holder, key, kind in list(columns_of(model, fields)):
        if kind is Kind.NULLABLE and isinstance(holder[key], list | np.ndarray):
            holder[key] = [None if _is_nan(cell) else cell for cell in without_arrays(holder[key])]
    _read_booleans_as_bits(model, fields)
    return fields


def sides_of(model: type[RequestPart]) -> dict[str, type[RequestPart]]:
    """The fields that are a set of rows each, such as `train` and `test`."""
    declared = {name: field.annotation for name, field in model.model_fields.items()}
    return {
        name: part
        for name, part in declared.items()
        if isinstance(part, type) and issubclass(part, RequestPart)
    }


def row_model(model: type[RequestPart]) -> type[RequestPart]:
    """The model that says how the request's per-row fields are read."""
    return model


def columns_of(model: type[RequestPart], fields: Fields) -> Iterator[tuple[Fields, str, Kind]]:
    """Each per-row column: the dict that holds it, its key there, and how it will be read."""
    for name, marker in per_row_fields(model).items():
        if marker.shape == "column" and name in fields:
            yield fields, name, marker.kind_given(fields)
        elif marker.shape == "named" and isinstance(fields.get(name), dict):
            yield from ((fields[name], key, marker.kind_given(fields)) for key in fields[name])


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


def shared_columns(frames: Mapping[str, Any]) -> list[Any]:
    """The first frame's column names, which every frame must have, once each, in any order."""
    (first, names), *others = ((side, column_names(frame)) for side, frame in frames.items())
    for side, own in others:
        if odd := [name for name in (*names, *own) if name not in own or name not in names]:
            raise ArgumentError(
                f"{first} and {side} pair by their columns' names, but only one has {list_some(odd)}. Select "
                "the same columns of both, or send .to_numpy() if they pair by position."
            )
        if own != names and len({*names}) < max(len(names), len(own)):
            raise ArgumentError(f"{first} or {side} has a column's name twice. Rename one.")
    return names


def _field(model: type[RequestPart], name: str, value: Any) -> Any:
    if isinstance(value, Mapping) and (side := sides_of(model).get(name)):
        return request_fields(side, value)
    marker = per_row_fields(model).get(name)
    return plain_field(name, value, holds_columns=marker is not None and marker.shape == "named")


@cache
def _numbers_by_name() -> set[str]:
    """The fields, such as `complexity`, that are an object of single values."""
    return {
        name
        for operation in OPERATIONS.values()
        for name, field in operation.request.model_fields.items()
        if name not in per_row_fields(operation.request)
        and dict in map(get_origin, (field.annotation, *get_args(field.annotation)))
    }


def _with_sides_aligned(model: type[RequestPart], given: Fields) -> Fields:
    sides = {name: given[name] for name in sides_of(model) if isinstance(given.get(name), Mapping)}
    frames = {name: side.get("features") for name, side in sides.items()}
    if len(frames) < 2 or not all(map(is_frame, frames.values())):
        return given
    names = shared_columns(frames)
    aligned = {
        name: {**sides[name], "features": frame if column_names(frame) == names else _select(frame, names)}
        for name, frame in frames.items()
    }
    named = {"feature_names": list(map(str, names))} if "feature_names" in model.model_fields else {}
    return named | given | aligned


def _select(frame: Any, names: list[Any]) -> Any:
    return frame[names] if hasattr(type(frame), "iloc") else frame.select(names)


def _check_row_order(model: type[RequestPart], given: Fields) -> None:
    """Rows pair by position, so a column that was sorted or shuffled alone would give a wrong answer."""
    indexes = [
        (name, column.index)
        for name in per_row_fields(model)
        if name in given and not getattr(model, "unpaired", False)
        for column in (given[name].values() if isinstance(given[name], Mapping) else [given[name]])
        if hasattr(type(column), "iloc")
    ]
    for name, index in indexes[1:]:
        leader, first = indexes[0]
        if len(index) == len(first) and not index.equals(first) and index.isin(first).all():
            raise ArgumentError(
                f"{leader} and {name} hold the same pandas index in different orders, but rows pair by "
                "position. Align them with .loc, or send .to_numpy() if the order is meant."
            )


def _check_class_order(given: Fields) -> None:
    if not is_frame(given.get("y_proba")) or "labels" not in given:
        return
    names = [str(name) for name in column_names(given["y_proba"])]
    labels = [str(label) for label in np.ravel(without_arrays(plain(given["labels"])))]
    if names != labels and sorted(names) == sorted(labels):
        raise ArgumentError(
            f"y_proba's columns are {list_some(names)}, but labels says that they are {list_some(labels)}. "
            "Put both in one order, or send .to_numpy() if the columns' names mean nothing."
        )


def _read_booleans_as_bits(model: type[RequestPart], fields: Fields) -> None:
    """In Python True is 1, so `score >= t` belongs beside 0/1 labels."""
    places = [(holder, key) for holder, key, kind in columns_of(model, fields) if kind is Kind.CLASSES]
    columns = [holder[key] for holder, key in places if isinstance(holder[key], list | np.ndarray)]
    are_booleans = [len(column) > 0 and isinstance(column[0], bool | np.bool_) for column in columns]
    if all(are_booleans) or not any(are_booleans) or not all(map(_holds_only_bits, columns)):
        return
    for holder, key in [*places, *((fields, name) for name in ("pos_label", "labels") if name in fields)]:
        if (labels := np.asarray(holder[key])).dtype == bool:
            holder[key] = plain(labels.astype(np.int64))


def _holds_only_bits(column: Any) -> bool:
    if isinstance(column, np.ndarray):
        return bool(((column == 0) | (column == 1)).all())
    return all(cell in (0, 1) for cell in without_arrays(column))


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
