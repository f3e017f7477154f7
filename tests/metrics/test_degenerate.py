"""Input that defines little gets nulls with reasons; input that defines nothing is refused."""

import numpy as np
import pytest

from tests.metrics.cases import assert_same, assert_sound, values

UNDEFINED = [
    ("classification", {"y_true": [1, 0], "y_pred": [0, 0]}, "precision mcc"),
    ("classification", {"y_true": [0, 0], "y_pred": [0, 0]}, "tpr fnr recall precision f1 mcc kappa"),
    ("classification", {"confusion_matrix": [[0, 0], [0, 9]]}, "tnr fpr npv mcc kappa"),
    ("classification", {"y_true": ["a"], "y_pred": ["a"], "costs": [[2]]}, "mcc kappa"),
    ("scores", {"y_true": [1, 1], "y_score": [0.2, 0.9]}, "roc_auc"),
    ("scores", {"y_true": [0, 1], "y_score": [0.2, 0.9], "weights": [1, 0]}, "roc_auc average_precision"),
    ("scores", {"y_true": [0, 1] * 9, "y_score": [0.5] * 18}, ""),
    ("scores", {"y_true": [0, 1] * 9, "y_score": [0, 1] * 9, "groups": [1] * 18}, ""),
    ("scores", {"y_true": [0, 1], "y_score": [-1e308, 1e308]}, ""),
    ("probabilities", {"y_true": [1, 1], "y_proba": [[1], [1]], "labels": [1]}, "roc_auc"),
    ("regression", {"y_true": [0.1] * 3, "y_pred": [0.2, 0.1, 0.1]}, "r2"),
    ("regression", {"y_true": [0, 1, 2], "y_pred": [0, 1, 2]}, "mape"),
    ("regression", {"y_true": [1e-300, 2e-300], "y_pred": [1e100, 2e100]}, "mape r2"),
    ("regression", {"y_true": [1e300, -1e300, 1], "y_pred": [-1e300, 1e300, 2]}, "mse"),
    ("mean", {"values": [0.1] * 40}, ""),
    ("mean", {"values": [1e307, -1e307, 5e306], "confidence": 0.9999}, ""),
    ("mean", {"values": [5e-324, 0, 1e-323]}, ""),
]


@pytest.mark.parametrize("interval", ["auto", "t", "delong", "bootstrap"])
@pytest.mark.parametrize(("route", "body", "undefined"), UNDEFINED)
def test_only_what_is_undefined_is_null(api, route, body, undefined, interval):
    result = api.ok(f"metrics/{route}", **body, interval=interval, n_resamples=200)
    assert {name for name, value in values(result).items() if value is None} == set(undefined.split())
    assert_sound(result)


def test_a_proportion_within_one_group_is_worth_one_trial(api):
    found = api.ok("metrics/mean", values=[0, 1] * 50, groups=[7] * 100)["metrics"]["mean"]
    assert (found["lower"], found["upper"], found["standard_error"]) == pytest.approx((0, 1, 0.5), abs=1e-3)


def test_one_row_has_no_std(api):
    result = api.ok("metrics/mean", values=[1])
    assert result["std"] is None
    assert "undefined" in api.warnings(result)


def test_a_slice_without_weight_is_undefined_and_one_without_rows_is_absent(api):
    result = api.ok(
        "metrics/mean",
        values=[1, 2, 3, 4],
        weights=[1, 1, 0, 1],
        counts=[1, 1, 1, 0],
        slices={"s": list("aabc")},
    )
    assert [(s["slice"], s["n"], values(s)["mean"]) for s in result["slices"]] == [
        ("a", 2, 1.5),
        ("b", 1, None),
    ]
    assert any(w["code"] == "undefined" and "'b'" in w["message"] for w in result["warnings"])
    assert_sound(result)


@pytest.mark.parametrize("field", ["weights", "counts"])
def test_a_row_that_counts_for_nothing_may_hold_anything(api, field):
    body = {"y_true": [1, 2, 4, 0], "y_pred": [2, 2, 1, 1e300], field: [1, 1, 1, 0]}
    alone = api.ok("metrics/regression", y_true=[1, 2, 4], y_pred=[2, 2, 1])
    assert_same(api.ok("metrics/regression", **body)["metrics"], alone["metrics"])


def test_an_absent_row_does_not_make_scores_improbable(api):
    assert (
        "brier" in api.ok("metrics/scores", y_true=[0, 1, 1], y_score=[0, 1, 7], counts=[1, 1, 0])["metrics"]
    )


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("classification", {"y_true": [0, 0, 1], "y_pred": [0, 1, 1]}),
        ("scores", {"y_true": [0, 0, 1], "y_score": [1, 2, 3]}),
        ("probabilities", {"y_true": [0, 0, 1], "y_proba": [[0.4, 0.6]] * 3, "labels": [0, 1]}),
    ],
)
def test_a_class_with_a_single_row_warns(api, route, body):
    assert "rare_class" in api.warnings(api.ok(f"metrics/{route}", **body))


def test_only_a_raised_probability_of_the_true_class_is_clipped(api):
    assert "clipped" not in api.warnings(api.ok("metrics/scores", y_true=[0, 1], y_score=[0, 1]))
    result = api.ok("metrics/scores", y_true=[0, 1], y_score=[1, 1], eps=0.01)
    assert "clipped" in api.warnings(result)
    assert values(result)["log_loss"] == pytest.approx(-np.log(0.01 * 0.99) / 2)


