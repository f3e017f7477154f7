"""Rows paired on an id: across files, across the models of a long table, or among repeats."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalsure.schemas.columns import Kind
from evalsure.stats.arrays import Flags, Ints
from evalsure.stats.errors import FieldPath, InvalidInputError, quote
from evalsure.stats.labels import Labels
from evalsure.stats.results import Caveat
from evalsure.tables import Table
from evalsure.uploads.conversion import Stack, convert
from evalsure.uploads.form import Form
from evalsure.uploads.frame import Frame
from evalsure.uploads.keys import Keys, read_keyed
from evalsure.uploads.needs import Need
from evalsure.uploads.places import Places
from evalsure.uploads.upload import Arrays, Origin


def read_paired(tables: Sequence[Table], needs: Sequence[Need], form: Form, *, is_long: bool) -> Arrays:
    """One row for each id. A model's values are averaged over its repeats; all else must agree."""
    frames, keys = read_keyed(tables, needs, form, is_long=is_long)
    complete = [frame.complete_rows(form) for frame in frames]
    frames = [frame.keep(rows) for frame, rows in zip(frames, complete, strict=True)]
    stacked, caveats = convert(
        [Stack(n.path, n, [frame.columns[n] for frame in frames]) for n in needs], form
    )
    grid = _Grid(keys, np.concatenate(complete), frames)
    if grid.n_unpaired and len(keys.models) > 1:
        message = (
            f"{grid.n_unpaired} of {keys.ids.n_levels} ids were left out for every model, because blanks "
            "left one model without a value for them."
        )
        caveats.append(Caveat("rows_dropped", message))
    values: dict[FieldPath, Any] = dict(stacked)
    origins: dict[FieldPath, Origin] = {}
    for need in needs:
        origin = Origin(need.field, need.names, grid.places)
        by_model = is_long and need.path == ("models",)
        is_averaged = need.kind is Kind.VALUES or (by_model and not need.is_label)
        column = values.pop(need.path)
        means = grid.means(column) if is_averaged else None
        if means is None:
            grid.check_agreement(column, need, by_model=by_model)
        for model, name in enumerate(keys.models if by_model else [""]):
            path, rows = (*need.path, name) if by_model else need.path, grid.first_rows[model]
            values[path] = _take(column, rows) if means is None else means[model]
            origins[path] = _at_rows(origin, rows)
    return Arrays(values, origins, caveats)


class _Grid:
    """The complete rows, arranged by model and by id."""

    def __init__(self, keys: Keys, complete: Flags, frames: Sequence[Frame]) -> None:
        self.places = Places(next(iter(frame.columns.values()))[0] for frame in frames)
        self._id_names, self._shape = keys.ids.levels, (len(keys.models), keys.ids.n_levels)
        self._ids, self._cells = keys.ids.codes[complete], keys.cells[complete]
        self._counts = self._sums(None)
        paired = self._counts.all(axis=0)
        self.n_unpaired = int((~paired).sum())
        if not paired.any():
            raise InvalidInputError("id", "No id has a value for every model. Fill in the blanks.")
        first = np.zeros(self._counts.size, np.int64)
        first[self._cells[::-1]] = np.arange(len(self._cells))[::-1]
        self._first = first.reshape(self._shape)
        # The files' own order where they share one. Else the ids', so that no file's order matters.
        ids = np.flatnonzero(paired)
        in_order = ids[np.argsort(self._first[0, ids])]
        self._order = in_order if (np.diff(self._first[:, in_order]) > 0).all() else ids
        self._is_paired = paired[self._ids]
        self.first_rows = self._first[:, self._order]

    def means(self, values: Any) -> Any:
        rows = self._counts[:, self._order]
        return values[self.first_rows] if rows.max() == 1 else self._sums(values)[:, self._order] / rows

    def check_agreement(self, column: Any, need: Need, *, by_model: bool) -> None:
        cells = column.codes if isinstance(column, Labels) else column
        leaders = self._first.ravel()[self._cells] if by_model else self._first[0, self._ids]
        differs = (cells != cells[leaders]).reshape(len(cells), -1).any(axis=1) & self._is_paired
        if not differs.any():
            return
        row = int(differs.argmax())
        rows = [int(leaders[row]), row]
        (first, second), found = self.places(rows), [quote(_cell(column, row)) for row in rows]
        shared_id = self._id_names[self._ids[[row]]].tolist()[0]
        cure = "Labels can't be averaged: keep one row with where" if by_model else "Make them agree"
        raise InvalidInputError(
            need.field,
            f"For id {quote(shared_id)}, column {quote(need.names[0])} is {found[0]} at {first} but "
            f"{found[1]} at {second}. {cure}, or check that id tells the examples apart.",
        )

    def _sums(self, values: Any) -> Any:
        return np.bincount(self._cells, values, self._shape[0] * self._shape[1]).reshape(self._shape)


def _take(column: Any, rows: Ints) -> Any:
    return column.take(rows) if isinstance(column, Labels) else column[rows]


def _cell(column: Any, row: int) -> object:
    return (column.levels[column.codes[[row]]] if isinstance(column, Labels) else column[[row]]).tolist()[0]


def _at_rows(origin: Origin, rows: Ints) -> Origin:
    return replace(origin, places=lambda asked: origin.places(rows[list(asked)].tolist()))
