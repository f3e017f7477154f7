"""Where a request's per-row fields are, and how each will be read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from evalsure.schemas.base import RequestPart, per_row_fields
from evalsure.schemas.columns import Kind
from evalsure.schemas.decisions import CompareRequest
from evalsure.schemas.gate import GateRequest, with_defaults
from evalsure.stats.errors import FieldPath

Fields = dict[str, Any]


@dataclass(frozen=True)
class Place:
    path: FieldPath
    kind: Kind
    is_matrix: bool = False


@dataclass(frozen=True)
class RowSet:
    """Fields about the same rows: a request's, one side's, or one check's with the gate's defaults."""

    model: type[RequestPart]
    fields: Mapping[str, Any]
    paths: Mapping[str, FieldPath]

    def places(self) -> Iterator[Place]:
        for name, marker in per_row_fields(self.model).items():
            if name not in self.fields:
                continue
            path, kind = self.paths[name], marker.kind_given(self.fields)
            if marker.shape != "named":
                yield Place(path, kind, marker.shape == "matrix")
            elif isinstance(self.fields[name], dict):
                yield from (Place((*path, key), kind) for key in self.fields[name])


def row_sets(model: type[RequestPart], fields: Mapping[str, Any], at: FieldPath = ()) -> Iterator[RowSet]:
    paths = {name: (*at, name) for name in fields}
    if model is not GateRequest:
        yield RowSet(model, fields, paths)
    for index, check in enumerate(checks_of(model, fields)):
        own = {name: ("checks", index, name) for name in check}
        merged = {**fields, **check}
        taken = with_defaults(_outlined(fields), _outlined(check))
        yield RowSet(CompareRequest, {name: merged[name] for name in taken}, paths | own)
    for name, side in sides_of(model).items():
        if isinstance(fields.get(name), Mapping):
            yield from row_sets(side, fields[name], (name,))


def row_model(model: type[RequestPart]) -> type[RequestPart]:
    """The model that marks the request's per-row fields."""
    return CompareRequest if model is GateRequest else model


def checks_of(model: type[RequestPart], fields: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Empty also where they are malformed, which validation will say."""
    checks = fields.get("checks") if model is GateRequest else None
    is_sound = isinstance(checks, list | tuple) and all(isinstance(check, Mapping) for check in checks)
    return list(checks or ()) if is_sound else []


def sides_of(model: type[RequestPart]) -> dict[str, type[RequestPart]]:
    """The fields that are a set of rows each, such as `train` and `test`."""
    declared = {name: field.annotation for name, field in model.model_fields.items()}
    return {
        name: part
        for name, part in declared.items()
        if isinstance(part, type) and issubclass(part, RequestPart)
    }


def holder_of(fields: Fields, path: FieldPath) -> Any:
    holder: Any = fields
    for step in path[:-1]:
        holder = holder[step]
    return holder


def _outlined(fields: Mapping[str, Any]) -> Fields:
    """Which defaults a check takes depends on single values, and on which other fields are there."""
    given = {name: value for name, value in fields.items() if value is not None}
    return {name: value if isinstance(value, str | int | float) else name for name, value in given.items()}
