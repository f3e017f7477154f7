"""Long JSON arrays take a faster way in. It must give what the plain way gives, errors included."""

import json
import random

import jiter
import numpy as np
import pytest
from pydantic import ValidationError

from evalsure.limits import Limits
from evalsure.pipeline import json_columns
from evalsure.pipeline.json_body import parse_json
from evalsure.pipeline.problems import MalformedError, as_invalid_input
from evalsure.schemas import columns
from evalsure.schemas.base import Request, RequestPart
from evalsure.stats.errors import TooLargeError
from evalsure.stats.labels import Labels

ROWS = 3000


class Part(RequestPart):
    features: columns.RowMatrix | None = None


class Everything(Request):
    numbers: columns.NumberColumn | None = None
    values: columns.ValueColumn | None = None
    counts: columns.CountColumn | None = None
    labels: columns.ClassColumn | None = None
    times: columns.TimeColumn | None = None
    matrix: columns.RowMatrix | None = None
    models: columns.Models | None = None
    slices: columns.Slices | None = None
    part: Part | None = None
    note: str = ""


FIELDS = {
    **{
        name: f'"{name}": %s'
        for name in ("numbers", "values", "counts", "labels", "times", "matrix", "unknown")
    },
    "models": '"models": {"a\\"]": %s, "b": [1]}',
    "slices": '"slices": {"by": %s}',
    "part": '"part": {"features": %s}',
    "named as a column": '"models": %s',
}
ENTRIES = {
    "digits": lambda draw: str(draw.randrange(10)),
    "integers": lambda draw: str(draw.randrange(-500, 500)),
    "whole floats": lambda draw: f"{draw.randrange(4)}.0",
    "floats": lambda draw: repr(draw.gauss(0, 1) * 10 ** draw.randrange(-30, 30)),
    "booleans": lambda draw: draw.choice(["true", "false"]),
    "strings": lambda draw: draw.choice(['"cat"', '"dog"', '"é"', '"1"']),
    "awkward strings": lambda draw: json.dumps(draw.choice(["a,b", "]", '"', "\\", "{[", "x"])),
    "rows": lambda draw: f"[{draw.random()}, {draw.randrange(9)}]",
}
ODD_ENTRIES = [
    *[
        "null",
        "true",
        "NaN",
        "-Infinity",
        "1e999",
        "0.5",
        "1",
        "-0",
        "-0.0",
        "1E2",
        "01",
        "+1",
        "1.",
        "",
        " ",
        "1 2",
    ],
    *[
        '"1"',
        '""',
        '",x"',
        '"\\ud800"',
        "[]",
        "[1]",
        "[1, 2]",
        "[1, true]",
        "[1, [2]]",
        "{}",
        '"ab"',
        "]",
        "\f1",
    ],
    *[str(2**53), str(2**53 + 1), str(2**63), str(-(2**63) - 1), str(10**30), "9" * 400],
]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(json_columns, "_PIECE_BYTES", 500)


def body_of(field, entries, separator=", "):
    array = f"[{separator.join(entries)}]"
    return f'{{"note": "{"[" * 33000}", {FIELDS[field] % array}, "seed": 1}}'.encode()


def comparable(value):
    if isinstance(value, RequestPart):
        return comparable(value.__dict__)
    if isinstance(value, dict):
        return {name: comparable(item) for name, item in value.items()}
    if isinstance(value, Labels):
        return comparable(value.codes), value.names, value.levels.dtype
    return (value.dtype, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def outcome(parse, body):
    try:
        return comparable(Everything.model_validate(parse(body)))
    except ValidationError as error:
        return as_invalid_input(error).faults
    except (ValueError, MalformedError):
        return "malformed"


def fast(body):
    return parse_json(body, Everything, Limits())


def plain(body):
    return jiter.from_json(body, allow_inf_nan=True, catch_duplicate_keys=True)


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize("entry", ENTRIES)
def test_both_ways_agree_on_uniform_columns(field, entry):
    draw = random.Random(1)
    for separator in (",", ", ", " ,\n  "):
        body = body_of(field, [ENTRIES[entry](draw) for _ in range(ROWS)], separator)
        assert outcome(fast, body) == outcome(plain, body)


USUAL = [
    ("numbers", "floats"),
    ("numbers", "digits"),
    ("values", "booleans"),
    ("counts", "integers"),
    ("labels", "digits"),
    ("labels", "integers"),
    ("labels", "whole floats"),
    ("labels", "booleans"),
    ("labels", "strings"),
    ("labels", "awkward strings"),
    ("matrix", "rows"),
]


@pytest.mark.parametrize(("field", "entry"), USUAL)
def test_both_ways_agree_on_one_odd_entry_anywhere(field, entry):
    draw = random.Random(2)
    entries = [ENTRIES[entry](draw) for _ in range(ROWS)]
    for odd in ODD_ENTRIES:
        for place in (0, draw.randrange(ROWS), ROWS - 1):
            body = body_of(field, [*entries[:place], odd, *entries[place + 1 :]], draw.choice([",", ", "]))
            assert outcome(fast, body) == outcome(plain, body), (odd, place)


@pytest.mark.parametrize(("field", "entry"), USUAL)
def test_usual_columns_never_become_lists(field, entry):
    draw = random.Random(3)
    fields = fast(body_of(field, [ENTRIES[entry](draw) for _ in range(ROWS)]))
    assert isinstance(fields[field], np.ndarray | Labels)


def test_a_trailing_comma_is_malformed_wherever_the_cut_falls():
    for rows in range(ROWS, ROWS + 260):
        assert outcome(fast, body_of("numbers", ["1"] * rows + [""], ",")) == "malformed"


def test_a_repeated_key_is_malformed_in_a_long_body():
    column = json.dumps([0.5] * 20_000)
    assert outcome(fast, f'{{"numbers": {column}, "numbers": {column}}}'.encode()) == "malformed"


@pytest.mark.parametrize(
    ("limits", "body", "named"),
    [
        (Limits(max_rows=2000), body_of("numbers", ["1"] * ROWS), "3,000 rows, past the limit max_rows"),
        (Limits(max_json_values=2000), body_of("unknown", ["1"] * ROWS), "max_json_values"),
        (Limits(worker_memory_mb=256), b"[" + b"[]," * 3_000_000 + b"[]]", "worker_memory_mb"),
        (Limits(), b'{"numbers": ' + b"[" * 100_000, "depth"),
        (Limits(), b'{"a":' * 100_000, "depth"),
    ],
    ids=["rows", "values", "memory", "arrays in arrays", "objects in objects"],
)
def test_a_body_past_a_limit_is_refused_by_name(limits, body, named):
    with pytest.raises(TooLargeError, match=named):
        parse_json(body, Everything, limits)
