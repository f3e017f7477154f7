"""The command line."""

import typer

from evalsure.cli.serve import serve

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve)


@app.callback()
def _evalsure() -> None:
    """How far to trust a model evaluation."""


def main() -> None:
    app(prog_name="evalsure")
