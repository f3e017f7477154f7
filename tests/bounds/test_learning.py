import math

import mpmath
import pytest
from scipy import stats

from evalsure.stats.bounds.growth import log_growth

NORMS = {"weight_norm": 0.5, "feature_norm": 3, "target_bound": 2}


@pytest.mark.parametrize("n", [1, 2, 66, 131, 1000, 9001])
def test_sauer_s_sum_against_exact_integers(n):
    term = total = 1
    for dimension in range(1, n + 3):
        term = term * (n - dimension + 1) // dimension
        total += term
        assert log_growth(n, dimension) == pytest.approx(math.log(total), rel=1e-11)


@pytest.mark.parametrize("dimension", [1, 65, 10**6, 10**12, 2**51])
def test_sauer_s_sum_at_the_largest_n(dimension):
    n = 2**53
    with mpmath.workdps(60):
        top = mpmath.log(mpmath.binomial(n, dimension))
        expected = top - mpmath.log1p(-mpmath.mpf(dimension) / (n - dimension + 1))
    assert log_growth(n, dimension) == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize("n", [10**7, 10**10, 2**53])
@pytest.mark.parametrize("deviations", [-20, -1, -0.001, 0, 3])
def test_sauer_s_sum_near_half_of_the_rows(n, deviations):
    expected = n * math.log(2) + stats.norm.logcdf(deviations)
    dimension = n // 2 + math.floor(deviations * math.sqrt(n) / 2)
    assert log_growth(n, dimension) == pytest.approx(expected, rel=2e-7)


def test_half_spaces_have_one_more_dimension_than_features(api):
    result = api.ok("bounds/vc", n=500, n_features=1, empirical_risk=0.1, delta=0.01)
    rademacher = math.sqrt(2 * math.log(1 + 500 + 500 * 499 // 2) / 500)
    assert result["vc_dimension"] == 2
    assert result["bound"] == pytest.approx(0.1 + rademacher + math.sqrt(math.log(100) / 1000))
    assert result["textbook_rademacher"] == pytest.approx(math.sqrt(4 * math.log(500) / 500))


def test_a_vacuous_bound_is_not_clipped(api):
    result = api.ok("bounds/vc", n=1, vc_dimension=9)
    assert result["bound"] > 2
    assert (result["vacuous"], api.warnings(result)) == (True, {"vacuous"})


@pytest.mark.parametrize("gap", [0.9, 0.05, 1e-3])
@pytest.mark.parametrize(
    ("route", "body"),
    [("vc", {"vc_dimension": 3}), ("vc", {"n_features": 700}), ("linear-regression", NORMS)],
)
def test_target_gap_finds_the_first_n(api, route, body, gap):
    result = api.ok(f"bounds/{route}", **body, empirical_risk=0.05, target_gap=gap)
    fewer = api.ok(f"bounds/{route}", **body, empirical_risk=0.05, n=result["n"] - 1)
    assert result["bound"] - 0.05 <= gap < fewer["bound"] - 0.05


@pytest.mark.parametrize(
    ("is_empirical", "term"),
    [(False, 5 * math.sqrt(math.log(20) / 1600)), (True, 15 * math.sqrt(math.log(40) / 1600))],
)
def test_generalization_uses_the_whole_range_of_the_loss(api, is_empirical, term):
    body = {
        "n": 800,
        "empirical_risk": -1,
        "rademacher": 0.04,
        "lipschitz": 3,
        "loss_low": -2,
        "loss_high": 3,
    }
    result = api.ok("bounds/generalization", **body, rademacher_is_empirical=is_empirical)
    assert [result["complexity_term"], result["confidence_term"]] == pytest.approx([0.24, term])
    assert result["bound"] == pytest.approx(-0.76 + term)


def test_linear_regression_allows_for_the_worst_residual(api):
    result = api.ok("bounds/linear-regression", n=900, empirical_risk=0.2, **NORMS)
    root = math.sqrt(math.log(20) / 1800)
    assert [result[name] for name in ("lipschitz", "loss_high", "rademacher")] == pytest.approx(
        [3.5, 6.125, 0.05]
    )
    assert result["bound"] == pytest.approx(0.2 + 0.35 + 6.125 * root)
    assert result["textbook_bound"] == pytest.approx(0.2 + 0.35 + 3.125 * root)


@pytest.mark.parametrize("risk", [0, 0.02, 0.7])
def test_pac_bayes_spends_exactly_its_budget(api, risk):
    bound = api.ok("bounds/pac-bayes", n=2500, empirical_risk=risk, kl=40)["bound"]
    assert bound > risk
    assert 2500 * stats.entropy([risk, 1 - risk], [bound, 1 - bound]) == pytest.approx(40 + math.log(2000))


def test_pac_bayes_far_from_the_prior_is_vacuous(api):
    result = api.ok("bounds/pac-bayes", n=100, empirical_risk=0.1, kl=1e6)
    assert (result["bound"], api.warnings(result)) == (1, {"vacuous"})


@pytest.mark.parametrize(
    ("route", "body", "pointer"),
    [
        ("vc", {"vc_dimension": 3}, "/n"),
        ("vc", {"n": 5, "target_gap": 0.1, "vc_dimension": 3}, "/target_gap"),
        ("vc", {"target_gap": 1e-12, "vc_dimension": 3}, "/target_gap"),
        ("vc", {"n": 5, "vc_dimension": 3, "n_features": 2}, "/n_features"),
        (
            "generalization",
            {"n": 5, "empirical_risk": 2, "rademacher": 0, "lipschitz": 1, "loss_high": 1},
            "/empirical_risk",
        ),
        ("linear-regression", {"n": 5, "empirical_risk": 7, **NORMS}, "/empirical_risk"),
        ("linear-regression", {"n": 5, "empirical_risk": 0, **NORMS, "weight_norm": 1e200}, "/weight_norm"),
        ("pac-bayes", {"n": 5, "empirical_risk": 0.1, "kl": -1}, "/kl"),
    ],
)
def test_bad_input_names_its_field(api, route, body, pointer):
    assert pointer in api.refused(f"bounds/{route}", **body)
