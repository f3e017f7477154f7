"""A result as a piece of HTML that takes a notebook's own styles."""

from collections.abc import Iterator
from html import escape
from typing import Any

from evalsure.reports.outline import Outline, outlines
from evalsure.reports.page import Badge, Table
from evalsure.reports.text import visible

_MOST_ROWS = 20
# Legible on both light and dark themes.
_COLOURS = {"good": "#1a8f4c", "fine": "#1f87b5", "bad": "#d6453d", "unsure": "#b07d00", "neutral": "inherit"}


def to_fragment(result: Any) -> str:
    blocks = (block for outline in outlines(result, _MOST_ROWS) for block in _blocks(outline))
    # Without the classes, MathJax would typeset what stands between two dollar signs in a name.
    return f'<div class="evalsure tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _blocks(outline: Outline) -> Iterator[str]:
    if outline.headline:
        yield f"<h4>{_text(Badge(outline.headline, outline.tone))}</h4>"
    if outline.summary:
        yield f"<p>{_text(outline.summary)}</p>"
    if outline.reasons:
        yield f"<ul>{''.join(f'<li>{_text(reason)}</li>' for reason in outline.reasons)}</ul>"
    for facts in filter(None, outline.facts):
        yield f"<p>{' · '.join(f'<b>{_text(name)}:</b> {_text(value)}' for name, value in facts)}</p>"
    for title, table in outline.tables:
        if table.rows:
            yield _table(title, table)
    for warning in outline.warnings:
        yield f"<p>{_text(Badge(f'Warning ({warning.code}):', 'unsure'))} {_text(warning.message)}</p>"


def _table(title: str, table: Table) -> str:
    sides = ["right" if column.kind == "number" else "left" for column in table.columns]

    def row(tag: str, cells: Any) -> str:
        pairs = zip(sides, cells, strict=True)
        return (
            f"<tr>{''.join(f'<{tag} style=text-align:{side}>{_text(c)}</{tag}>' for side, c in pairs)}</tr>"
        )

    head = row("th", (column.title for column in table.columns))
    body = "".join(row("td", cells) for cells in table.fitted_rows(80))
    caption = f"<p><b>{_text(title)}</b></p>" if title else ""
    note = f"<p><i>{_text(table.note)}</i></p>" if table.note else ""
    return f"{caption}<table style=margin-bottom:1em><thead>{head}</thead><tbody>{body}</tbody></table>{note}"


def _text(cell: str | Badge) -> str:
    if isinstance(cell, Badge):
        return f'<b style="color:{_COLOURS[cell.tone]}">{_text(cell.text)}</b>'
    return escape(visible(cell))
