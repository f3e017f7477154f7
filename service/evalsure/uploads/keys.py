"""Each row's id and model, checked: every model has every id, and has it once unless repeats are averaged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from evalsure.limits import Cost
from evalsure.schemas.columns import Kind
from evalsure.stats.arrays import Ints
from evalsure.stats.errors import InvalidInputError, list_some, quote
from evalsure.stats.labels import Labels
from evalsure.tables import Table, read_labels
from evalsure.tables.column import as_texts, encode
from evalsure.uploads.form import Form, split_list
from evalsure.uploads.frame import Frame
from evalsure.uploads.needs import Need
from evalsure.uploads.places import Places
from evalsure.uploads.repeats import repeated_id

_EXTENSION = re.compile(r"(?i)(?<=.)(?:\.[a-z][a-z0-9]{0,7})?(?:\.gz)?$")


@dataclass(frozen=True)
class Keys:
    ids: Labels
    models: list[str]
    cells: Ints
    """Each row's model times the number of ids, plus its id."""


def read_keyed(
    tables: Sequence[Table], needs: Sequence[Need], form: Form, *, is_long: bool
) -> tuple[list[Frame], Keys]:
    options = form.options
    id_need = Need(("id",), "id", (options.id or "id",), Kind.NAMES)
    key_needs = [
        id_need,
        *([Need(("model",), "model", (options.model,), Kind.NAMES)] if options.model else []),
    ]
    frames = [Frame.read(table, [*key_needs, *needs], form) for table in tables]
    frames = [frame.keep(frame.only(key_needs).complete_rows(form)) for frame in frames]
    models = _models(frames, key_needs[-1]) if options.model else _stems(frames)
    if is_long and "models" in form.columns:
        frames, models = _chosen(frames, models, form.columns["models"])
    tables[0].source.budget.limits.check(Cost(rows=sum(map(len, frames)), models=models.n_levels))
    id_columns = [frame.columns[id_need][0] for frame in frames]
    (ids,), _ = read_labels([id_columns])
    keys = Keys(ids, list(map(str, models.names)), models.codes * ids.n_levels + ids.codes)
    cells, counts = np.unique(keys.cells, return_counts=True)
    if options.repeats == "error" and counts.max() > 1:
        raise repeated_id(
            keys.cells, ids, Places(id_columns), [name for need in needs for name in need.names]
        )
    if len(cells) < models.n_levels * ids.n_levels:
        raise _unmatched_ids(keys, cells, Places(id_columns))
    return [frame.only(needs) for frame in frames], keys


def _models(frames: Sequence[Frame], need: Need) -> Labels:
    """Names are text as written, even where they look like numbers."""
    codes, names = [], list[str]()
    for frame in frames:
        (column,) = frame.columns[need]
        column.reject_nested()
        own, distinct = encode(column.cells)
        codes.append(own + len(names))
        names += [normalize("NFC", name) for name in as_texts(distinct)]
    merged = Labels.of(names)
    return Labels(merged.codes[np.concatenate(codes)], merged.levels)


def _stems(frames: Sequence[Frame]) -> Labels:
    stems = [_EXTENSION.sub("", re.split(r"[/\\]", f.table.source.name)[-1], count=1) for f in frames]
    named = Labels.of(stems)
    if named.n_levels < len(stems):
        twice = named.names[int(np.bincount(named.codes).argmax())]
        raise InvalidInputError(
            "file",
            f"A file's name names its model, but several files are called {quote(twice)}. Rename them; "
            "with curl: -F 'file=@PATH;filename=NAME'.",
        )
    return Labels(np.repeat(named.codes, list(map(len, frames))), named.levels)


def _chosen(frames: Sequence[Frame], models: Labels, texts: list[str]) -> tuple[list[Frame], Labels]:
    known = set(models.names)
    names = {
        name: None for text in texts for name in ([text] if text in known else split_list(text) or [text])
    }
    if unknown := [name for name in names if name not in known]:
        message = f"There is no model {quote(unknown[0])}. The models are {list_some(models.names)}."
        raise InvalidInputError("models", message)
    rows = np.array([name in names for name in models.names])[models.codes]
    by_frame = np.split(rows, np.cumsum(list(map(len, frames)))[:-1])
    return [frame.keep(own) for frame, own in zip(frames, by_frame, strict=True) if own.any()], models.take(
        rows
    )


def _unmatched_ids(keys: Keys, cells: Ints, places: Places) -> InvalidInputError:
    models, ids = np.divmod(cells, keys.ids.n_levels)
    model = int(np.bincount(models).argmin())
    lacking = np.setdiff1d(np.arange(keys.ids.n_levels), ids[models == model])
    (place,) = places([int((keys.ids.codes == lacking[0]).argmax())])
    return InvalidInputError(
        "id",
        f"The ids don't match: model {quote(keys.models[model])} lacks {len(lacking)} of "
        f"{keys.ids.n_levels}, namely {list_some(keys.ids.levels[lacking[:11]].tolist())}. The first is at "
        f"{place}. Evaluate every model on the same examples, or keep the shared ones with where.",
    )
