"""The cells that stand for a missing value."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsure.stats.arrays import Flags
from evalsure.tables.column import Column, as_strings, flags, matching, to_numpy

_AMONG_LABELS = ("NA", "NaN", "nan", "#N/A", "<NA>")
_WORDS = (*_AMONG_LABELS, "N/A", "#NA", "-NaN", "NaT", "Null", "None", "-", "–", "—", "\\N", ".")
_AMONG_NUMBERS = sorted({spell(word) for word in _WORDS for spell in (str, str.lower, str.upper)})
# Neither 007 nor 1,000 is surely the number that it looks like.
_PLAIN_NUMBER = r"[-+]?(?:0|[1-9]\d{0,14})(?:\.\d*|,\d\d?|,\d{4,})?(?:[eE][-+]?\d\d?)?"


def blank_numbers(column: Column, value_map: Mapping[str, float]) -> Flags:
    """Blank cells, and the words that stand for one where a number or a time belongs."""
    if column.table.source.na_values:
        return _stated(column)
    mapped = {key.lower() for key in value_map}
    return _blank_or(column, (word for word in _AMONG_NUMBERS if word.lower() not in mapped))


def blank_labels(column: Column) -> Flags:
    """`NA` is a blank among numbers or booleans. Among words it may be North America."""
    if column.table.source.na_values:
        return _stated(column)
    blank = _blank_or(column, _AMONG_LABELS)
    if not blank.any() or not column.is_text:
        return blank
    if blank.all():
        return column.blank()
    others = pc.unique(column.cells.filter(~blank))
    are_typed = matching(others, r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?|(?i:true|false)").all()
    return blank if are_typed else column.blank()


def _blank_or(column: Column, words: Iterable[str]) -> Flags:
    if not column.is_text:
        return column.blank()
    blanks = pa.array(["", None, *words], pa.string())
    return column.texts_where(lambda texts: pc.is_in(texts, blanks, skip_nulls=False))


def _stated(column: Column) -> Flags:
    """Those of `na_values`. A number matches however it is written or stored: -1 is -1.0."""
    stated, kind = pa.array(column.table.source.na_values), column.cells.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind):
        return column.blank()
    numbers = _as_numbers(stated.filter(matching(stated, _PLAIN_NUMBER)))
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        return column.blank() | np.isin(to_numpy(column.cells), numbers)
    texts = as_strings(column.cells)
    blank = column.blank() | flags(pc.is_in(texts, stated))
    if numbers:
        numeric = matching(texts, _PLAIN_NUMBER)
        blank[numeric] |= np.isin(_as_numbers(texts.filter(numeric)), numbers)
    return blank


def _as_numbers(texts: pa.Array | pa.ChunkedArray) -> list[float]:
    return list(pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_pylist())
