"""A transport that answers from the server's own pipeline, so that both give the same bytes."""

import httpx
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from evalsure.pipeline.jobs import Job, answer
from evalsure.routers import OPERATIONS
from evalsure.server.settings import Settings


class InProcess(httpx.BaseTransport):
    def __init__(self) -> None:
        try:
            self._limits = Settings().limits
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(f"EVALSURE_{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        path = request.url.path.removesuffix("/upload")
        job = Job(
            operation_id=next(operation.id for operation in OPERATIONS.values() if operation.path == path),
            body=request.read(),
            is_upload=path != request.url.path,
            content_type=request.headers["Content-Type"],
            format=request.url.params.get("format", "json"),
        )
        with threadpool_limits(1, "blas"):
            reply = answer(job, self._limits)
        return httpx.Response(reply.status, headers={"Content-Type": reply.media_type}, content=reply.body)
