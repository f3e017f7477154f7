import math

import numpy as np
import pytest
from scipy import stats

ROUTE = "plan/validation-size"


def longer_arm(proportion, n, tail=0.025):
    hits = proportion * n
    lower = stats.beta.ppf(tail, hits, n - hits + 1) if hits else 0
    upper = stats.beta.isf(tail, hits + 1, n - hits) if hits < n else 1
    return max(upper - proportion, proportion - lower)


def test_normal_size_allows_for_groups_and_many_models(api):
    result = api.ok(ROUTE, half_width=0.1, std=3, confidence=0.9, n_hypotheses=4, design_effect=1.7)
    assert result["n"] == math.ceil(1.7 * (stats.norm.isf(0.1 / 8) * 30) ** 2)
    assert (result["method"], result["warnings"]) == ("normal", [])


@pytest.mark.parametrize("proportion", [0, 0.004, 0.5, 0.93, 1])
@pytest.mark.parametrize("half_width", [0.2, 0.003])
def test_a_proportion_gets_the_first_n_whose_exact_interval_fits(api, proportion, half_width):
    n = api.ok(ROUTE, half_width=half_width, proportion=proportion)["n"]
    assert longer_arm(proportion, n) <= half_width < longer_arm(proportion, n - 1)


def test_grouped_rows_buy_the_width_of_fewer(api):
    result = api.ok(ROUTE, n=900, proportion=0.8, design_effect=3, n_hypotheses=5)
    assert result["half_width"] == pytest.approx(longer_arm(0.8, 300, 0.005))


def test_hoeffding_size_is_the_first_that_the_bound_accepts(api):
    shared = {"method": "hoeffding", "low": 1, "high": 5, "n_hypotheses": 3}
    n = api.ok(ROUTE, half_width=0.11, **shared)["n"]
    fewer, enough = (api.ok("bounds/mean", n=rows, mean=3, **shared)["epsilon"] for rows in (n - 1, n))
    assert enough <= 0.11 < fewer


@pytest.mark.parametrize("scale", [1, 1e-180, 1e180])
def test_a_pilot_gives_its_standard_deviation(api, rng, scale):
    pilot = rng.normal(size=80)
    result = api.ok(ROUTE, values=pilot * scale, n=400)
    assert result["half_width"] / scale == pytest.approx(stats.norm.isf(0.025) * pilot.std(ddof=1) / 20)
    assert result["warnings"] == []


def test_a_skewed_pilot_plans_for_the_longer_arm(api, rng):
    plan = api.ok(ROUTE, values=rng.normal(size=20_000) ** 2, half_width=0.2)
    assert api.warnings(plan) == {"skewed"}

    def longer_arm_at(n):
        found = (
            api.ok("metrics/mean", values=rng.normal(size=n) ** 2)["metrics"]["mean"] for _ in range(200)
        )
        return np.median([mean["upper"] - mean["value"] for mean in found])

    assert longer_arm_at(plan["n_with_skew"]) <= 0.21 < longer_arm_at(plan["n"])


def test_a_right_or_wrong_pilot_is_a_proportion(api):
    result = api.ok(ROUTE, values=np.arange(100) < 85, n=500)
    assert (result["method"], result["half_width"]) == ("exact", pytest.approx(longer_arm(0.85, 500)))


def test_a_pilot_without_a_variance_warns(api, rng):
    assert "heavy_tails" in api.warnings(api.ok(ROUTE, values=rng.standard_cauchy(2000), half_width=0.5))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"values": [0.1, 0.5, 0.2], "n": 500}, "small_sample"),
        ({"values": [1] * 100, "n": 500}, "small_sample"),
        ({"std": 1, "half_width": 1}, "small_sample"),
        ({"proportion": 0.99, "method": "normal", "n": 100}, "approximate"),
        ({"method": "hoeffding", "design_effect": 2, "n": 100}, "approximate"),
    ],
)
def test_a_shaky_plan_warns(api, body, code):
    assert api.warnings(api.ok(ROUTE, **body)) == {code}


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"std": 1}, "/half_width"),
        ({"n": 10}, "/std"),
        ({"n": 10, "std": 1, "proportion": 0.5}, "/proportion"),
        ({"n": 10, "std": 1, "method": "exact"}, "/proportion"),
        ({"n": 10, "proportion": 1, "method": "normal"}, "/proportion"),
        ({"n": 10, "values": [0.3]}, "/values"),
        ({"n": 10, "values": [0.1] * 7}, "/values"),
        ({"n": 10, "values": [0.1, 2], "method": "hoeffding"}, "/values/1"),
        ({"half_width": 1e-10, "std": 1}, "/half_width"),
    ],
)
def test_bad_input_names_its_field(api, body, pointer):
    assert pointer in api.refused(ROUTE, **body)
