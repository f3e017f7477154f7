import math

import mpmath
import numpy as np
import pytest
from scipy import stats

from evalsure.stats.bounds import mean_bound

METHODS = ["kl", "hoeffding", "empirical_bernstein", "binomial", "betting"]


def kl(p, q):
    p, q = mpmath.mpf(p), mpmath.mpf(q)
    return sum(a * mpmath.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def test_hoeffding_shares_delta_among_sides_and_hypotheses(api):
    result = api.ok("bounds/mean", n=400, mean=2.5, low=1, high=5, method="hoeffding", n_hypotheses=7)
    assert 2 * 7 * math.exp(-2 * 400 * (result["epsilon"] / 4) ** 2) == pytest.approx(0.05)
    assert [result["lower"], result["upper"]] == pytest.approx(
        [2.5 - result["epsilon"], 2.5 + result["epsilon"]]
    )


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_epsilon_gives_back_delta(api, side):
    body = {"n": 90, "mean": 0.4, "high": 2, "method": "hoeffding", "side": side, "n_hypotheses": 3}
    epsilon = api.ok("bounds/mean", **body, delta=0.013)["epsilon"]
    assert api.ok("bounds/mean", **body, epsilon=epsilon, delta=0.05)["delta"] == pytest.approx(0.013)


def test_an_inverted_delta_stays_a_probability_above_zero(api):
    tiny = api.ok("bounds/mean", n=10, mean=0.5, method="hoeffding", epsilon=0.001)
    assert (tiny["delta"], tiny["vacuous"], api.warnings(tiny)) == (1, True, {"vacuous"})
    assert 0 < api.ok("bounds/mean", n=10**9, mean=0.5, method="hoeffding", epsilon=0.4)["delta"] < 1e-300


@pytest.mark.parametrize(
    ("n", "mean", "delta"),
    [(20, 0.35, 0.05), (5000, 0.999, 0.01), (10**15, 0.3, 0.05), (10**12, 1e-11, 0.05), (10**5, 0.2, 1e-300)],
)
def test_kl_spends_exactly_its_budget(n, mean, delta):
    result = mean_bound(n=n, mean=mean, delta=delta)
    assert result.lower < mean < result.upper
    with mpmath.workdps(50):
        for end in (result.lower, result.upper):
            assert float(n * kl(mean, end)) == pytest.approx(math.log(2 / delta), rel=1e-7)


def test_kl_with_no_errors_has_a_closed_form():
    result = mean_bound(n=59, mean=0, side="upper")
    assert (result.lower, result.upper) == (0, pytest.approx(1 - 0.05 ** (1 / 59)))


def test_bernstein_from_values_and_from_their_summary(api, rng):
    values = rng.uniform(-1, 0, 250)
    body = {"low": -2, "high": 1, "method": "empirical_bernstein"}
    expected = math.sqrt(2 * values.var(ddof=1) * math.log(80) / 250) + 7 * 3 * math.log(80) / (3 * 249)
    summary = {"n": 250, "mean": values.mean(), "variance": values.var(ddof=1)}
    assert api.ok("bounds/mean", values=values, **body)["epsilon"] == pytest.approx(expected)
    assert api.ok("bounds/mean", **summary, **body)["epsilon"] == pytest.approx(expected)


@pytest.mark.parametrize("errors", [0, 1, 17, 60])
def test_binomial_is_clopper_pearson_in_the_range_s_units(api, errors):
    values = [3] * errors + [-1] * (60 - errors)
    result = api.ok("bounds/mean", values=values, low=-1, high=3, method="binomial", delta=0.1)
    expected = 4 * np.array(stats.binomtest(errors, 60).proportion_ci(0.9)) - 1
    assert [result["lower"], result["upper"]] == pytest.approx(expected)


@pytest.mark.parametrize("errors", [3, 999, 1000, 10**6])
def test_binomial_leaves_its_share_in_each_tail_of_a_billion_rows(errors):
    result = mean_bound(n=10**9, mean=errors / 10**9, method="binomial")
    assert stats.binom.cdf(errors, 10**9, result.upper) == pytest.approx(0.025, rel=1e-5)
    assert stats.binom.sf(errors - 1, 10**9, result.lower) == pytest.approx(0.025, rel=1e-5)


def test_binomial_says_when_kl_stands_in():
    assert mean_bound(n=10**4, mean=0.5, method="binomial", delta=1e-300).method == "kl"


@pytest.mark.parametrize("method", METHODS[:4])
def test_no_coin_breaks_a_bound_more_often_than_delta(method):
    n, coins = 40, np.linspace(0.001, 0.999, 400)[:, None]
    found = [mean_bound(1.0 * (np.arange(n) < k), method=method, delta=0.2) for k in range(n + 1)]
    missed = (coins < [bound.lower for bound in found]) | (coins > [bound.upper for bound in found])
    assert (stats.binom.pmf(np.arange(n + 1), n, coins) * missed).sum(axis=1).max() <= 0.2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-180, 1e180])
def test_bounds_follow_the_units(method, scale, rng):
    values = 1.0 * (rng.random(200) < 0.3)
    plain, scaled = mean_bound(values, method=method), mean_bound(values * scale, high=scale, method=method)
    assert [scaled.lower / scale, scaled.upper / scale] == pytest.approx([plain.lower, plain.upper])


@pytest.mark.parametrize("method", METHODS)
def test_one_side_is_tighter_and_leaves_the_other_at_the_range_s_end(api, method):
    body = {"values": [True] * 120 + [False] * 80, "method": method}
    both, upper, lower = (
        api.ok("bounds/mean", **body, side=side) for side in ("two-sided", "upper", "lower")
    )
    assert 0 == upper["lower"] < both["lower"] < lower["lower"] < 0.6
    assert 1 == lower["upper"] > both["upper"] > upper["upper"] > 0.6
    assert (both["epsilon"] is not None) == (method in ("hoeffding", "empirical_bernstein"))


def test_a_bound_as_wide_as_the_range_is_vacuous_and_keeps_its_epsilon(api):
    result = api.ok("bounds/mean", values=[0.5], method="hoeffding")
    assert (result["lower"], result["upper"], result["vacuous"]) == (0, 1, True)
    assert result["epsilon"] > 1
    assert api.warnings(result) == {"vacuous"}


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"values": [0.1, -0.2]}, "/values/1"),
        ({"n": 5, "mean": 1.5}, "/mean"),
        ({"n": 5, "mean": 1, "low": 1}, "/low"),
        ({"n": 5, "mean": 0, "low": -1e308, "high": 1e308}, "/high"),
        ({"values": [0.5], "n": 1, "mean": 0.5}, "/values"),
        ({"n": 5, "mean": 0.5, "method": "empirical_bernstein"}, "/variance"),
        ({"n": 50, "mean": 0.5, "variance": 0.4}, "/variance"),
        ({"values": [0.5], "method": "empirical_bernstein"}, "/values"),
        ({"values": [0, 1, 0.5], "method": "binomial"}, "/values/2"),
        ({"n": 7, "mean": 0.5, "method": "binomial"}, "/mean"),
        ({"n": 5, "mean": 0.5, "method": "betting"}, "/values"),
        ({"n": 5, "mean": 0.5, "epsilon": 0.1}, "/method"),
        ({"n": 5, "mean": 0.5, "method": "hoeffding", "epsilon": 0.1, "delta": 0.1}, "/delta"),
    ],
)
def test_bad_input_names_its_field(api, body, pointer):
    assert pointer in api.refused("bounds/mean", **body)
