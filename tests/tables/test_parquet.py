"""Parquet as DuckDB, Spark and pandas write it."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from evalsure.limits import Limits
from evalsure.tables import read_matrix, read_numbers, read_times
from tests.forms import codes, ok, parquet, refused


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_encoded_text(encoding):
    columns = {"y_true": ["cat", "dog", "dog", "cat"], "y_pred": ["cat", "dog", "cat", "cat"]}
    content = parquet(columns, use_dictionary=["y_pred"], column_encoding={"y_true": encoding})
    assert ok("metrics/classification", content)["metrics"]["accuracy"]["value"] == 0.75


def test_delta_encoded_text_counts_to_the_unpacked_limit():
    texts = pa.repeat("1" * 10**4, 200)
    content = parquet({"values": texts}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    refused("metrics/mean", content, "max_body_mb", status=413, limits=Limits(max_body_mb=1))


def test_a_far_date_in_int96_keeps_its_year(read):
    def saved(*moments):
        return parquet({"t": list(moments)}, use_deprecated_int96_timestamps=True, store_schema=False)

    train = saved(datetime(2024, 1, 1), datetime(9999, 12, 31))
    assert read_times(read(train, "t"))[0].astype("datetime64[D]").astype(str)[1] == "9999-12-31"
    files = {("train", "a"): train, ("test", "b"): saved(datetime(2025, 1, 1))}
    assert not ok("checks/leakage", files, times="t")["clean"]


@pytest.mark.parametrize(("name", "column"), [("id", "id"), (None, "__index_level_0__")])
def test_a_range_index_is_a_column(read, name, column):
    frame = pd.DataFrame({"value": [1, 0, 0]}, index=pd.RangeIndex(30, 0, -10, name=name))
    assert read(frame.to_parquet(), column)[0].cells.to_pylist() == [30, 20, 10]
    files = {"a": frame.to_parquet(), "b": frame.iloc[[1, 0, 2]].to_parquet()}
    result = ok("compare", files, id=column, higher_is_better="true")
    assert "identical" in codes(result)
    shown = [each["name"] for each in ok("preview", frame.to_parquet())["columns"]]
    assert shown == ["value", *filter(None, [name])]


def test_items_of_lists_are_columns(read):
    content = parquet(
        {
            "probability": [{"type": 1, "values": [0.75, 0.25]}, {"type": 1, "values": [0.5]}, None],
            "choices": [[{"text": "a"}, {"text": "b"}], None, [{"text": "c"}]],
        }
    )
    columns = read(
        content, "probability.values.1", "probability.values.0", "choices.0.text", "probability.type"
    )
    expected = [[0.25, None, None], [0.75, 0.5, None], ["a", None, "c"], [1, 1, None]]
    assert [column.cells.to_pylist() for column in columns] == expected


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_a_duration_is_seconds_whatever_its_unit(unit):
    durations = pa.array([timedelta(milliseconds=500), timedelta(seconds=2)], pa.duration(unit))
    result = ok("metrics/mean", parquet({"values": durations}))
    assert result["metrics"]["mean"]["value"] == 1.25
    assert "unit_assumed" in codes(result)


@pytest.mark.parametrize("kind", [np.float16, np.float32])
def test_a_narrow_float_is_the_number_that_it_prints_as(read, kind):
    scores = np.array([0.7, 0.1, 0.7], kind)
    content = parquet({"y_true": [1, 0, 1], "y_score": scores, "p": pa.array([scores] * 3)})
    single, lists = read(content, "y_score", "p")
    assert read_numbers(single, {}).tolist() == read_matrix([lists], {})[0].tolist() == [0.7, 0.1, 0.7]
    result = ok("metrics/classification", content, y_score="y_score", threshold="0.7")
    assert result["metrics"]["accuracy"]["value"] == 1
    assert ok("metrics/mean", content, values="y_true", where="y_score=0.7")["n"] == 2
