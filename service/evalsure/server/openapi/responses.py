"""The responses that operations share: problems, and reports."""

from typing import Any

from evalsure import reports
from evalsure.pipeline.jobs import MEDIA_TYPES
from evalsure.schemas.base import Result
from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE, Problem

Responses = dict[int | str, dict[str, Any]]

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


def problem_schemas() -> dict[str, Any]:
    schema = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    return {**schema.pop("$defs"), "Problem": schema}


def problem_responses() -> dict[str, Any]:
    content = {PROBLEM_MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    responses: dict[str, Any] = {
        name: {"description": text, "content": content} for name, text in _PROBLEMS.values()
    }
    responses["Busy"]["headers"] = {"Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}}
    return responses


def problems(*statuses: int) -> Responses:
    """References to the problems with these statuses; with none given, to all."""
    return {
        status: {"$ref": f"#/components/responses/{name}", "description": text}
        for status, (name, text) in _PROBLEMS.items()
        if status in (statuses or _PROBLEMS)
    }


def reports_of(result: type[Result]) -> Responses:
    media_types = (MEDIA_TYPES[format].partition(";")[0] for format in reports.formats(result))
    return {200: {"content": {media_type: {"schema": {"type": "string"}} for media_type in media_types}}}


def format_parameters(result: type[Result]) -> dict[str, Any]:
    formats = reports.formats(result)
    parameter = {
        "name": "format",
        "in": "query",
        "description": "`json` is the result itself; the others are a report on it, for people to read.",
        "schema": {"type": "string", "enum": ["json", *formats], "default": "json"},
    }
    return {"parameters": [parameter]} if formats else {}
