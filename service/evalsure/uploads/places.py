"""The way back from rows of several files, end to end, to their lines. It keeps none of the cells alive."""

from collections.abc import Iterable, Sequence

import numpy as np

from evalsure.stats.arrays import Ints
from evalsure.tables import Column, Table


class Places:
    def __init__(self, columns: Iterable[Column]) -> None:
        self._pieces: list[tuple[Table, Ints | None]] = []
        self._starts = [0]
        for column in columns:
            self._pieces.append((column.table, column.records))
            self._starts.append(self._starts[-1] + len(column))

    def record(self, row: int) -> tuple[Table, int]:
        piece = int(np.searchsorted(self._starts, row, side="right")) - 1
        (table, records), within = self._pieces[piece], row - self._starts[piece]
        return table, within if records is None else int(records[within])

    def __call__(self, rows: Sequence[int]) -> list[str]:
        found = [self.record(row) for row in rows]
        places: dict[tuple[Table, int], str] = {}
        for table in {table for table, _ in found}:
            records = [record for owner, record in found if owner is table]
            places |= {(table, r): place for r, place in zip(records, table.places(records), strict=True)}
        return [places[pair] for pair in found]
