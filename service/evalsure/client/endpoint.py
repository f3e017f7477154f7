"""An operation as a method of the client. Its path, fields and description come from its declaration."""

import inspect
from collections.abc import Mapping
from typing import Any, Generic, Literal, Self, TypeVar, overload

import httpx

from evalsure.client.connection import Connection, read_model
from evalsure.operation import Operation
from evalsure.routers import OPERATIONS
from evalsure.schemas.base import RequestPart, Result

AnyResult = TypeVar("AnyResult", bound=Result)


class Call(Generic[AnyResult]):
    def __init__(self, connection: Connection, operation: Operation, result: type[AnyResult]) -> None:
        self._connection, self._operation, self._result = connection, operation, result
        # For help() and a notebook's completion.
        self.__doc__ = _description(operation)
        self.__signature__ = _signature(operation)

    def __call__(self, **fields: Any) -> AnyResult:
        return read_model(self._result, self._post(fields, "json"))

    def report(self, format: Literal["html", "markdown"] = "html", **fields: Any) -> str:
        """The same call, answered with a report."""
        return self._post(fields, format).text

    def _post(self, fields: dict[str, Any], format: str) -> httpx.Response:
        files = {name: value for name, value in fields.items() if self._is_file(name, value)}
        others = {name: value for name, value in fields.items() if name not in files}
        return self._connection.post(self._operation.path + "/upload" * bool(files), others, files, format)

    def _is_file(self, name: str, value: object) -> bool:
        """`file`, or a side such as `train` that isn't given as a mapping of its fields."""
        if value is None or name not in self._operation.request.model_fields:
            return value is not None and name == "file"
        declared = self._operation.request.model_fields[name].annotation
        is_side = isinstance(declared, type) and issubclass(declared, RequestPart)
        return is_side and not isinstance(value, Mapping)


class Endpoint(Generic[AnyResult]):
    """A class attribute, named by an operation's id."""

    def __init__(self, result: type[AnyResult]) -> None:
        self.result = result

    def __set_name__(self, owner: type, name: str) -> None:
        self.operation = OPERATIONS[name]
        self.__doc__ = _description(self.operation)

    @overload
    def __get__(self, connection: None, owner: type) -> Self: ...
    @overload
    def __get__(self, connection: Connection, owner: type) -> Call[AnyResult]: ...
    def __get__(self, connection: Connection | None, owner: type) -> Self | Call[AnyResult]:
        return self if connection is None else Call(connection, self.operation, self.result)


def _description(operation: Operation) -> str:
    fields = (f"{name}: {field.description or ''}" for name, field in operation.request.model_fields.items())
    return "\n\n".join([f"{operation.summary}.", operation.description, "\n".join(fields)])


def _signature(operation: Operation) -> inspect.Signature:
    fields = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None if field.is_required() else field.default
        )
        for name, field in operation.request.model_fields.items()
    ]
    upload = inspect.Parameter("upload_options", inspect.Parameter.VAR_KEYWORD)
    return inspect.Signature([*fields, upload], return_annotation=operation.result)
