import itertools
import math

import numpy as np
import pytest
from scipy import stats

from evalsure.stats.bounds import rademacher_complexity


def all_signs(n):
    return np.array(list(itertools.product([-1, 1], repeat=n)))


@pytest.mark.parametrize("n", [1, 7, 16])
def test_a_finite_class_is_enumerated(api, rng, n):
    outputs = rng.normal(size=(5, n))
    result = api.ok("bounds/rademacher", models=dict(zip("abcde", outputs, strict=True)))
    found = result["complexity"]
    assert found["value"] == pytest.approx((all_signs(n) @ outputs.T).max(axis=1).mean() / n)
    assert (found["lower"], found["upper"], found["method"]) == (found["value"], found["value"], "exact")
    massart = np.linalg.norm(outputs, axis=1).max() * math.sqrt(2 * math.log(5)) / n
    assert result["upper_bound"] == pytest.approx(massart)


@pytest.mark.parametrize("scale", [1, 1e-180, 1e180])
def test_a_linear_class_is_enumerated_at_any_scale(api, rng, scale):
    features = rng.normal(size=(9, 4))
    result = api.ok("bounds/rademacher", features=features * scale, weight_norm=3)
    expected = 3 * np.linalg.norm(all_signs(9) @ features, axis=1).mean() / 9
    assert result["complexity"]["value"] / scale == pytest.approx(expected)
    assert result["upper_bound"] / scale == pytest.approx(3 * np.linalg.norm(features) / 9)


@pytest.mark.parametrize("n", [17, 1100])
def test_the_monte_carlo_interval_covers_a_random_walk_s_distance(n):
    truth = stats.binom(n, 0.5).expect(lambda heads: abs(2 * heads - n)) / n
    models = {"up": np.ones(n), "down": -np.ones(n)}
    found = [
        rademacher_complexity(models=models, n_resamples=300, seed=seed).complexity for seed in range(200)
    ]
    assert 0.9 <= np.mean([estimate.lower <= truth <= estimate.upper for estimate in found]) <= 0.99


def test_the_order_of_models_changes_nothing(rng):
    a, b, c = rng.normal(size=(3, 40))
    first = rademacher_complexity(models={"a": a, "b": b, "c": c})
    assert first == rademacher_complexity(models={"c": c, "a": a, "b": b})


def test_one_function_has_no_complexity(api, rng):
    result = api.ok("bounds/rademacher", models={"only": rng.normal(size=50)})
    assert (result["complexity"]["value"], result["upper_bound"]) == (0, 0)
    assert api.warnings(result) == {"identical"}


def test_an_unreliable_interval_warns(api, rng):
    few = api.ok("bounds/rademacher", features=rng.normal(size=(20, 2)), weight_norm=1, n_resamples=5)
    assert api.warnings(few) == {"small_sample"}
    assert api.warnings(api.ok("bounds/rademacher", features=np.eye(20), weight_norm=1)) == {"zero_variance"}


def test_bad_input_and_huge_work_are_refused(api):
    assert "/models/b" in api.refused("bounds/rademacher", models={"a": [1, 2], "b": [1]})
    assert "/models" in api.refused("bounds/rademacher", models={})
    assert "/weight_norm" in api.refused("bounds/rademacher", features=[[1]])
    huge = {"models": {"a": [1] * 20_000, "b": [0] * 20_000}, "n_resamples": 10**7}
    assert "max_resampled_rows" in api.refused("bounds/rademacher", status=413, **huge)["detail"]
