"""The FastAPI application."""

import json
from collections.abc import Collection
from difflib import get_close_matches
from functools import cached_property, partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.routing import Route

from evalsure.routers import ROUTERS
from evalsure.server import openapi, pages, status
from evalsure.server.access import AllowOrigins, RequireKey
from evalsure.server.dispatch import Dispatcher
from evalsure.server.gateway import Gateway
from evalsure.server.refusal import RefusalError
from evalsure.server.responses import ReplyResponse
from evalsure.server.routes import Shortcut, api_router, preview_router
from evalsure.server.settings import Settings
from evalsure.server.telemetry import Telemetry


class Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return openapi.completed(super().openapi())

    @cached_property
    def encoded_document(self) -> bytes:
        return (json.dumps(self.openapi(), indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def create_app(settings: Settings | None = None) -> Application:
    """Without `settings`, they come from the environment."""
    settings, telemetry = settings or Settings(), Telemetry()
    dispatcher = Dispatcher(settings, telemetry)
    app = Application(
        **openapi.ABOUT,
        openapi_url=None,
        redirect_slashes=False,
        lifespan=lambda app: dispatcher.running(),
        # OpenTelemetry would record exceptions' messages, which may quote the data.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.dispatcher, app.state.telemetry = dispatcher, telemetry
    routers = [status.router, pages.router, *map(api_router, ROUTERS), preview_router()]
    for router in routers:
        app.include_router(router)
    app.routes.extend(pages.asset_mounts())
    routes = {route.path: route for router in routers for route in router.routes if isinstance(route, Route)}
    app.exception_handler(HTTPException)(partial(_routing_problem, routes))
    app.exception_handler(RefusalError)(_refusal)

    # From the inside out.
    app.add_middleware(Shortcut, routes.values())
    if settings.api_keys:
        app.add_middleware(RequireKey, settings.api_keys)
    if settings.cors_origins:
        app.add_middleware(AllowOrigins, settings.cors_origins)
    app.add_middleware(Gateway, routes, telemetry, settings.access_log)
    return app


async def _refusal(request: Request, refusal: RefusalError) -> Response:
    return ReplyResponse(refusal.reply)


async def _routing_problem(paths: Collection[str], request: Request, error: HTTPException) -> Response:
    status, detail, headers = HTTPStatus(error.status_code), error.detail, dict(error.headers or {})
    if status is HTTPStatus.NOT_FOUND:
        nearest = get_close_matches(request.scope["path"][:80], paths, n=1)
        hint = f"The nearest is {nearest[0]}." if nearest else "See /docs for all of them."
        detail = f"There is no such route. {hint}"
    elif status is HTTPStatus.METHOD_NOT_ALLOWED:
        if headers.get("Allow", "GET") == "GET":
            headers["Allow"] = "GET, HEAD"
        detail = f"This route takes {headers['Allow']}. See /docs for an example."
    response = ReplyResponse(RefusalError(status, status.name.lower(), str(detail)).reply)
    response.headers.update(headers)
    return response
