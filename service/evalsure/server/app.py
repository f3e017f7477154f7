"""The application."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import partial
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from evalsure import __version__
from evalsure.pipeline.problems import problem
from evalsure.routers import FAMILIES
from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE
from evalsure.server.access import RequireKey
from evalsure.server.dispatch import Dispatcher
from evalsure.server.gateway import Gateway
from evalsure.server.openapi import document
from evalsure.server.pages import asset_mounts, page_router
from evalsure.server.responses import PROBLEM_CODE
from evalsure.server.routes import Shortcut, preview_router, router_for
from evalsure.server.settings import Settings
from evalsure.server.status import status_router
from evalsure.server.telemetry import Telemetry


class _Application(FastAPI):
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
        *(router_for(family, dispatcher) for family in FAMILIES),
    ]
    for router in routers:
        app.include_router(router)
    app.routes.extend(asset_mounts())
    routes = {route.path: route for router in routers for route in router.routes if isinstance(route, Route)}
    app.exception_handler(HTTPException)(partial(_routing_problem, routes))

    # From the inside out.
    app.add_middleware(Shortcut, routes=routes.values())
    if settings.api_keys:
        app.add_middleware(RequireKey, keys=settings.api_keys)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After", "X-Evalsure-Version", "X-Request-ID"],
        )
    app.add_middleware(Gateway, routes=routes, telemetry=telemetry, access_log=settings.access_log)
    return app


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
