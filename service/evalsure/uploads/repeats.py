"""The error for an id that occurs twice, which names the columns that tell its rows apart."""

from collections.abc import Collection

import numpy as np

from evalsure.stats.arrays import Ints
from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.stats.labels import Labels
from evalsure.tables import Table
from evalsure.tables.column import as_texts
from evalsure.uploads.places import Places

_MAX_PAIRS = 50
_MAX_COLUMNS = 100


def repeated_id(cells: Ints, ids: Labels, places: Places, used: Collection[str]) -> InvalidInputError:
    """`cells` holds each row's model and id as one number."""
    order = np.argsort(cells, kind="stable")
    twice = np.flatnonzero(np.diff(cells[order]) == 0)
    twice = twice[np.argsort(order[twice + 1])[:_MAX_PAIRS]]
    pairs = [(int(order[at]), int(order[at + 1])) for at in twice]
    first, second = places(pairs[0])
    found = [(places.record(one), places.record(other)) for one, other in pairs]
    table = found[0][0][0]
    records = [(one[1], other[1]) for one, other in found if one[0] is table and other[0] is table]
    telling = _telling_columns(table, records, used) if records else {}
    if telling:
        name, values = next(iter(telling.items()))
        cure = (
            f"The rows differ in {list_some(telling)}. Keep one kind with where, such as "
            f"{quote(f'{name}={values[0]}')}, or set repeats=mean to average them."
        )
    else:
        cure = "No other column tells the rows apart. Remove the copies, or set repeats=mean to average them."
    repeated = ids.levels[ids.codes[[pairs[0][0]]]].tolist()[0]
    return InvalidInputError(
        "id", f"The id {quote(repeated)} occurs at {first} and again at {second}. {cure}"
    )


def _telling_columns(
    table: Table, pairs: list[tuple[int, int]], used: Collection[str]
) -> dict[str, list[str]]:
    """The columns that differ within the most pairs, those with few values first: a filter, an epoch."""
    positions = [at for at, name in enumerate(table.names) if name and name not in used][:_MAX_COLUMNS]
    if not positions:
        return {}
    block = table.read(positions)
    records = np.array(pairs).ravel()
    rows = records if block.records is None else np.searchsorted(block.records, records)
    ranked = []
    for position, cells in zip(positions, block.cells, strict=True):
        texts = [as_texts(cells.slice(row, 1))[0] for row in rows.tolist()]
        differing = sum(one != other for one, other in zip(texts[::2], texts[1::2], strict=True))
        if differing:
            ranked.append((-differing, len(set(texts)), position, texts))
    return {table.names[at]: texts for worst, _, at, texts in sorted(ranked) if worst == min(ranked)[0]}
