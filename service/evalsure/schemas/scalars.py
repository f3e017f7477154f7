"""Strict types for single values: `true`, `"1"` and NaN are not numbers."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, Strict, WithJsonSchema

from evalsure.stats import labels
from evalsure.stats.arrays import MAX_EXACT_INTEGER
from evalsure.stats.errors import InvalidInputError, quote

LABEL_SCHEMA: dict[str, Any] = {"anyOf": [{"type": "boolean"}, {"type": "integer"}, {"type": "string"}]}


def _whole_float_as_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def read_label(value: object) -> labels.Label:
    label = _whole_float_as_int(value)
    if not isinstance(label, str | int):
        raise InvalidInputError((), f"A label is a string, an integer or a boolean, not {quote(value)}.")
    return label


def _write_label(value: object) -> labels.Label:
    # JavaScript would round a larger integer.
    label = read_label(value)
    return str(label) if isinstance(label, int) and abs(label) > MAX_EXACT_INTEGER else label


def whole_number(low: int, high: int = MAX_EXACT_INTEGER) -> Any:
    """Metadata for `Annotated[int, *whole_number(2)]`."""
    return Field(strict=True, ge=low, le=high), BeforeValidator(_whole_float_as_int)


Flag = Annotated[bool, Strict()]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Probability = Annotated[Number, Field(gt=0, lt=1)]

Count = Annotated[int, *whole_number(0)]
PositiveCount = Annotated[int, *whole_number(1)]
Seed = Annotated[int, *whole_number(0, 2**32 - 1)]
Resamples = Annotated[int, *whole_number(1, 10_000_000)]

Label = Annotated[labels.Label, PlainValidator(read_label), WithJsonSchema(LABEL_SCHEMA)]
"""A class label in a request. An upload types it together with the class-label columns."""
ResultLabel = Annotated[labels.Label, BeforeValidator(_write_label), WithJsonSchema(LABEL_SCHEMA)]
