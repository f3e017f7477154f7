"""Finding the header among a grid's first rows, under whatever titles stand above it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evalsure.tables.names import Wanted, loose

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 100
_NUMERIC = re.compile(r"[-+−(]?[$€£]?[.,]?\d[\d.,' \u00a0\u202f]*(?:[eE][-+]?\d+)? ?[%)€]?")

Rows = Sequence[Sequence[str]]


def looks_numeric(cell: str) -> bool:
    return len(cell) < 64 and _NUMERIC.fullmatch(cell) is not None


def holds_only_numbers(row: Sequence[str]) -> bool:
    """Within a cell too: with no names to go by, the delimiter may have been mistaken."""
    words = [
        word for word in re.split(r"[\s,;|]+", " ".join(row)) if word.lower() not in ("", "na", "nan", "inf")
    ]
    return bool(words) and all(map(looks_numeric, words))


def numbered(width: int, first: int = 1) -> list[str]:
    return [str(first + at) for at in range(width)]


def may_be_footnote(row: Sequence[str]) -> bool:
    """A first cell of several words, such as "(228 rows)", and nothing beside it."""
    text = row[0].strip()
    return " " in text and not any(row[1:]) and not looks_numeric(text)


def find_header(rows: Rows, wanted: Wanted) -> int:
    """The header's index among trimmed rows, none of which is empty."""
    by_shape = _by_shape(rows)
    scores = [wanted.score(row) for row in rows[:_MAX_TITLE_ROWS]]
    best = max(scores)
    named = [i for i, score in enumerate(scores) if score == best > 0 and not _is_data(rows, i, wanted)]
    if not named or by_shape in named:
        return by_shape
    return max(named, key=lambda i: sum(map(bool, rows[i])))


def _is_data(rows: Rows, index: int, wanted: Wanted) -> bool:
    """Whether the row's wanted names are values, which recur in their columns: a long table's models."""
    hits = [at for at, cell in enumerate(rows[index]) if loose(cell) in wanted.all]
    return index > 0 and all(_recurs(rows, index, hits))


def _recurs(rows: Rows, index: int, positions: Iterable[int]) -> Iterator[bool]:
    """Whether each cell stands in its column in another row too, other than a copy of its own."""
    row = rows[index]
    others = [other for other in rows if len(other) == len(row) and other != row]
    return (bool(row[at]) and any(other[at] == row[at] for other in others) for at in positions)


def _by_shape(rows: Rows) -> int:
    """The first row that names the columns which most rows fill. An index column may lack a name."""
    body = rows[len(rows) // 2 :]
    fills = Counter(at for row in body for at, cell in enumerate(row) if cell)
    columns = sorted(at for at, count in fills.items() if 2 * count > len(body))
    needed = columns[1:] or columns
    candidates = [(i, row) for i, row in enumerate(rows[:_MAX_TITLE_ROWS]) if not _is_comment(row)]

    def filled(row: Sequence[str]) -> int:
        return sum(at < len(row) and bool(row[at]) for at in needed)

    full = next((i for i, row in candidates if filled(row) == len(needed)), 0)
    if not any(map(looks_numeric, rows[full])) and not any(_recurs(rows, full, range(len(rows[full])))):
        return full
    # Such a row is data, unless nothing above it could be a header with a name left out.
    above = [i for i, row in candidates if i < full and any(row[columns[0] + 1 if columns else 0 :])]
    return above[-1] if above else full


def _is_comment(row: Sequence[str]) -> bool:
    return row[0].startswith(("#", "```")) and row[0] != "#" and not any(row[1:])
