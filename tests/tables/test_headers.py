"""NumPy's header, and files that have none."""

import io

import numpy as np
import pytest

from tests.forms import codes, ok, refused, xlsx

ROWS = np.array([[1.5, 2.0], [3.0, 3.25], [-4.0, -2.0]])
MAE = (0.5 + 0.25 + 2) / 3


def saved(rows=ROWS, **options):
    sink = io.StringIO()
    np.savetxt(sink, rows, **options)
    return sink.getvalue()


def mae(content, **fields):
    result = ok("metrics/regression", content, metrics="mae", **fields)
    return result["n"], result["metrics"]["mae"]["value"]


@pytest.mark.parametrize("above", ["", "run 3\n"])
@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
def test_the_header_that_savetxt_writes(delimiter, above):
    content = saved(delimiter=delimiter, header=f"{above}y_true{delimiter}y_pred")
    assert mae(content) == (3, pytest.approx(MAE))
    shown = ok("preview", content)
    assert (len(shown["columns"]), shown["n_rows"]) == (2, 3)


def test_savetxt_with_one_column_and_a_name_that_begins_with_the_mark():
    assert ok("metrics/mean", saved(ROWS[:, 0], header="values"))["n"] == 3
    result = ok("metrics/mean", "# wins,wins\n1,5\n2,6\n", values="# wins")
    assert result["metrics"]["mean"]["value"] == 1.5


BARE = {
    "spaces": saved(),
    "commas": saved(delimiter=",", fmt="%g"),
    "comment": saved(delimiter=",", header="made by a script"),
    "decimal commas": saved(delimiter=";", fmt="%.2f").replace(".", ","),
    "sheet": xlsx(s=ROWS.tolist()),
}


@pytest.mark.parametrize("kind", BARE)
def test_a_first_row_of_numbers_is_not_lost(kind):
    assert refused("resample/kfold", BARE[kind], "header_row=0", n_splits="2") == "/header_row"
    assert refused("metrics/regression", BARE[kind]) == "/header_row"
    assert mae(BARE[kind], header_row="0", y_true="1", y_pred="2") == (3, pytest.approx(MAE))
    assert "no_header" in codes(ok("preview", BARE[kind]))
    assert len(ok("preview", BARE[kind], header_row="0")["columns"]) == 2


def test_without_a_header_a_row_of_1_and_2_is_data_and_lines_count_from_1():
    assert mae("1,2\n1,2\n5,5\n", header_row="0", y_true="1", y_pred="2") == (3, pytest.approx(2 / 3))
    refused("metrics/mean", "1,\n2,3\n", "line 1", header_row="0", values="2")


def test_numbers_are_a_header_if_they_are_named_stated_or_from_pandas():
    assert mae("2023,2024\n1,2\n3,3\n", y_true="2023", y_pred="2024") == (2, 0.5)
    for text, fields in (("2023,2024\n", {"header_row": "1"}), (",0,1\n", {}), ("0,1,2\n", {})):
        rows = ",".join("7" * (text.count(",") + 1)) + "\n"
        assert ok("resample/kfold", text + rows * 4, n_splits="2", **fields)["n"] == 4


def test_without_a_header_a_decimal_comma_is_not_taken_for_a_delimiter():
    fields = {"header_row": "0", "values": "1"}
    assert refused("metrics/mean", "0,5\n1,25\n", "'0,5'", **fields) == "/delimiter"
    for cure, mean in (({"decimal": ","}, 0.875), ({"delimiter": ","}, 0.5)):
        assert ok("metrics/mean", "0,5\n1,25\n", **fields | cure)["metrics"]["mean"]["value"] == mean
