"""A comparison as a comment for a pull request. It stays under GitHub's 65,536 characters."""

from collections.abc import Iterator

from evalsure import __version__
from evalsure.reports.compare import tables, wording
from evalsure.reports.page import Badge, Table
from evalsure.reports.text import markdown_text, shortened
from evalsure.schemas.decisions import CompareResult

_MOST_CHARACTERS = 60_000
_SIGNS = {"good": "✅ ", "fine": "☑️ ", "bad": "❌ ", "unsure": "❔ ", "neutral": ""}


def to_markdown(result: CompareResult) -> str:
    # Escaping can make a name ten times as long, so the only sure way to fit is to measure.
    for most_rows in (20, 8, 2):
        comment = "\n\n".join(filter(None, _blocks(result, most_rows))) + "\n"
        if len(comment) <= _MOST_CHARACTERS:
            break
    return comment


def _blocks(result: CompareResult, most_rows: int) -> Iterator[str]:
    headline, tone = wording.headline(result)
    yield f"<!-- evalsure gate: {result.gate or 'none'} -->"
    yield f"### {_SIGNS[tone]}{markdown_text(headline)}"
    yield _prose(result.summary, 1200)
    yield "\n".join(f"- {_prose(reason, 400)}" for reason in wording.reasons(result))
    yield " · ".join(f"**{name}:** {markdown_text(value)}" for name, value in wording.facts(result))
    yield _table(tables.ranking_table(result, most_rows))
    yield _table(tables.comparison_table(result, most_rows))
    if slices := _table(tables.slice_table(result, most_rows)):
        worse = any(c.verdict == "worse" for part in result.slices for c in part.comparisons)
        yield f"<details{' open' * worse}><summary>Slices</summary>\n\n{slices}\n\n</details>"
    if result.warnings:
        yield "**⚠️ Warnings**"
        yield "\n".join(f"- `{w.code}`: {_prose(w.message, 700)}" for w in result.warnings[:most_rows])
        if len(result.warnings) > most_rows:
            yield f"And {len(result.warnings) - most_rows:,} more, in the JSON result."
    methods = "\n".join(f"- {name}: {markdown_text(value)}" for name, value in wording.methods(result))
    yield f"<details><summary>Methods</summary>\n\n{methods}\n\n</details>"
    yield f"<sub>evalsure {__version__} · seed {result.seed}</sub>"


def _prose(text: str, columns: int) -> str:
    return markdown_text(shortened(text, columns))


def _table(table: Table) -> str:
    if not table.rows:
        return ""
    lines = [
        [column.title for column in table.columns],
        ["--:" if column.kind == "number" else ":--" for column in table.columns],
        *([_cell(cell) for cell in row] for row in table.fitted_rows(60)),
    ]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return f"{grid}\n\n_{table.note}_" if table.note else grid


def _cell(cell: str | Badge) -> str:
    return _SIGNS[cell.tone] + cell.text if isinstance(cell, Badge) else markdown_text(cell)
