"""The application."""

from fastapi import FastAPI

from evalsure import __version__
from evalsure.limits import Limits
from evalsure.routers import FAMILIES
from evalsure.server.routes import router_for


def create_app() -> FastAPI:
    app = FastAPI(title="evalsure", version=__version__)
    for family in FAMILIES:
        app.include_router(router_for(family, Limits()))
    return app
