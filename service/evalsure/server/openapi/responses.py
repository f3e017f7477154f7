"""The responses that operations share."""

from typing import Any

from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE
from evalsure.server.openapi.schemas import reference

_PROBLEMS = {
    400: ("Malformed", "`malformed`: the body can't be read."),
    401: ("Unauthorized", "`unauthorized`: keys are set, and the bearer key is missing or wrong."),
    408: ("Timeout", "`timeout`: the body stalled."),
    413: ("TooLarge", "`too_large`: past a size or work limit, which `detail` names. See `/v1/limits`."),
    415: ("UnsupportedEncoding", "`unsupported_encoding`: a `Content-Encoding` other than gzip."),
    422: ("Invalid", "`invalid`: `errors` points at what to change."),
    500: ("Internal", "`internal`: a fault in the service."),
    503: ("Busy", "`busy`: send the request again after `Retry-After` seconds."),
    504: ("Deadline", "`deadline`: the work ran past the deadline."),
}


def problem_responses() -> dict[str, Any]:
    content = {PROBLEM_MEDIA_TYPE: {"schema": reference("Problem")}}
    responses: dict[str, Any] = {
        name: {"description": text, "content": content} for name, text in _PROBLEMS.values()
    }
    responses["Busy"]["headers"] = {"Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}}
    return responses


def problems(*statuses: int) -> dict[str, Any]:
    """References to the problems with these statuses; with none given, to all."""
    return {
        str(status): {"$ref": f"#/components/responses/{_PROBLEMS[status][0]}"}
        for status in statuses or _PROBLEMS
    }


def success(description: str, schema: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": reference(schema)}}}
