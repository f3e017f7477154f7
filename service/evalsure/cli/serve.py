"""`evalsure serve`."""

import gc
import os
import sys
from typing import Annotated, Any

import typer

from evalsure.threads import ONE_BLAS_THREAD


def serve(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port; 0 picks a free one.", show_default="8000")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="Processes for large requests.", show_default="one per usable core")
    ] = None,
) -> None:
    """Run the service. Limits, keys and these options too can be set by EVALSURE_* variables."""
    if sys.platform == "win32":
        cure = "Use WSL or Docker. The other commands and the Python library do run here."
        typer.echo(f"The service doesn't run on Windows. {cure}", err=True)
        raise typer.Exit(2)
    os.environ.update(ONE_BLAS_THREAD)
    # Imports make little garbage, and looking for it slows the start.
    gc.disable()
    from pydantic import ValidationError

    from evalsure.server.run import run
    from evalsure.server.settings import Settings

    gc.freeze()
    gc.enable()

    options = {"host": host, "port": port, "workers": workers}
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    try:
        settings = Settings(**given)
    except ValidationError as error:
        for fault in error.errors():
            name = str(fault["loc"][0])
            source = f"--{name}" if name in given else f"EVALSURE_{name.upper()}"
            typer.echo(f"{source}: {fault['msg']}.", err=True)
        raise typer.Exit(2) from None
    run(settings)
