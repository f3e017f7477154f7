"""The kinds of flag, by the heading that they get in the help."""

from functools import partial
from typing import Any

import typer


def _flag(panel: str, metavar: str, help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, metavar=metavar or None, help=help, rich_help_panel=panel, **options)


what = partial(_flag, "What to compare")
gate = partial(_flag, "The gate")
rows = partial(_flag, "What a row is")
logs = partial(_flag, "One file per model, or a long table")
reading = partial(_flag, "Reading the file")
output = partial(_flag, "Output and server")
