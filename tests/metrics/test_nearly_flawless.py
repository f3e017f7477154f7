"""Neither rounding nor a slight error may buy certainty that the rows don't hold."""

import numpy as np
import pytest

from tests.metrics.cases import ask, assert_same, ends, leaves, take

N = 60
CLASSES = np.arange(N) % 3
POSITIVE = (CLASSES == 0).astype(int)
GROUPINGS = [{}, {"groups": np.arange(N) // 6}]


def flawless(route):
    return {
        "classification": {"y_true": CLASSES, "y_pred": CLASSES.copy()},
        "scores": {"y_true": POSITIVE, "y_score": POSITIVE / 2 + np.linspace(0.1, 0.4, N)},
        "probabilities": {"y_true": CLASSES, "y_proba": np.eye(3)[CLASSES] * 0.7 + 0.1, "labels": [0, 1, 2]},
    }[route]


def with_first_row_wrong(route):
    body = flawless(route)
    column, wrong = {
        "classification": ("y_pred", 1),
        "scores": ("y_score", 0.01),
        "probabilities": ("y_proba", [0.05, 0.05, 0.9]),
    }[route]
    body[column][0] = wrong
    return body


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize(
    ("route", "metric"),
    [("scores", "roc_auc"), ("scores", "average_precision"), ("probabilities", "roc_auc")],
)
def test_a_flawless_order_is_exactly_1_and_still_in_doubt(api, rng, route, metric, grouping):
    for _ in range(20):
        body = flawless(route) | grouping | {"weights": rng.lognormal(0, 0.7, N)}
        estimate = ask(api, route, body, metrics=[metric])["metrics"][metric]
        assert (estimate["value"], estimate["standard_error"]) == (1, 0)
        # Clopper–Pearson's end for 60 hits in 60: no weighted sample of 60 rows is worth more.
        assert estimate["lower"] < 0.025 ** (1 / N)


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("interval", ["auto", "wilson"])
@pytest.mark.parametrize("route", ["classification", "scores", "probabilities"])
def test_an_error_of_next_to_no_weight_is_like_none(api, route, interval, grouping):
    body = with_first_row_wrong(route) | grouping | {"interval": interval}
    slight, none = (ask(api, route, body, weights=[first] + [1] * (N - 1))["metrics"] for first in (1e-9, 0))
    for name in set(none) - {"brier", "log_loss", "ece"}:
        assert ends(slight[name]) == pytest.approx(ends(none[name]), abs=1e-3), name


def test_one_error_in_large_groups_does_not_rule_out_a_group_that_fails(api):
    values = np.ones(20_000)
    values[0] = 0
    estimate = api.ok("metrics/mean", values=values, groups=np.arange(20_000) // 1000)["metrics"]["mean"]
    # Were one group in ten to fail outright, twenty would show none of those 12% of the time.
    assert estimate["lower"] < 0.9


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_two_flawless_models_compare_alike_in_any_row_order(api, rng, metric, grouping):
    weights, scores = rng.lognormal(0, 0.7, N), (POSITIVE + 0.9 * rng.random((2, N))) / 2
    answers = []
    for _ in range(10):
        rows = rng.permutation(N)
        body = take({"y_true": POSITIVE, "weights": weights * rng.uniform(0.1, 9)} | grouping, rows)
        models = {"new": scores[0, rows], "old": scores[1, rows]}
        answers.append(api.ok("compare", **body, models=models, metric=metric, baseline="old", margin=0.02))
    for answer in answers:
        assert answer["gate"] == "inconclusive"
        assert_same(answer["comparisons"], answers[0]["comparisons"])


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_a_constant_prediction_has_no_mcc_under_any_weights(api, rng, grouping):
    for _ in range(30):
        body = {"y_true": CLASSES, "y_pred": np.zeros(N, int), "weights": rng.lognormal(0, 0.7, N)}
        result = ask(api, "classification", body | grouping, metrics=["mcc"])
        assert result["metrics"]["mcc"]["value"] is None
        assert "undefined" in api.warnings(result)


@pytest.mark.parametrize("route", ["mean", "regression", "scores"])
def test_groups_that_are_copies_answer_alike_in_any_row_order(api, rng, route):
    first, second, weights = np.tile(rng.uniform(0.1, 0.9, (3, 9)), 40)
    body = {"groups": np.arange(360) // 9, "weights": weights} | {
        "mean": {"values": first},
        "regression": {"y_true": first, "y_pred": second},
        "scores": {"y_true": np.tile(np.arange(9) % 2, 40), "y_score": first},
    }[route]
    answers = [ask(api, route, take(body, rng.permutation(360))) for _ in range(10)]
    for answer in answers:
        assert "zero_variance" in api.warnings(answer)
        assert leaves(answer["metrics"]) == pytest.approx(leaves(answers[0]["metrics"]))
