"""A solution file, and submissions that hold only ids and predictions."""

import pytest

from tests.forms import as_if_json, codes, ok, refused

TRUTH = {("truth", "solution.csv"): "id,label,usage\n1,x,public\n2,y,public\n3,y,private\n4,x,public\n"}
OLD = {"old.csv": "id,label\n4,y\n3,y\n2,x\n1,x\n"}
NEW = {"new.csv": "id,label\n1,x\n2,y\n3,x\n4,x\n"}
FIELDS = {"metric": "accuracy", "y_true": "label", "value": "label", "baseline": "old"}


def accuracies(files, **fields):
    result = ok("compare", files, **FIELDS | fields)
    return {entry["model"]: entry["estimate"]["value"] for entry in result["ranking"]}


def test_the_truth_and_the_slices_come_from_the_truth_file(api):
    result = ok("compare", TRUTH | OLD | NEW, slices="usage", **FIELDS)
    expected = api.ok(
        "compare",
        metric="accuracy",
        y_true=list("xyyx"),
        models={"old": list("xxyy"), "new": list("xyxx")},
        slices={"usage": ["public", "public", "private", "public"]},
        baseline="old",
    )
    assert as_if_json(result) == expected
    assert [file["name"] for file in result["inputs"]["files"]] == ["solution.csv", "old.csv", "new.csv"]


def test_a_condition_on_the_truth_holds_for_every_model():
    assert accuracies(OLD | NEW | TRUTH, where="usage=public") == {"new": 1, "old": pytest.approx(1 / 3)}


def test_one_models_predictions_and_a_wide_table():
    result = ok("metrics/classification", TRUTH | NEW, y_true="label", y_pred="label")
    assert result["metrics"]["accuracy"]["value"] == 0.75
    wide = {"wide.csv": "id,old,new\n2,x,y\n1,x,x\n3,y,x\n4,y,x\n"}
    assert accuracies(TRUTH | wide, value="", models="old,new") == {"new": 0.75, "old": 0.5}


def test_ids_that_only_one_side_has():
    short = {name: text.replace("3,y\n", "").replace("3,x\n", "") for name, text in (OLD | NEW).items()}
    refused("compare", TRUTH | short, "every model lacks 1 of 4", "line 4 of 'solution.csv'", **FIELDS)
    assert "rows_dropped" in codes(ok("compare", TRUTH | short, unmatched="drop", **FIELDS))
    long = OLD | {"new.csv": NEW["new.csv"] + "5,x\n"}
    refused("compare", TRUTH | long, "'solution.csv' lacks 1 of 5", **FIELDS)
    assert accuracies(TRUTH | long, unmatched="drop") == {"new": 0.75, "old": 0.5}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,label\n1,x\n2,y\n3,y\n4,x\n2,x\n", ["id 2", "line 3 of 't'", "line 6 of 't'"]),
        ("id,label\n4,x\n3,\n2,y\n1,x\n", ["line 3 of 't'", "blank"]),
        ("id,answer\n1,x\n", ["'t' has no column 'label'"]),
    ],
)
def test_a_fault_is_placed_in_the_truth_file(text, words):
    refused("compare", {("truth", "t"): text} | OLD | NEW, *words, **FIELDS)
