"""Every operation as a method of the client. `make stubs` writes their types."""

from typing import Any

from evalsure.client.connection import Connection
from evalsure.client.remote import Remote
from evalsure.library.arguments import Form
from evalsure.library.call import Call
from evalsure.operation import Operation
from evalsure.routers import OPERATIONS


class Methods(Connection):
    def preview(self, file: Any, **options: Any) -> Any:
        """A file's columns and first rows, as the other methods would read them."""
        return Remote(self).preview(Form.of(options, {"file": file}))


class _Method:
    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self.__doc__ = f"{operation.summary}."

    def __get__(self, connection: Connection | None, owner: type) -> Any:
        return self if connection is None else Call(self._operation, Remote(connection))


for _operation in OPERATIONS.values():
    setattr(Methods, _operation.id, _Method(_operation))
