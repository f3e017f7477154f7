"""A request as plain data, which can cross to a worker, and the steps that answer it."""

from dataclasses import dataclass

import numpy as np
import orjson
from pydantic import ValidationError

from evalsure import reports, uploads
from evalsure.limits import Limits
from evalsure.operation import Operation
from evalsure.pipeline.json_body import parse_json
from evalsure.pipeline.problems import REQUEST_ERRORS, as_invalid_input, problem_for
from evalsure.routers import OPERATIONS
from evalsure.schemas.base import Request, Result, ResultWarning
from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE, Problem
from evalsure.stats.errors import InvalidInputError, quote
from evalsure.stats.results import Caveats

_MEDIA_TYPES = {
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "markdown": "text/markdown; charset=utf-8",
}


@dataclass(frozen=True)
class Job:
    operation_id: str
    body: bytes
    is_upload: bool = False
    content_type: str = ""
    format: str = "json"


@dataclass(frozen=True)
class Reply:
    status: int
    media_type: str
    body: bytes

    @classmethod
    def of_problem(cls, problem: Problem) -> "Reply":
        return cls(problem.status, PROBLEM_MEDIA_TYPE, problem.model_dump_json().encode())


def answer(job: Job, limits: Limits) -> Reply:
    operation = OPERATIONS[job.operation_id]
    try:
        if not job.is_upload:
            return respond(operation, validate(operation, parse_json(job.body), limits), job.format)
        upload = uploads.read_multipart(operation, job.body, job.content_type, limits)
        try:
            return respond(operation, validate(operation, upload.body, limits), job.format, upload.caveats)
        except InvalidInputError as error:
            raise upload.locate(error) from None
    except REQUEST_ERRORS as error:
        return Reply.of_problem(problem_for(error))


def validate(operation: Operation, body: object, limits: Limits) -> Request:
    try:
        request = operation.request.model_validate(body)
    except ValidationError as error:
        raise as_invalid_input(error) from None
    limits.check(operation.cost(request))
    return request


def respond(operation: Operation, request: Request, format: str, caveats: Caveats = ()) -> Reply:
    offered = ("json", *reports.formats(operation.result))
    if format not in offered:
        raise InvalidInputError(
            "format", f"This route has no format {quote(format)}. Use {' or '.join(offered)}."
        )
    if format == "json":
        result = compute(operation, request, caveats)
        body = orjson.dumps(result.model_dump(), option=orjson.OPT_SERIALIZE_NUMPY, default=np.ndarray.tolist)
    else:
        request = reports.with_plot_data(request)
        body = reports.render(request, compute(operation, request, caveats), format).encode()
    return Reply(200, _MEDIA_TYPES[format], body)


def compute(operation: Operation, request: Request, caveats: Caveats = ()) -> Result:
    """The result, with the caveats from reading the input ahead of its own."""
    try:
        with np.errstate(all="ignore"):
            result = operation.result.model_validate(operation.run(request))
    except (OverflowError, ValidationError) as error:
        if isinstance(error, ValidationError) and any(e["type"] != "finite_number" for e in error.errors()):
            raise
        message = (
            "These numbers are too extreme for the result to fit a double. Rescale them, or ask for less."
        )
        raise InvalidInputError((), message) from None
    if not caveats:
        return result
    return result.model_copy(
        update={"warnings": [*map(ResultWarning.model_validate, caveats), *result.warnings]}
    )
