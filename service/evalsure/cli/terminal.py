"""Output for a terminal. Everything goes through `Text`, so `[red]` in a name stays as it is."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import IO

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from evalsure.cli.exits import ExitCode
from evalsure.reports.outline import WIDEST_CELL, Outline, outlines
from evalsure.reports.page import Badge, Column, Table
from evalsure.reports.text import visible
from evalsure.schemas.base import Result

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


def print_result(result: Result, stream: IO[str]) -> None:
    screen = _Screen(stream)
    for at, outline in enumerate(outlines(result, _MOST_ROWS)):
        if at:
            screen.print()
        _print_outline(screen, outline)


def _print_outline(screen: _Screen, outline: Outline) -> None:
    if outline.headline:
        screen.print(screen.text(outline.headline, f"bold {_STYLES[outline.tone]}"))
    if outline.summary:
        screen.print(screen.text(outline.summary))
    for reason in outline.reasons:
        screen.print(screen.text(f"- {reason}"))
    if outline.summary and outline.facts:
        screen.print()
    for facts in filter(None, outline.facts):
        line = " · ".join(f"{name}: {value}" for name, value in facts)
        screen.print(screen.text(line, "dim" if outline.summary else ""))
    for title, table in outline.tables:
        _print_table(screen, title, table)
    if outline.warnings and (outline.summary or outline.facts):
        screen.print()
    for warning in outline.warnings:
        screen.print(screen.text(f"Warning ({warning.code}):", "yellow"), screen.text(warning.message))


def progress(activity: str) -> AbstractContextManager[object]:
    """A spinner and the time so far, on a terminal only, and gone once the work is done."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn("line"), TextColumn(activity), TimeElapsedColumn())
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    display.add_task(activity, total=None)
    return display


def complain(code: ExitCode, *messages: str) -> ExitCode:
    screen = _Screen(sys.stderr)
    for message in messages:
        screen.print(screen.text("error:", "bold red"), screen.text(message), soft_wrap=True)
    return code


def _print_table(screen: _Screen, title: str, table: Table) -> None:
    if not table.rows:
        return
    grid = rich_table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        grid.add_column(screen.text(column.title), justify="right" if column.kind == "number" else "left")
    rows = [[_cell(screen, cell) for cell in row] for row in table.fitted_rows(WIDEST_CELL)]
    for row in rows:
        grid.add_row(*row)
    screen.print()
    if title:
        screen.print(screen.text(title, "bold"))
    if screen.measure(grid, options=screen.options.update_width(_UNWRAPPED)).maximum <= screen.width:
        screen.print(grid)
    else:
        # Squeezed columns would cut numbers and verdicts in two.
        for row in rows:
            _print_record(screen, table.columns, row)
    if table.note:
        screen.print(screen.text(table.note, "dim"))


def _print_record(screen: _Screen, columns: Sequence[Column], row: Sequence[Text]) -> None:
    name, *cells = row
    stated = (
        screen.text(f"{column.title}: ") + cell
        for column, cell in zip(columns[1:], cells, strict=True)
        if cell.plain
    )
    screen.print(name, style="bold")
    screen.print(Padding(screen.text(" · ").join(stated), (0, 0, 0, 2), expand=False))


def _cell(screen: _Screen, cell: str | Badge) -> Text:
    if isinstance(cell, Badge):
        return screen.text(cell.text, _STYLES[cell.tone])
    return screen.text(cell)
