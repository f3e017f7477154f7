"""FastAPI routers, built from the operations' declarations."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, Request, Response

from evalsure import uploads
from evalsure.limits import Limits
from evalsure.operation import Family, Operation
from evalsure.pipeline.jobs import Job, answer


def router_for(family: Family, limits: Limits) -> APIRouter:
    router = APIRouter(tags=[family.name])
    for operation in family.operations:
        router.add_route(operation.path, _endpoint(operation, limits, is_upload=False), ["POST"])
        if uploads.form_schema(operation):
            router.add_route(
                f"{operation.path}/upload", _endpoint(operation, limits, is_upload=True), ["POST"]
            )
    return router


def _endpoint(
    operation: Operation, limits: Limits, *, is_upload: bool
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        content_type, format = (
            request.headers.get("content-type", ""),
            request.query_params.get("format", "json"),
        )
        reply = answer(Job(operation.id, await request.body(), is_upload, content_type, format), limits)
        return Response(reply.body, reply.status, media_type=reply.media_type)

    return endpoint
