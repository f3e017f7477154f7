"""Why a call got no result."""

from collections.abc import Iterator
from contextlib import contextmanager

from evalsure.pipeline.problems import REQUEST_ERRORS, problem_for
from evalsure.reports.text import visible
from evalsure.schemas.problem import Problem

_MOST_SHOWN = 4


class EvalsureError(Exception):
    """The base of what is raised about a call."""


class ArgumentError(ValueError):
    """Arguments or settings from which no request can be made."""


class ProblemError(EvalsureError):
    """The request was refused, or the server failed on it, and this says why."""

    def __init__(self, problem: Problem, request_id: str | None = None) -> None:
        super().__init__(problem, request_id)
        self.problem = problem
        self.request_id = request_id
        self.status = problem.status
        self.code = problem.code
        self.detail = problem.detail
        self.errors = problem.errors

    def __str__(self) -> str:
        more = [f"  {error.pointer}: {error.message}" for error in self.errors[1:_MOST_SHOWN]]
        if len(self.errors) > _MOST_SHOWN:
            more.append(f"  And {len(self.errors) - _MOST_SHOWN} more, in `errors`.")
        return "\n".join(map(visible, [f"{self.detail} ({self.status} {self.code})", *more]))


class ServerError(EvalsureError):
    """The server couldn't be reached, or what came back is no answer of evalsure's."""


@contextmanager
def as_problem() -> Iterator[None]:
    try:
        yield
    except REQUEST_ERRORS as error:
        raise ProblemError(problem_for(error)) from None
