import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evalsure.stats.significance.studentized_range import range_critical, range_tail


def named(scores):
    return {f"m{place}": row for place, row in enumerate(scores)}


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_friedman_matches_scipy_with_ties(api, rng, higher_is_better):
    scores = rng.integers(0, 6, (5, 14)) + np.arange(5)[:, None] // 2
    result = api.ok("tests/friedman", models=named(scores), higher_is_better=higher_is_better)
    chi2, p_value = stats.friedmanchisquare(*scores)
    assert (result["statistic"], result["p_value"]) == pytest.approx((chi2, p_value))
    f = 13 * chi2 / (14 * 4 - chi2)
    assert result["iman_davenport"] == pytest.approx({"statistic": f, "p_value": stats.f.sf(f, 4, 52)})
    ranks = stats.rankdata(-scores if higher_is_better else scores, axis=0).mean(axis=1)
    expected = sorted(zip(ranks, named(scores), strict=True))
    assert [(entry["mean_rank"], entry["model"]) for entry in result["ranking"]] == expected
    plain = api.ok("tests/friedman", models=named(scores), higher_is_better=True, tie_correction=False)
    assert plain["statistic"] == pytest.approx(12 * 14 / 30 * ((ranks - 3) ** 2).sum())


def test_pairs_are_wilcoxon_tests_under_holms_correction(api, rng):
    models = named(rng.normal(size=(4, 20)) + np.arange(4)[:, None] / 2)
    pairs = api.ok("tests/friedman", models=models, higher_is_better=False)["pairs"]
    raw = [stats.wilcoxon(models[pair["a"]], models[pair["b"]]).pvalue for pair in pairs]
    rejected, adjusted, *_ = multipletests(raw, method="holm")
    assert [pair["p_value"] for pair in pairs] == pytest.approx(adjusted)
    assert [pair["better"] for pair in pairs] == ["a" if flag else None for flag in rejected]
    assert 0 < rejected.sum() < 6


def test_a_pair_can_favour_the_model_with_the_worse_mean_rank(api):
    # y narrowly beats x on most data sets, and falls behind many other models on the rest.
    x, y = [5] * 40, [6] * 32 + [4] * 8
    others = {f"z{place}": [0] * 32 + [4.5] * 8 for place in range(4)}
    first = api.ok("tests/friedman", models={"x": x, "y": y} | others, higher_is_better=True)["pairs"][0]
    assert (first["a"], first["b"], first["better"]) == ("x", "y", "b")


def test_nemenyi_rejects_just_the_gaps_past_the_critical_difference(api, rng):
    models = named(rng.normal(size=(6, 15)) + np.arange(6)[:, None] / 2)
    result = api.ok("tests/friedman", models=models, higher_is_better=True, post_hoc="nemenyi")
    ranks = {entry["model"]: entry["mean_rank"] for entry in result["ranking"]}
    for pair in result["pairs"]:
        gap = ranks[pair["b"]] - ranks[pair["a"]]
        assert pair["p_value"] == pytest.approx(
            stats.studentized_range.sf(gap / np.sqrt(42 / 180), 6, np.inf)
        )
        assert pair["significant"] == (gap >= result["critical_difference"])


@pytest.mark.parametrize("k", [2, 3, 20, 1000])
def test_the_studentized_range_matches_scipy_and_the_union_bound(k):
    assert stats.studentized_range.sf(range_critical(k, 0.05), k, np.inf) == pytest.approx(0.05)
    # This far out, two pairs never exceed the range together.
    assert range_tail(np.array([40.0]), k)[0] == pytest.approx(
        k * (k - 1) * stats.norm.sf(40 / 2**0.5), rel=1e-9, abs=0
    )


def test_identical_and_unanimous_rankings_are_defined(api):
    same = api.ok("tests/friedman", models=named([[1, 2, 3]] * 3), higher_is_better=True)
    assert (same["p_value"], [entry["model"] for entry in same["ranking"]]) == (1, ["m0", "m1", "m2"])
    assert "identical" in api.warnings(same)
    unanimous = api.ok("tests/friedman", models=named([[1] * 7, [2] * 7, [3] * 7]), higher_is_better=True)
    assert (unanimous["statistic"], unanimous["iman_davenport"]["statistic"]) == (14, None)
    assert "undefined" in api.warnings(unanimous)


@pytest.mark.parametrize("method", ["holm", "bonferroni", "sidak", "bh", "by"])
def test_adjust_matches_statsmodels(api, rng, method):
    p = rng.permutation([*rng.random(30) ** 6, 0, 1, 0.01, 0.01, 1e-200])
    result = api.ok("tests/adjust", p_values=p, method=method)
    with np.errstate(divide="ignore"):
        rejected, adjusted, *_ = multipletests(p, method={"bh": "fdr_bh", "by": "fdr_by"}.get(method, method))
    assert result["adjusted"] == pytest.approx(adjusted, rel=1e-9, abs=0)
    assert result["significant"] == rejected.tolist()
