"""The command line. Importing it loads no NumPy, so that BLAS can still be pinned to one thread."""

import os
from typing import Annotated

import typer

from evalsure import __version__
from evalsure.cli.compare import compare
from evalsure.cli.serve import serve
from evalsure.threads import ONE_BLAS_THREAD

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve)
app.command(no_args_is_help=True)(compare)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"evalsure {__version__}")
        raise typer.Exit


@app.callback()
def _evalsure(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """How far to trust a model evaluation."""


def main() -> None:
    os.environ.update(ONE_BLAS_THREAD)
    app(prog_name="evalsure")
