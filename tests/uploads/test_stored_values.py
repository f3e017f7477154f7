"""Cells that a file stores with a type: numbers among text, decimals and formulas."""

import io
import zipfile
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from evalsure.limits import Limits
from tests.forms import codes, jsonl, ok, parquet, refused, xlsx


def mean(content, **fields):
    return ok("metrics/mean", content, **fields)["metrics"]["mean"]["value"]


def as_sheet(cells):
    return xlsx(rows=[["values"], *([cell] for cell in cells)])


def as_lines(cells):
    return jsonl({"values": cell} for cell in cells)


def with_results(workbook, result):
    """openpyxl leaves a formula's result empty."""
    sink = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(sink, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            for empty in (b"<v></v>", b"<v/>", b"<v />"):
                part = part.replace(empty, b"<v>%d</v>" % result)
            new.writestr(name, part)
    return sink.getvalue()


@pytest.mark.parametrize("kind", [pa.decimal64(6, 3), pa.decimal128(6, 3), pa.decimal256(50, 3)])
def test_a_decimal_column_ignores_the_decimal_option(kind):
    content = parquet({"values": pa.array([Decimal("1.125"), Decimal("2.375")], kind)})
    assert mean(content) == mean(content, decimal=",") == 1.75
    assert mean(content, where="values=1.125") == 1.125


@pytest.mark.parametrize("write", [as_sheet, as_lines])
def test_a_stored_number_says_nothing_about_the_text_beside_it(write):
    assert mean(write([1.125, "2,5"])) == 1.8125
    assert mean(write([1.125, "NA", 2.375]), decimal=",", missing="drop") == 1.75
    assert refused("metrics/mean", write([1.5, "1,250"]), "ambiguous") == "/decimal"
    assert mean(write([1.5, "1,250"]), decimal=",") == 1.375
    refused("metrics/mean", write([50, "50%"]), "% sign")


def test_a_formula_without_a_result_is_neither_an_empty_row_nor_0():
    workbook = xlsx(notes=[["x"]], rows=[[], [None, "values"], [None, 1], [None, "=2+3"], [None, 3]])
    refused("metrics/mean", workbook, "line 4", "'values'", "formula")
    refused("metrics/mean", with_results(workbook, 0), "line 4", "formula")
    assert mean(with_results(workbook, 5)) == 3


def test_formulas_and_errors_elsewhere_do_no_harm():
    rows = [["values", "twice"], [1, "=2*A2"], [], [3, "=2*A4"]]
    assert mean(xlsx(rows=rows, notes=[["x"], ["=1"], ["#DIV/0!"]])) == 2
    assert ok("preview", xlsx(rows=rows))["n_rows"] == 2


def test_a_parquet_footer_that_contradicts_itself_is_damaged():
    content = parquet({"values": np.arange(50.0)}, row_group_size=25)
    at = content.rindex(b"\x16\x64\x19")  # The file's row count, ahead of its list of row groups.
    refused("metrics/mean", content[:at] + b"\x16\x66" + content[at + 2 :], "damaged")


def test_repeated_text_within_parquet_lists_counts_as_unpacked():
    texts = pa.DictionaryArray.from_arrays(np.zeros(2000, np.int32), ["x" * 1000])
    lists = pa.ListArray.from_arrays(np.arange(2001, dtype=np.int32), texts)
    content = parquet({"values": lists}, store_schema=False)
    refused("metrics/mean", content, "max_body_mb", status=413, limits=Limits(max_body_mb=1))


def test_records_may_stand_under_their_ids():
    assert mean('{"q1": {"values": 1, "x": 0}, "q2": {"values": 4, "x": 0}}') == 2.5


def test_where_warns_of_another_spelling_of_its_number():
    assert "similar_labels" in codes(ok("metrics/mean", "t,values\n0.50,1\n0.5,2\n", where="t=0.5"))
