"""What the service says about itself: health, limits, metrics and its OpenAPI document."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from evalsure import __version__
from evalsure.pipeline.jobs import Reply
from evalsure.schemas.status import Health
from evalsure.server.dispatch import Dispatcher
from evalsure.server.openapi import encoded_document
from evalsure.server.refusal import stopping
from evalsure.server.responses import send_reply
from evalsure.server.telemetry import Telemetry

_HEALTHY = Health(status="ok", version=__version__)


class _Get:
    def __init__(self, reply: Callable[[], Awaitable[Reply]]) -> None:
        self.reply = reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send_reply(await self.reply(), scope, send)


def status_router(dispatcher: Dispatcher, telemetry: Telemetry) -> APIRouter:
    document = cache(encoded_document)

    async def health() -> Reply:
        return _json(_HEALTHY)

    async def readiness() -> Reply:
        if dispatcher.warming:
            await asyncio.shield(dispatcher.warming)
        return stopping().reply if dispatcher.is_stopping else _json(_HEALTHY)

    async def limits() -> Reply:
        return _json(dispatcher.limits)

    async def metrics() -> Reply:
        return Reply(
            200, CONTENT_TYPE_PLAIN_0_0_4, await asyncio.to_thread(generate_latest, telemetry.registry)
        )

    async def openapi() -> Reply:
        return Reply(200, "application/json", await asyncio.to_thread(document))

    replies = {
        "/healthz": health,
        "/readyz": readiness,
        "/v1/limits": limits,
        "/metrics": metrics,
        "/openapi.json": openapi,
    }
    return APIRouter(routes=[Route(path, _Get(reply), methods=["GET"]) for path, reply in replies.items()])


def _json(model: BaseModel) -> Reply:
    return Reply(200, "application/json", model.model_dump_json().encode())
