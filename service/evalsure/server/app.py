"""The application."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from evalsure import __version__
from evalsure.pipeline.problems import problem
from evalsure.routers import ROUTERS
from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE
from evalsure.server.access import AllowOrigins, RequireKey
from evalsure.server.dispatch import Dispatcher
from evalsure.server.gateway import Gateway
from evalsure.server.openapi import document
from evalsure.server.pages import asset_mounts, page_router
from evalsure.server.refusal import internal_error
from evalsure.server.responses import PROBLEM_CODE
from evalsure.server.routes import Shortcut, preview_router, router_for
from evalsure.server.settings import Settings
from evalsure.server.status import status_router
from evalsure.server.telemetry import Telemetry


class _Application(FastAPI):
    """Its middleware stands in front of FastAPI's own, whose cost a computation then never pays."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.front: ASGIApp = super().__call__

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.front(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        return document()


def create_app(settings: Settings | None = None) -> FastAPI:
    """Without `settings`, they come from the environment."""
    settings, telemetry = settings or Settings(), Telemetry()
    dispatcher = Dispatcher(settings, telemetry)
    app = _Application(
        title="evalsure",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        lifespan=lambda app: dispatcher.running(),
    )
    app.state.dispatcher = dispatcher
    routers = [
        status_router(dispatcher, telemetry),
        page_router(),
        preview_router(dispatcher),
        *(router_for(router, dispatcher) for router in ROUTERS),
    ]
    for router in routers:
        app.include_router(router)
    app.routes.extend(asset_mounts())
    routes = {route.path: route for router in routers for route in router.routes if isinstance(route, Route)}
    app.exception_handler(HTTPException)(partial(_routing_problem, routes))
    app.exception_handler(Exception)(_internal_problem)

    # From the inside out.
    front: ASGIApp = Shortcut(app.front, routes.values())
    if settings.api_keys:
        front = RequireKey(front, settings.api_keys)
    if settings.cors_origins:
        front = AllowOrigins(front, settings.cors_origins)
    app.front = Gateway(front, routes, telemetry, settings.access_log)
    return app


async def _internal_problem(request: Request, error: Exception) -> Response:
    """The error goes on to the gateway, which logs it."""
    reply = internal_error()
    request.scope[PROBLEM_CODE] = reply.code
    return Response(reply.body, reply.status, media_type=reply.media_type)


async def _routing_problem(paths: Collection[str], request: Request, error: HTTPException) -> Response:
    status, headers = HTTPStatus(error.status_code), dict(error.headers or {})
    detail = f"{status.description}."
    if status is HTTPStatus.NOT_FOUND:
        nearest = get_close_matches(request.scope["path"][:80], paths, n=1)
        hint = f"The nearest is {nearest[0]}." if nearest else "See /docs for all of them."
        detail = f"There is no such route. {hint}"
    elif status is HTTPStatus.METHOD_NOT_ALLOWED:
        detail = f"This route takes {headers.setdefault('Allow', 'GET, HEAD')}. See /docs for an example."
    request.scope[PROBLEM_CODE] = code = status.name.lower()
    return Response(problem(status, code, detail).model_dump_json(), status, headers, PROBLEM_MEDIA_TYPE)
