"""Rates at a cut-off that was chosen on the same rows."""

import numpy as np
import pytest
from scipy import stats

from tests.metrics.cases import ends, values

NAMES = ["tpr_at_fpr", "fpr_at_tpr", "precision_at_recall"]
ROWS = {"y_true": [1, 1, 0, 1, 0, 0, 1, 0], "y_score": [9, 8, 7, 6, 6, 4, 3, 2]}


@pytest.mark.parametrize(
    ("metric", "at", "value", "threshold"),
    [
        ("tpr_at_fpr", 0, 0.5, 8),
        ("tpr_at_fpr", 0.49, 0.5, 8),
        ("tpr_at_fpr", 0.5, 0.75, 6),
        ("fpr_at_tpr", 0.5, 0, 8),
        ("fpr_at_tpr", 0.51, 0.5, 6),
        ("precision_at_recall", 0.75, 0.6, 6),
        ("precision_at_recall", 1, 4 / 7, 3),
    ],
)
def test_nothing_is_interpolated(api, metric, at, value, threshold):
    result = api.ok("metrics/scores", **ROWS, metrics=[metric], at=at)
    assert (values(result), result["thresholds"]) == ({metric: pytest.approx(value)}, {metric: threshold})


def test_a_cut_off_above_every_score_is_null(api):
    result = api.ok("metrics/scores", y_true=[0, 1], y_score=[2, 1], metrics=NAMES[:1], at=0.1)
    assert (values(result), result["thresholds"]) == ({"tpr_at_fpr": 0}, {"tpr_at_fpr": None})
    assert api.ok("metrics/scores", **ROWS)["thresholds"] == {}


def test_each_task_has_its_own_cut_off(api):
    scores = [*ROWS["y_score"], *(score + 10 for score in ROWS["y_score"])]
    body = {"y_true": 2 * ROWS["y_true"], "y_score": scores, "tasks": 8 * ["a"] + 8 * ["b"]}
    result = api.ok("metrics/scores", **body, metrics=NAMES[:1], at=0.5)
    assert (values(result), result["thresholds"]) == ({"tpr_at_fpr": 0.75}, {"tpr_at_fpr": None})
    assert [one["thresholds"]["tpr_at_fpr"] for one in result["slice_thresholds"]] == [6, 16]


def test_the_interval_has_both_errors_of_binormal_scores(api, rng):
    truth = np.arange(200_000) % 2
    scores = rng.normal(2 * truth)
    found = api.ok("metrics/scores", y_true=truth, y_score=scores, metrics=NAMES[:1], at=0.05)
    cut = stats.norm.isf(0.05)
    tpr, slope = stats.norm.sf(cut - 2), stats.norm.pdf(cut - 2) / stats.norm.pdf(cut)
    error = np.sqrt((tpr * (1 - tpr) + slope**2 * 0.05 * 0.95) / 100_000)
    lower, upper = ends(found["metrics"]["tpr_at_fpr"])
    assert (upper - lower) / 2 == pytest.approx(1.96 * error, rel=0.15)


def test_too_few_negatives_for_the_rate_warn_and_widen(api):
    truth = np.arange(200) // 100
    result = api.ok("metrics/scores", y_true=truth, y_score=np.arange(200), metrics=NAMES[:1], at=0.01)
    assert "small_sample" in {warning["code"] for warning in result["warnings"]}
    # The highest of 100 negatives may be at the rate 1 − 0.025^(1/100), and the curve straight up to it.
    assert result["metrics"]["tpr_at_fpr"]["lower"] == pytest.approx(0.01 / (1 - 0.025**0.01), rel=0.1)


@pytest.mark.parametrize("metric", NAMES)
def test_only_the_order_of_each_models_scores_matters(api, rng, metric):
    truth = rng.integers(2, size=3000)
    good, poor = rng.normal(3 * truth), rng.normal(truth)
    body = {"y_true": truth, "metric": metric, "at": 0.2 if metric == NAMES[0] else 0.8, "baseline": "a"}
    twins = api.ok("compare", **body, models={"a": good, "b": np.exp(good)}, margin=0.03)
    assert (twins["gate"], twins["comparisons"][0]["difference"]["value"]) == ("pass", 0)
    assert api.ok("compare", **body, models={"a": good, "b": poor}, margin=0.03)["gate"] == "fail"


def test_at_no_false_positive_only_the_upper_end_is_known(api):
    result = api.ok("metrics/scores", **ROWS, metrics=NAMES[:1], at=0)
    exact = stats.binomtest(2, 4).proportion_ci().high
    assert ends(result["metrics"]["tpr_at_fpr"]) == pytest.approx((0, exact))


def test_weights_that_sum_to_a_rank_give_the_error_of_exact_sums_in_any_order(api):
    truth = np.array([1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0])
    scores = np.array([1, 0, 0, 2, 0, 2, 0, 0, 0, 0, 1])
    # Exactly half of the positives' weight is at the lowest score. Tenths round in a sum, and these don't.
    whole = np.array([7, 7, 7, 10, 1, 10, 1, 10, 7, 1, 1])

    def interval(order, weights):
        rows = {"y_true": truth[order], "y_score": scores[order], "weights": weights[order]}
        found = api.ok("metrics/scores", **rows, metrics=NAMES[2:], at=0.1)["metrics"][NAMES[2]]
        return *ends(found), found["standard_error"]

    exact = interval(np.arange(11), whole)
    for order in (np.arange(11), [3, 10, 5, 6, 9, 0, 2, 4, 7, 1, 8]):
        assert interval(order, whole / 10) == pytest.approx(exact)
