"""Medians, quantiles and trimmed means, alone and in pairs."""

import numpy as np
import pytest
from scipy import stats

from tests.metrics.cases import ends, values


def estimate(api, metric, column, **fields):
    result = api.ok("metrics/mean", values=column, metrics=[metric], **fields)
    return result["metrics"][metric], {warning["code"] for warning in result["warnings"]}


def gate(api, new, old, **fields):
    body = {"metric": "quantile", "at": 0.95, "higher_is_better": False, "baseline": "old"} | fields
    result = api.ok("compare", models={"new": new, "old": old}, **body)
    return result["gate"], result["comparisons"][0]


@pytest.mark.parametrize("n", [1, 2, 7, 40, 333])
@pytest.mark.parametrize("at", [0.001, 0.1, 0.25, 0.49])
def test_values_are_numpys_and_scipys(api, rng, n, at):
    column, counts = rng.standard_cauchy(n).round(1), rng.integers(1, 4, n)
    rows = np.repeat(column, counts)
    names = ["median", "quantile", "trimmed_mean"]
    found = values(api.ok("metrics/mean", values=column, counts=counts, metrics=names, at=at))
    expected = np.median(rows), np.quantile(rows, at), stats.trim_mean(rows, at)
    assert [found[name] for name in names] == pytest.approx(expected)


def test_weights_give_the_first_value_to_reach_the_share(api, rng):
    column, weights = rng.normal(size=50), rng.random(50)
    expected = np.quantile(column, 0.8, weights=weights, method="inverted_cdf")
    assert estimate(api, "quantile", column, at=0.8, weights=weights)[0]["value"] == expected
    found, _ = estimate(api, "trimmed_mean", [1, 2, 3, 4], weights=[1, 3, 4, 2], at=0.2)
    assert found["value"] == pytest.approx((2 * 2 + 4 * 3) / 6)


@pytest.mark.parametrize(("n", "at"), [(30, 0.5), (72, 0.95), (500, 0.9), (40_000, 0.02)])
def test_the_ends_are_those_of_scipys_quantile_test(api, rng, n, at):
    column = rng.pareto(0.8, n)
    found, codes = estimate(api, "quantile", column, at=at)
    assert ends(found) == tuple(stats.quantile_test(column, p=at).confidence_interval())
    assert not codes


def test_an_end_beyond_the_rows_is_null_or_the_declared_one(api, rng):
    column = rng.random(71)
    found, codes = estimate(api, "quantile", column, at=0.95)
    assert (found["upper"], codes) == (None, {"small_sample"})
    found, codes = estimate(api, "quantile", column, at=0.95, high=2)
    assert (found["upper"], codes) == (2, set())


def test_copies_within_groups_add_no_evidence(api, rng):
    for column in (rng.normal(size=100), rng.choice(5, 100, p=[0.02, 0.02, 0.54, 0.4, 0.02])):
        alone, _ = estimate(api, "median", column)
        copied, _ = estimate(api, "median", np.repeat(column, 9), groups=np.arange(900) // 9)
        assert copied["lower"] <= alone["lower"] <= alone["upper"] <= copied["upper"]


def test_a_trimmed_mean_has_yuens_error_and_ignores_the_tails(api, rng):
    column = rng.standard_cauchy(200)
    found, codes = estimate(api, "trimmed_mean", column)
    winsorized = np.asarray(stats.mstats.winsorize(column, (0.1, 0.1)))
    assert found["standard_error"] == pytest.approx(np.sqrt(200 * winsorized.var() / (160 * 159)))
    assert "heavy_tails" not in codes
    column[column.argmax()] = 1e12
    assert estimate(api, "trimmed_mean", column)[0] == pytest.approx(found)
    assert estimate(api, "trimmed_mean", column, at=0) == estimate(api, "mean", column)


@pytest.mark.parametrize(("metric", "at"), [("quantile", None), ("quantile", 95), ("trimmed_mean", 0.5)])
def test_a_missing_or_impossible_share_is_refused(api, metric, at):
    assert "/at" in api.refused("metrics/mean", 422, values=[1, 2], metrics=[metric], at=at)["detail"]


def test_a_latency_gate(api, rng):
    old = rng.lognormal(5, 0.5, 2000)
    verdict, same = gate(api, old, old, relative_margin=0.1)
    assert verdict == "pass"
    assert same["difference"]["lower"] < 0 < same["difference"]["upper"]
    assert gate(api, old * 1.3, old, relative_margin=0.1)[0] == "fail"
    assert gate(api, old * 1.1, old, relative_margin=0.1)[0] == "inconclusive"
    verdict, thin = gate(api, old[:40] * 9, old[:40], relative_margin=0.1)
    assert (verdict, ends(thin["difference"])) == ("inconclusive", (None, None))


def test_coarse_ratings_pass_only_where_the_median_is_firm(api):
    terms = {"metric": "median", "at": None, "higher_is_better": True, "margin": 0.5}
    firm = np.repeat([3, 4, 5], [40, 120, 40])
    assert gate(api, firm[::-1], firm, **terms)[0] == "pass"
    assert gate(api, firm - 1, firm, **terms)[0] == "fail"
    verdict, on_a_step = gate(api, np.repeat([3, 4], [102, 98]), np.repeat([3, 4], [98, 102]), **terms)
    assert (verdict, on_a_step["difference"]["value"]) == ("inconclusive", -1)
    assert on_a_step["p_value"] > 0.5


def test_a_large_paired_difference_has_the_delta_methods_interval(api, rng):
    new, old = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 100_000).T
    lower, upper = ends(gate(api, new, old, at=0.5)[1]["difference"])
    # Each median has the variance π / 2n, and the signs of the two columns correlate by 1/3.
    assert (upper - lower) / 2 == pytest.approx(1.96 * np.sqrt(np.pi / 100_000 * 2 / 3), rel=0.15)


def test_identical_trimmed_means_can_pass_once_the_cuts_bound_a_row(api, rng):
    old, terms = rng.lognormal(size=400), {"metric": "trimmed_mean", "at": 0.1, "margin": 0.1}
    assert gate(api, old, old, **terms)[0] == "pass"
    assert gate(api, old[:20], old[:20], **terms | {"margin": 10})[0] == "inconclusive"


def test_a_quantile_beyond_every_row_still_has_its_inner_end(api):
    found, _ = estimate(api, "quantile", np.arange(1.0, 21), at=0.9999, high=100)
    assert ends(found) == (pytest.approx(19.9981), 100)


def test_a_constant_trimmed_mean_allows_for_its_range(api):
    found, codes = estimate(api, "trimmed_mean", [4] * 50, low=1, high=5)
    assert found["lower"] < 4 < found["upper"]
    assert not codes
