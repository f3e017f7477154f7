"""F-beta, weighted kappa, correlations, ratios and the .632 estimators."""

import jiwer
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from tests.metrics.cases import ask, ends, request, values

GRADES = ["poor", "fair", "good", "best"]
SPLITS = {"values": [0.27, 0.26, 0.33, 0.31, 0.32, 0.29], "n_train": 63, "n_test": 37}


def codes(result):
    return {warning["code"] for warning in result["warnings"]}


def test_fbeta_at_one_is_f1(api, rng):
    found = ask(api, "classification", request("classification", rng), at=1)["metrics"]
    assert found["fbeta"] == found["f1"]


def test_text_grades_need_their_order(api, rng):
    truth, first, second = rng.choice(GRADES, (3, 80))
    alone = {"y_true": truth, "y_pred": first, "metrics": ["weighted_kappa"]}
    paired = {"y_true": truth, "models": {"a": first, "b": second}, "metric": "weighted_kappa"}
    assert "labels" in api.refused("metrics/classification", 422, **alone)["detail"]
    assert "/labels" in api.refused("compare", 422, **paired)["detail"]
    unlisted = paired | {"models": {"a": first, "b": 80 * ["?"]}}
    assert "/models/b" in api.refused("compare", 422, **unlisted, labels=GRADES)["detail"]
    a, b = (sk.cohen_kappa_score(truth, one, labels=GRADES, weights="quadratic") for one in (first, second))
    found = api.ok("compare", **paired, labels=GRADES, baseline="b")["comparisons"][0]
    assert found["difference"]["value"] == pytest.approx(a - b)


def test_a_grade_that_never_occurs_is_pointed_out(api):
    body = {"y_true": [1, 2, 5, 5], "y_pred": [1, 5, 5, 2], "metrics": ["weighted_kappa"]}
    assert "uneven_labels" in codes(api.ok("metrics/classification", **body))
    assert "uneven_labels" not in codes(api.ok("metrics/classification", **body, labels=[1, 2, 3, 4, 5]))


def test_correlations_with_ties_are_scipys_and_no_surer(api, rng):
    truth = rng.integers(5, size=400) / 10
    guess = (truth + rng.normal(0, 0.2, 400)).round(1)
    found = api.ok("metrics/regression", y_true=truth, y_pred=guess, metrics=["pearson", "spearman"])
    pearson = stats.pearsonr(truth, guess)
    expected = {"pearson": pearson.statistic, "spearman": stats.spearmanr(truth, guess).statistic}
    assert values(found) == pytest.approx(expected)
    (lower, upper), usual = ends(found["metrics"]["pearson"]), pearson.confidence_interval()
    assert usual.low - 0.02 < lower < usual.low < usual.high < upper < usual.high + 0.02


def test_a_constant_has_no_correlation(api):
    names = ["pearson", "spearman"]
    found = api.ok("metrics/regression", y_true=[1, 2, 3], y_pred=[0.1] * 3, weights=[1, 2, 7], metrics=names)
    assert (values(found), codes(found)) == (dict.fromkeys(names), {"undefined"})


def test_a_ratio_is_jiwers_word_error_rate(api, rng):
    said, heard = (
        [" ".join(rng.choice(list("abc"), rng.integers(1, 9))) for _ in range(40)] for _ in range(2)
    )
    each = [jiwer.process_words(*pair) for pair in zip(said, heard, strict=True)]
    errors = [one.substitutions + one.deletions + one.insertions for one in each]
    words = [len(sentence.split()) for sentence in said]
    found = api.ok("metrics/mean", values=errors, denominators=words, metrics=["ratio"])
    assert values(found)["ratio"] == pytest.approx(jiwer.wer(said, heard))


@pytest.mark.parametrize(("train", "ceiling"), [(0.02, 0.5), (0.02, 0.25), (0.4, 0.5), (0.0, 0.31)])
def test_the_632_estimators_and_their_ends(api, train, ceiling):
    def plus(loss):
        loss = min(loss, ceiling)
        weight = 0.632 / (1 - 0.368 * max(0, (loss - train) / (ceiling - train)))
        return (1 - weight) * train + weight * loss

    names = ["mean", "bootstrap_632", "bootstrap_632_plus"]
    risks = {"train_risk": train, "no_information_risk": ceiling}
    found = api.ok("metrics/mean", **SPLITS, **risks, metrics=names)["metrics"]
    for part in ("value", "lower", "upper"):
        loss = found["mean"][part]
        assert [found[name][part] for name in names[1:]] == pytest.approx(
            [0.368 * train + 0.632 * loss, plus(loss)]
        )


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"metrics": ["bootstrap_632"]}, "train_risk"),
        ({"metrics": ["bootstrap_632_plus"], "train_risk": 0}, "no_information_risk"),
        ({"train_risk": 0}, "bootstrap_632"),
        ({"metrics": ["bootstrap_632"], "train_risk": 0, "n_train": None, "n_test": None}, "n_train"),
    ],
)
def test_the_632_estimators_say_what_they_need(api, fields, says):
    assert says in api.refused("metrics/mean", 422, **SPLITS | fields)["detail"]


def test_accuracies_in_place_of_losses_are_pointed_out(api):
    risks = {"train_risk": 0.98, "no_information_risk": 0.5}
    assert "not_a_loss" in codes(api.ok("metrics/mean", **SPLITS, **risks, metrics=["bootstrap_632_plus"]))


def test_a_flawless_order_allows_for_a_row_that_was_missed(api):
    found = api.ok("metrics/regression", y_true=range(30), y_pred=np.arange(30) ** 2, metrics=["spearman"])
    assert ends(found["metrics"]["spearman"]) == pytest.approx((1 + np.log(0.025) / 31, 1))
