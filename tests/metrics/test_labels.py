"""Which labels there are, their order, and which is positive."""

import pytest

from tests.metrics.cases import values


def classify(api, y_true, y_pred=None, **more):
    return api.ok("metrics/classification", y_true=y_true, y_pred=y_pred or y_true, **more)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [([0, 1], 1), ([-1, 1], 1), ([False, True], True), ([0], 1), ([-1], 1), ([1], 1), ([False], True)],
)
def test_the_positive_label_defaults_where_there_is_no_doubt(api, labels, positive):
    result = classify(api, labels)
    assert repr(result["pos_label"]) == repr(positive)
    assert result["binary"]["tp"] == labels.count(positive)
    assert api.ok("metrics/scores", y_true=labels, y_score=[0.5] * len(labels))["pos_label"] == positive


@pytest.mark.parametrize("labels", [[1, 2], [-1, 0], [0, 1, 2], ["0", "1"], ["no", "yes"], ["true"]])
def test_it_is_not_guessed_elsewhere(api, labels):
    result = classify(api, labels)
    assert result["pos_label"] is result["binary"] is None
    assert "recall" not in result["metrics"]
    api.refused("metrics/scores", y_true=labels, y_score=[0.5] * len(labels))


@pytest.mark.parametrize("pos_label", [True, "1", 2, -1])
def test_a_positive_label_must_be_among_the_labels(api, pos_label):
    problem = api.refused("metrics/classification", y_true=[0, 1], y_pred=[0, 1], pos_label=pos_label)
    assert "0, 1" in problem["/pos_label"]


@pytest.mark.parametrize("pos_label", [0, -1])
def test_either_partner_of_a_lone_1_may_be_positive(api, pos_label):
    result = api.ok("metrics/classification", y_true=[1, 1], y_score=[0, 9], threshold=5, pos_label=pos_label)
    assert result["labels"] == [pos_label, 1]
    assert result["binary"] == {"tp": 0, "fp": 1, "tn": 1, "fn": 0}


def test_a_higher_score_means_the_positive_label(api):
    body = {"y_true": ["a", "a", "b"], "y_score": [3, 2, 1]}
    assert values(api.ok("metrics/scores", **body, pos_label="a"))["roc_auc"] == 1
    assert values(api.ok("metrics/scores", **body, pos_label="b"))["roc_auc"] == 0
    at_threshold = api.ok("metrics/classification", **body, pos_label="a", threshold=2, labels=["b", "a"])
    assert at_threshold["confusion_matrix"] == [[1, 0], [0, 2]]


def test_labels_are_sorted_unless_stated(api):
    assert classify(api, [10, 9, 10], [10, 2, 9])["labels"] == [2, 9, 10]
    stated = classify(api, ["a", "b", "b"], ["a", "a", "b"], labels=["b", "c", "a"])
    assert stated["confusion_matrix"] == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert values(stated)["macro_recall"] == 0.75
    assert stated["per_class"][1]["f1"]["value"] is None


@pytest.mark.parametrize("large", [2**53 + 1, 2**63 + 1, 10**30])
def test_large_integers_stay_apart_and_come_back_as_text(api, large):
    result = classify(api, [large, large + 1, 5], pos_label=large, slices={"id": [large] * 3})
    assert result["labels"] == [5, str(large), str(large + 1)]
    assert result["pos_label"] == result["slices"][0]["slice"] == str(large)


def test_labels_that_differ_only_in_case_warn(api):
    assert "similar_labels" in api.warnings(classify(api, ["Cat", "cat "]))
    scores = api.ok("metrics/scores", y_true=["Yes", "yes"], y_score=[1, 2], pos_label="yes")
    assert "similar_labels" in api.warnings(scores)
    table = api.ok("metrics/probabilities", y_true=["a"], y_proba=[[0.5, 0.5]], labels=["a", "A"])
    assert "similar_labels" in api.warnings(table)


def test_a_matrix_is_its_rows(api):
    rows = classify(api, [0, 0, 0, 1, 1], [0, 0, 1, 1, 1])
    assert api.ok("metrics/classification", confusion_matrix=[[2, 1], [0, 2]], slices={}) == rows
