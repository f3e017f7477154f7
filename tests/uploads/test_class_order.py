import math

import pytest

from tests.forms import ok, refused


def table(first, second, truth):
    return f"y_true,{first},{second}\n{truth},0.8,0.2\n"


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        ("cat,cow", "cat,cow"),
        ("p_Cat,p_Cow", "cat,cow"),
        ("10,2", "10,2"),
        ("1.0,0.0", "1,0"),
        ("P(1),P(0)", "1,0"),
    ],
)
def test_columns_named_after_the_classes_must_be_in_their_order(columns, labels):
    text, swapped = table(*columns.split(","), labels.split(",")[0]), labels.split(",")[::-1]
    result = ok("metrics/probabilities", text, y_proba=columns, labels=labels)
    assert result["metrics"]["log_loss"]["value"] == pytest.approx(-math.log(0.8))
    assert (
        refused("metrics/probabilities", text, "another order", y_proba=columns, labels=swapped) == "/labels"
    )


@pytest.mark.parametrize(("columns", "labels"), [("0,1", "1,2"), ("p.0,p.1", "1,0"), ("a,b", "dog,cat")])
def test_columns_that_are_only_numbered_are_paired_by_position(columns, labels):
    text = table(*columns.split(","), labels.split(",")[0])
    result = ok("metrics/probabilities", text, y_proba=columns, labels=labels)
    assert result["metrics"]["log_loss"]["value"] == pytest.approx(-math.log(0.8))
