"""JSON and Parquet: nested fields, and types that change along the file."""

import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from evalsure.tables import read_labels, read_matrix, read_numbers
from tests.forms import jsonl, parquet, refused

MANY = 12_000


def padded(records):
    """Long enough for the typed reader."""
    return jsonl(record | {"prompt": "Answer the question."} for record in records)


def test_nested_fields_and_list_items_are_columns(read):
    text = jsonl([{"s": {"acc,none": 1, "top": [5, 6, {"p": 7}]}, "a.b": 8}])
    columns = read(text, "s.acc,none", "S.top.1", "s.top.2.p", "a.b")
    assert [column.cells.to_pylist() for column in columns] == [[1], [6], [7], [8]]


def test_a_field_that_first_appears_late_is_found(read):
    (column,) = read(jsonl([{"id": 1}] * 500 + [{"id": 1, "s": {"late": 2}}]), "s.late")
    assert column.cells.to_pylist() == [None] * 500 + [2]


@pytest.mark.parametrize(("late", "expected"), [(3, 3), (0.5, 0.5), ("0.25", 0.25), ("C", 7)])
def test_a_late_value_of_another_type_is_kept(read, late, expected):
    (column,) = read(padded([{"s": {"x": 1}}] * MANY + [{"s": {"x": late}}]), "s.x")
    assert read_numbers(column, {"C": 7}).tolist() == [1] * MANY + [expected]


def test_a_late_long_id_stays_exact(read):
    (labels,), _ = read_labels([read(padded([{"id": 1}] * MANY + [{"id": 2**64 + 1}]), "id")])
    assert labels.names == [1, 2**64 + 1]


@pytest.mark.parametrize("n_before", [2, MANY])
@pytest.mark.parametrize(
    "line", ['{"values": 1', '{"values": 1, "values": 2}', "[1]", "null", '{"other": 1}']
)
def test_a_broken_line_is_named(n_before, line):
    text = padded([{"values": 1}] * n_before) + f"\n{line}\n"
    refused("metrics/mean", text, f"line {n_before + 2}")


def test_half_an_emoji_in_an_answer_is_harmless(read):
    (column,) = read(jsonl([{"answer": "\\ud83d \ud83d 😀", "x": 1}] * 2), "answer")
    assert column.text_at(0) == "\\ud83d \ufffd 😀"


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_what_pandas_writes_as_json(read, orient):
    text = pd.DataFrame({"x": [0.5, 2], "y": ["a", "b"]}).to_json(orient=orient)
    assert [column.cells.to_pylist() for column in read(text, "x", "y")] == [[0.5, 2], ["a", "b"]]


def test_records_under_several_keys_need_a_choice(read):
    text = json.dumps({"train": [{"values": 1}], "test": [{"values": 2}]})
    assert refused("metrics/mean", text, "'train', 'test'") == "/sheet"
    assert read(text, "values", sheet="test")[0].cells.to_pylist() == [2]


def test_parquet_types(read):
    content = parquet(
        {
            "small": pa.array([0.5, 1], pa.float32()),
            "money": [Decimal("0.10"), Decimal("1.25")],
            "s": [{"x": 1, "y": "a"}, {"x": 2, "y": "b"}],
            "ridge_0.1": pa.array([3, 4], pa.uint8()),
            "text": pa.array(["0,5", "6"], pa.large_string()),
            "p": [[0.25, 0.75], [1.0, 0.0]],
        },
        row_group_size=1,
    )
    *numbers, lists = read(content, "small", "money", "s.x", "ridge_0.1", "text", "p")
    assert [read_numbers(c, {}).tolist() for c in numbers] == [
        [0.5, 1],
        [0.1, 1.25],
        [1, 2],
        [3, 4],
        [0.5, 6],
    ]
    assert read_matrix([lists], {}).tolist() == [[0.25, 0.75], [1, 0]]


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_a_missing_typed_value_is_placed(missing):
    refused("metrics/mean", parquet({"values": [1.0, missing]}), "row 2", "missing=drop")
    refused("metrics/mean", json.dumps([{"values": 1}, {"values": missing}]), "record 2", "missing=drop")


@pytest.mark.parametrize("n_before", [2, 300, MANY])
def test_two_records_on_a_line_are_refused_at_any_size(n_before):
    text = padded([{"values": 1}] * n_before) + '{"values": 2}{"values": 3}\n'
    refused("metrics/mean", text, f"line {n_before + 1}", missing="drop")


@pytest.mark.parametrize("n_before", [2, 300, MANY])
def test_long_ids_after_a_float_stay_apart_at_any_size(read, n_before):
    text = padded([{"id": 1.0}] * n_before + [{"id": 2**60}, {"id": 2**60 + 1}])
    (labels,), _ = read_labels([read(text, "id")])
    assert labels.names == [1, 2**60, 2**60 + 1]
