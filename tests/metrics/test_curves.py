import numpy as np
import pytest
from sklearn import calibration, metrics
from statsmodels.stats.proportion import proportion_confint

from tests.metrics.cases import ask, assert_same, expanded, request


@pytest.mark.parametrize("design", ["", "weights"])
def test_roc_and_precision_recall_match_scikit_learn(api, rng, design):
    body = request("scores", rng, 200, design)
    columns, weights = (body["y_true"], body["y_score"]), body.get("weights")
    curves = ask(api, "scores", body, curves=True)["curves"]
    fpr, tpr, cuts = metrics.roc_curve(*columns, sample_weight=weights, drop_intermediate=False)
    assert_same(curves["roc"], {"fpr": [*fpr], "tpr": [*tpr], "thresholds": [None, *cuts[1:]]})
    precision, recall, cuts = metrics.precision_recall_curve(*columns, sample_weight=weights)
    expected = {"precision": [*precision[-2::-1]], "recall": [*recall[-2::-1]], "thresholds": [*cuts[::-1]]}
    assert_same(curves["precision_recall"], expected)


def test_calibration_matches_scikit_learn(api, rng):
    scores = rng.random(300) ** 4
    truth = rng.random(300) < scores
    found = api.ok("metrics/scores", y_true=truth, y_score=scores, curves=True, n_bins=7)["curves"][
        "calibration"
    ]
    observed, predicted = calibration.calibration_curve(truth, scores, n_bins=7)
    assert_same([found["observed"], found["predicted"]], [[*observed], [*predicted]])
    lower, upper = proportion_confint(np.rint(observed * found["n"]), found["n"], method="beta")
    assert_same([found["lower"], found["upper"]], [[*lower], [*upper]])


def test_a_bin_holds_its_lower_edge_and_the_last_holds_one(api):
    result = api.ok("metrics/scores", y_true=[0, 1, 1, 1], y_score=[0, 0.3, 0.9, 1], curves=True)
    assert result["curves"]["calibration"]["thresholds"] == [0, 0.3, 0.9]
    assert result["curves"]["calibration"]["n"] == [1, 1, 2]


def test_long_curves_are_thinned_but_keep_their_ends_and_area(api, rng):
    truth = rng.random(20_000) < 0.005
    result = api.ok("metrics/scores", y_true=truth, y_score=rng.normal(truth * 2.0), curves=True)
    roc = result["curves"]["roc"]
    assert len(roc["fpr"]) <= 500
    assert (roc["fpr"][0], roc["tpr"][0], roc["fpr"][-1], roc["tpr"][-1]) == (0, 0, 1, 1)
    assert np.trapezoid(roc["tpr"], roc["fpr"]) == pytest.approx(
        result["metrics"]["roc_auc"]["value"], abs=1e-3
    )
    assert result["curves"]["calibration"] is None


def test_counts_give_the_curves_of_the_expanded_rows(api, rng):
    body = request("scores", rng, design="groups") | {"counts": rng.integers(0, 4, 60), "curves": True}
    assert_same(ask(api, "scores", body)["curves"], ask(api, "scores", expanded(body))["curves"])


def test_an_undefined_curve_is_null_with_a_warning(api):
    result = api.ok("metrics/scores", y_true=[0, 0], y_score=[0.2, 0.4], curves=True, metrics=["brier"])
    assert result["curves"]["roc"] is result["curves"]["precision_recall"] is None
    assert "undefined" in api.warnings(result)