def test_each_unbounded_loss_is_checked_for_heavy_tails(api, rng):
    def heavy(route, **body):
        warnings = api.ok(f"metrics/{route}", **body)["warnings"]
        return {
            name
            for w in warnings
            if w["code"] == "heavy_tails"
            for name in w["message"].split(": ")[0].split(", ")
        }

    truth, wild = rng.normal(50, 1, 2000), rng.standard_cauchy(2000)
    assert heavy("regression", y_true=truth, y_pred=truth + wild) == {
        "mse",
        "rmse",
        "mae",
        "mape",
        "r2",
        "bias",
    }
    assert heavy("regression", y_true=truth, y_pred=rng.normal(truth)) == set()
    assert heavy("mean", values=wild) == heavy("mean", values=wild, counts=[2] * 2000) == {"mean"}
    p, y = np.exp(-30 * np.abs(wild) / np.abs(wild).max()), [1] * 2000
    assert heavy("scores", y_true=y, y_score=p) == {"log_loss"}
    assert heavy("probabilities", y_true=y, y_proba=np.c_[1 - p, p], labels=[0, 1]) == {"log_loss"}


ROWS, MATRIX = {"y_true": [0, 1], "y_pred": [0, 1]}, {"confusion_matrix": [[1, 2], [3, 4]]}
TABLE, VALUES = {"y_true": [0], "y_proba": [[0.5, 0.5]], "labels": [0, 1]}, {"values": [1, 2]}
REFUSED = [
    ("classification", ROWS | {"y_pred": [0]}, "/y_pred", "1 rows but y_true has 2"),
    ("classification", ROWS | {"y_pred": ["0", "1"]}, "/y_pred", "share one type"),
    ("classification", ROWS | {"labels": [False, True]}, "/labels", "share one type"),
    ("classification", ROWS | {"labels": [0, 2]}, "/y_pred/1", "not in labels"),
    ("classification", ROWS | {"labels": [0, 1, 1]}, "/labels/2", "more than once"),
    ("classification", ROWS | {"costs": [[1]]}, "/costs", "2 classes"),
    ("classification", ROWS | {"metrics": ["acuracy"]}, "/metrics/0", "is accuracy"),
    ("classification", ROWS | {"metrics": ["f1", "expected_cost"]}, "/metrics/1", "needs costs"),
    ("classification", ROWS | {"y_pred": [2, 1], "metrics": ["f1"]}, "/metrics/0", "needs pos_label"),
    ("classification", ROWS | MATRIX, "/confusion_matrix", "together"),
    ("classification", {"y_true": [0], "y_score": [1]}, "/threshold", "missing"),
    (
        "classification",
        {"y_true": ["a"], "y_score": [1], "threshold": 0, "pos_label": "a"},
        "/labels",
        "List both",
    ),
    ("classification", MATRIX | {"groups": [1, 2]}, "/groups", "no rows"),
    ("classification", MATRIX | {"labels": [1]}, "/labels", "2 rows"),
    ("classification", {"confusion_matrix": [[1, 2]]}, "/confusion_matrix", "1 by 2"),
    ("classification", {"confusion_matrix": [[1, 0.5], [0, 1]]}, "/confusion_matrix/0/1", "whole number"),
    ("classification", {"confusion_matrix": [[0]]}, "/confusion_matrix", "Every count is 0"),
    ("classification", {"confusion_matrix": [[2**53, 1], [0, 0]]}, "/confusion_matrix", "2^53"),
    ("classification", {"confusion_matrix": [[2**53 + 1]]}, "/confusion_matrix/0/0", "2^53"),
    ("scores", {"y_true": [0, 1, 2], "y_score": [1, 2, 3]}, "/y_true", "metrics/probabilities"),
    ("scores", {"y_true": ["a", "b"], "y_score": [1, 2]}, "/pos_label", "'a', 'b'"),
    ("scores", {"y_true": [0, 1], "y_score": [1, 2], "metrics": ["brier"]}, "/metrics/0", "from 0 to 1"),
    ("probabilities", TABLE | {"labels": [0]}, "/labels", "2 columns"),
    ("probabilities", TABLE | {"top_k": 3}, "/top_k", "2 labels"),
    ("probabilities", TABLE | {"y_proba": [[1.5, -0.5]]}, "/y_proba/0/1", "softmax"),
    ("probabilities", TABLE | {"y_proba": [[0.5, 0.48]]}, "/y_proba/0", "0.98"),
    ("regression", {"y_true": [1, -1e308], "y_pred": [1, 1e308]}, "/y_pred/1", "Rescale"),
    ("mean", VALUES | {"weights": [1, -1]}, "/weights/1", "negative"),
    ("mean", VALUES | {"weights": [0, 1], "counts": [1, 0]}, "/weights", "Every weight is 0"),
    ("mean", VALUES | {"counts": [1, -1]}, "/counts/1", "whole number"),
    ("mean", VALUES | {"counts": [2**53, 1]}, "/counts", "2^53"),
    ("mean", VALUES | {"slices": {"a/b": [1]}}, "/slices/a~1b", "1 rows"),
    ("mean", VALUES | {"n_train": 9}, "/n_test", "missing"),
    ("mean", VALUES | {"n_train": 9, "n_test": 1, "groups": [1, 2]}, "/groups", "overlapping splits"),
    (
        "mean",
        VALUES | {"n_train": 9, "n_test": 1, "interval": "bootstrap"},
        "/interval",
        "overlapping splits",
    ),
]


@pytest.mark.parametrize(("route", "body", "pointer", "words"), REFUSED)
def test_a_refusal_names_the_field_and_the_fault(api, route, body, pointer, words):
    assert words in api.refused(f"metrics/{route}", **body)[pointer]
