"""The server's own reasons to give no result."""

from evalsure.pipeline.jobs import Reply
from evalsure.pipeline.problems import problem


class RefusalError(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.reply = Reply.of_problem(problem(status, code, detail))


class CallerGoneError(Exception):
    """Nobody is left to answer."""


def busy(reason: str) -> RefusalError:
    return RefusalError(503, "busy", f"{reason} Send the request again after Retry-After seconds.")


def stopping() -> RefusalError:
    return busy("This server is shutting down.")


def internal_error() -> Reply:
    detail = "The service failed on this request. Report it, with the X-Request-ID of this response."
    return Reply.of_problem(problem(500, "internal", detail))
