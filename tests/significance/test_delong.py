import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score


@pytest.mark.parametrize("decimals", [0, 6])
def test_delong_matches_its_definition_over_all_pairs(api, rng, decimals):
    y = rng.random(150) < 0.3
    a, b = (y * [[1.5], [0.8]] + rng.normal(size=150) + rng.normal(size=(2, 150))).round(decimals)
    wins = [(np.sign(s[y][:, None] - s[~y]) + 1) / 2 for s in (a, b)]
    covariance = sum(np.cov([w.mean(axis) for w in wins]) / wins[0].shape[1 - axis] for axis in (0, 1))
    error = np.sqrt([1, -1] @ covariance @ [1, -1])
    areas = roc_auc_score(y, a), roc_auc_score(y, b)
    result = api.ok("tests/delong", y_true=y, a=a, b=b)
    assert (result["auc_a"]["value"], result["auc_b"]["value"]) == pytest.approx(areas)
    assert result["p_value"] == pytest.approx(2 * stats.norm.sf(abs(areas[0] - areas[1]) / error))
    interval = result["difference"]["lower"], result["difference"]["upper"]
    assert interval == pytest.approx(stats.norm.interval(0.95, areas[0] - areas[1], error))


def test_the_other_positive_label_turns_the_verdict_round(api, example):
    data = example("breast_cancer")
    body = {"y_true": data["y_true"], "a": data["logistic_p"], "b": data["tree_p"]}
    assert [api.ok("tests/delong", **body, pos_label=x)["better"] for x in ("malignant", "benign")] == [
        "a",
        "b",
    ]
    assert "/pos_label" in api.refused("tests/delong", **body)


@pytest.mark.parametrize(
    ("n_positive", "distance", "warns"), [(300, 1, False), (15, 1, True), (300, 3.5, True)]
)
def test_few_misranked_rows_are_warned_of(api, rng, n_positive, distance, warns):
    y = np.arange(600) < n_positive
    a, b = distance * y + rng.normal(size=(2, 600))
    assert ("small_sample" in api.warnings(api.ok("tests/delong", y_true=y, a=a, b=b))) == warns


@pytest.mark.parametrize(
    ("y_true", "b", "p_value", "code"),
    [
        ([0, 0, 1, 1], [10, 20, 30, 40], 1, "identical"),
        ([0, 0, 1, 1], [5, 5, 5, 5], None, "zero_variance"),
        ([0, 0, 0, 1], [4, 1, 2, 3], None, "rare_class"),
    ],
)
def test_degenerate_scores_get_a_defined_answer(api, y_true, b, p_value, code):
    result = api.ok("tests/delong", y_true=y_true, a=[1, 2, 3, 4], b=b)
    assert (result["p_value"], result["significant"]) == (p_value, False)
    assert code in api.warnings(result)
