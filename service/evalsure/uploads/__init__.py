"""The upload twins: a form and its files become the body of the JSON route."""

from typing import Any

from evalsure.limits import Limits
from evalsure.operation import Operation
from evalsure.stats.results import Caveats


def form_schema(operation: Operation) -> dict[str, Any] | None:
    """The JSON schema of the twin's multipart form, or None for an operation with no twin."""
    return None


def read_multipart(
    operation: Operation, body: bytes, content_type: str, limits: Limits
) -> tuple[dict[str, Any], Caveats]:
    """The request's fields, with arrays for the per-row ones, and what to say about the files."""
    raise NotImplementedError
