"""Output for a terminal. Everything goes through `Text`, so `[red]` in a name stays as it is."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import IO

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from evalsure.cli.exits import ExitCode
from evalsure.reports.compare import tables, wording
from evalsure.reports.page import Badge, Table
from evalsure.reports.text import visible
from evalsure.schemas.decisions import CompareResult

_STYLES = {"good": "green", "fine": "cyan", "bad": "red", "unsure": "yellow", "neutral": ""}
_MOST_ROWS = 50
_UNWRAPPED = 100_000
_ASCII = str.maketrans({"−": "-", "–": "-", "·": "|", "…": "...", "∞": "inf", "²": "2", "×": "x"})


class _Screen(Console):
    def __init__(self, stream: IO[str]) -> None:
        super().__init__(file=stream, width=None if stream.isatty() else _UNWRAPPED)

    def text(self, words: str, style: str = "") -> Text:
        words = visible(words)
        if not self.encoding.startswith("utf"):
            words = words.translate(_ASCII).encode(self.encoding, "backslashreplace").decode(self.encoding)
        return Text(words, style)

    def on_broken_pipe(self) -> None:
        # Rich would exit with 1, which means that the gate failed.
        raise BrokenPipeError


def print_comparison(result: CompareResult, stream: IO[str]) -> None:
    screen = _Screen(stream)
    headline, tone = wording.headline(result)
    screen.print(screen.text(headline, f"bold {_STYLES[tone]}"))
    screen.print(screen.text(result.summary))
    for reason in wording.reasons(result):
        screen.print(screen.text(f"- {reason}"))
    screen.print()
    screen.print(screen.text(" · ".join(f"{name}: {value}" for name, value in wording.facts(result)), "dim"))
    for build in (tables.ranking_table, tables.comparison_table, tables.slice_table):
        _print_table(screen, build(result, _MOST_ROWS))
    if result.warnings:
        screen.print()
    for warning in result.warnings:
        screen.print(screen.text(f"Warning ({warning.code}):", "yellow"), screen.text(warning.message))


def progress(activity: str) -> AbstractContextManager[object]:
    """A spinner and the time so far, on a terminal only, and gone once the work is done."""
    if not sys.stderr.isatty():
        return nullcontext()
    columns = (SpinnerColumn("line"), TextColumn(activity), TimeElapsedColumn())
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.add_task(activity, total=None)
    return display


def complain(code: ExitCode, *messages: str) -> ExitCode:
    screen = _Screen(sys.stderr)
    for message in messages:
        screen.print(screen.text("error:", "bold red"), screen.text(message), soft_wrap=True)
    return code


def _print_table(screen: _Screen, table: Table) -> None:
    if not table.rows:
        return
    grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        # Folding, since a number that is cut short reads as another number.
        grid.add_column(
            screen.text(column.title), justify="right" if column.kind == "number" else "left", overflow="fold"
        )
    for row in table.fitted_rows(56):
        grid.add_row(*(_cell(screen, cell) for cell in row))
    screen.print()
    screen.print(grid)
    if table.note:
        screen.print(screen.text(table.note, "dim"))


def _cell(screen: _Screen, cell: str | Badge) -> Text:
    if isinstance(cell, Badge):
        return screen.text(cell.text, _STYLES[cell.tone])
    return screen.text(cell)
