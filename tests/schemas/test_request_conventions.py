"""What every request shares: numbers, labels, nulls, forms, unknown fields and pointers."""

import json

import pytest

from evalsure.limits import Limits
from evalsure.pipeline.jobs import Job, answer
from evalsure.routers import OPERATIONS
from evalsure.schemas.forms import OneOf
from evalsure.stats.errors import InvalidInputError

MEAN, CLASSIFY = "metrics/mean", "metrics/classification"


@pytest.mark.parametrize("cell", [True, "1", None, [1], {}, pytest.param(10**400, id="huge")])
def test_only_numbers_are_numbers(api, cell):
    assert set(api.refused(MEAN, values=[1, 2, cell])) == {"detail", "/values/2"}
    assert "/threshold" in api.refused(CLASSIFY, y_true=[0], y_score=[1], threshold=cell)


@pytest.mark.parametrize("text", ["NaN", "Infinity", "-Infinity", "1e999"])
@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ('{"values": [1, %s]}', "/values/1"),
        ('{"values": [1, 2], "groups": [1, %s]}', "/groups/1"),
        ('{"values": [1], "confidence": %s}', "/confidence"),
        ('{"values": [1], "seed": %s}', "/seed"),
    ],
)
def test_a_non_finite_number_is_refused_where_it_stands(body, pointer, text):
    reply = answer(Job("mean_metric", (body % text).encode()), Limits())
    assert reply.status == 422
    assert [error["pointer"] for error in json.loads(reply.body)["errors"]] == [pointer]


def test_values_alone_may_be_all_booleans(api):
    assert api.ok(MEAN, values=[True, False, True]) == api.ok(MEAN, values=[1, 0, 1])
    for field in ("weights", "counts"):
        assert f"/{field}/0" in api.refused(MEAN, values=[1], **{field: [True]})


@pytest.mark.parametrize("column", [[], 3, "abc", {"0": 1}])
def test_a_column_is_an_array_with_entries(api, column):
    assert "/values" in api.refused(MEAN, values=column)
    assert "/slices/s" in api.refused(MEAN, values=[1], slices={"s": column})


def test_a_whole_float_is_an_integer(api):
    floats = api.ok(CLASSIFY, y_true=[1.0, 0], y_pred=[1, -0.0], pos_label=0.0, counts=[2.0, 1], seed=3.0)
    assert json.dumps(floats) == json.dumps(
        api.ok(CLASSIFY, y_true=[1, 0], y_pred=[1, 0], pos_label=0, counts=[2, 1])
    )


@pytest.mark.parametrize(
    "labels", [[1, "1"], [1, True], [True, 1], ["a", None], [1, 0.5], [1, [1]], [1.0, "a"]]
)
def test_labels_share_one_type(api, labels):
    assert set(api.refused(CLASSIFY, y_true=labels, y_pred=[1, 1])) == {"detail", "/y_true/1"}


def test_text_labels_stay_as_they_are(api):
    labels = ["", "007", "7", "NA", "a\0", "é"]
    assert api.ok(CLASSIFY, y_true=labels, y_pred=labels)["labels"] == labels


@pytest.mark.parametrize(
    ("matrix", "pointer"),
    [
        ([[1, 2], [3]], "/1"),
        ([[1, 2], 3], "/1"),
        ([1, 2], "/0"),
        ([[], []], "/0"),
        ([[1, 2], ["3", 4]], "/1/0"),
    ],
)
def test_a_matrix_is_an_array_of_equal_rows(api, matrix, pointer):
    assert f"/confusion_matrix{pointer}" in api.refused(CLASSIFY, confusion_matrix=matrix)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("seed", bad) for bad in (-1, 2**32, 0.5, True, "1")),
        *(("confidence", bad) for bad in (0, 1, 95)),
        ("n_resamples", 0),
        ("interval", "wald"),
        ("metrics", []),
        ("slices", [1]),
    ],
)
def test_an_option_out_of_range_is_refused(api, field, value):
    assert f"/{field}" in api.refused(MEAN, values=[1, 2], **{field: value})


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_the_example_with_rows_is_a_json_request_too(api, operation):
    assert "warnings" in api.ok(operation.path.removeprefix("/v1/"), **operation.upload_example)


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_null_fields_and_spelt_out_defaults_change_nothing(api, operation):
    route, fields = operation.path.removeprefix("/v1/"), operation.request.model_fields
    defaults = {name: field.default for name, field in fields.items() if not field.is_required()}
    expected = api.ok(route, **operation.example)
    assert api.ok(route, **dict.fromkeys(fields) | operation.example) == expected
    assert api.ok(route, **defaults | operation.example) == expected


def test_a_null_required_field_is_missing(api):
    assert "missing" in api.refused(MEAN, values=None)["/values"]


def test_an_unknown_field_gets_the_nearest_name(api):
    problem = api.refused(MEAN, values=[1], **{"Confidance": 0.9, "a/~b": 1})
    assert "confidence" in problem["/Confidance"]
    assert "/a~1~0b" in problem


def test_errors_are_few_and_short(api):
    problem = api.refused(MEAN, values=["x" * 1000] * 500)
    assert len(problem) == 1 + 20
    assert "x" * 41 not in json.dumps(problem)


def test_key_order_does_not_matter(api):
    first, second = {"a": [1, 1, 2], "b": [1, 2, 2]}, {"b": [1, 2, 2], "a": [1, 1, 2]}
    replies = [api.send(MEAN, {"values": [1, 2, 4], "slices": slices}) for slices in (first, second)]
    assert replies[0] == replies[1]
    assert replies[0].status == 200


@pytest.mark.parametrize(
    ("given", "blamed"),
    [
        ("a b", ""),
        ("wins losses", ""),
        ("wins losses ties", ""),
        ("a", "b"),
        ("ties", "wins losses"),
        ("a b ties", "a b ties"),
    ],
)
def test_exactly_one_form_is_sent(given, blamed):
    faults = ()
    try:
        OneOf("a b", "wins losses ties?").check(given.split())
    except InvalidInputError as error:
        faults = error.faults
    assert [fault.path[0] for fault in faults] == blamed.split()
