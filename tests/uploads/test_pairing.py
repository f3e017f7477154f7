"""A file per model, long tables and repeats."""

import pytest

from evalsure import uploads
from evalsure.limits import Limits
from evalsure.routers import OPERATIONS
from tests.forms import codes, ok, refused


def body_of(files, **fields):
    sent = [uploads.UploadedFile("file", name, text.encode()) for name, text in files.items()]
    (compare,) = (operation for operation in OPERATIONS.values() if operation.path == "/v1/compare")
    return uploads.read_form(compare, list(fields.items()), sent, Limits())


def models_of(files, **fields):
    return {name: column.tolist() for name, column in body_of(files, **fields).body["models"].items()}


def test_rows_are_paired_on_id_whatever_the_order_of_rows_and_files():
    files = {"runs/llama-3.1.csv.gz": "q,s\n10,1\n2,2\n3,3\n", "gpt-4.1": "s,q\n30,3.0\n10,10.0\n20,2.0\n"}
    expected = {"llama-3.1": [2, 3, 1], "gpt-4.1": [20, 30, 10]}
    assert models_of(files, id="q", value="s") == expected
    assert models_of(dict(reversed(files.items())), id="q", value="s") == expected


def test_an_order_that_the_files_share_is_kept():
    files = {"a.csv": "id,value\nz,1\ny,2\n", "b.csv": "id,value\nz,3\ny,4\n"}
    assert models_of(files) == {"a": [1, 2], "b": [3, 4]}


LONG = {"long.csv": "m,id,epoch,value\na,1,1,0\na,1,2,1\na,2,1,1\nb,2,1,0\nb,1,1,1\nb,2,2,0.5\nc,9,1,1\n"}


def test_a_long_table_is_averaged_over_repeats_for_the_chosen_models():
    assert models_of(LONG, model="m", repeats="mean", models="a,b") == {"a": [0.5, 1], "b": [1, 0.25]}
    assert refused("select", LONG, "'d'", "'a', 'b', 'c'", model="m", models="a,d") == "/models"


def test_repeats_are_refused_with_the_columns_that_tell_them_apart():
    assert refused("select", LONG, "line 2", "line 3", "'epoch'", "repeats=mean", model="m") == "/id"
    refused("metrics/mean", "id,values\n1,1\n1,1\n", "No other column", id="id")


def test_ids_that_do_not_match_are_refused():
    files = {"a.csv": "id,value\n7,1\n8,1\n", "b.csv": "id,value\n7,1\n"}
    assert refused("select", files, "'b' lacks 1 of 2", "8", "line 3 of 'a.csv'", missing="drop") == "/id"
    refused("select", {"a.csv": "id,value\n007,1\n", "b.csv": "id,value\n7,1\n"}, "don't match")


def test_a_dropped_blank_takes_its_id_from_every_model():
    files = {"a.csv": "id,value\n1,1\n2,\n3,3\n", "b.csv": "id,value\n1,4\n2,5\n3,6\n"}
    assert refused("select", files, "line 3 of 'a.csv'") == "/value"
    assert models_of(files, missing="drop") == {"a": [1, 3], "b": [4, 6]}
    assert "rows_dropped" in codes(ok("select", files, missing="drop"))


def test_other_columns_follow_the_id_and_must_agree(api):
    files = {
        "a.csv": "id,y_true,value,g\n1,x,x,p\n2,y,y,q\n3,y,x,r\n",
        "b.csv": "id,y_true,value,g\n3,y,x,r\n1,x,y,p\n2,y,y,q\n",
    }
    expected = api.ok(
        "compare",
        metric="accuracy",
        y_true=list("xyy"),
        models={"a": list("xyx"), "b": list("yyx")},
        groups=list("pqr"),
    )
    assert ok("compare", files, metric="accuracy", groups="g") == expected
    files["b.csv"] = files["b.csv"].replace("1,x,y", "1,y,y")
    words = ["id 1", "'x' at line 2 of 'a.csv'", "'y' at line 3 of 'b.csv'"]
    assert refused("compare", files, *words, metric="accuracy") == "/y_true"


def test_labels_are_not_averaged():
    text = "m,id,y_true,value\na,1,1,1\na,1,1,3\nb,1,1,1\n"
    refused("compare", text, "can't be averaged", model="m", metric="accuracy", repeats="mean")


def test_repeats_in_a_single_table_count_as_one_example():
    result = ok("metrics/mean", "id,values\nq,1\nq,1\nq,0\nr,0\n", id="id", repeats="mean")
    assert (result["n"], result["metrics"]["mean"]["value"]) == (2, pytest.approx(1 / 3))
    assert models_of({"wide.csv": "id,a,b\n1,1,2\n1,3,4\n"}, models="a,b", repeats="mean") == {
        "a": [2],
        "b": [3],
    }


def test_a_later_error_is_placed_in_the_models_own_file():
    files = {"a.csv": "id,value\n1,1\n2,2\n", "b.csv": "id,value\n2,inf\n1,1\n"}
    assert refused("select", files, "line 2 of 'b.csv', column 'value'", "finite") == "/value"


def test_files_with_one_name_are_refused():
    refused("select", {"a/log.csv": "id,value\n1,1\n", "b/log.csv": "id,value\n1,1\n"}, "'log'", "in names")
