import math

import numpy as np
import pytest
from scipy import optimize

from evalsure.stats.bounds import mean_bound, sequential_bound


def published_bets(values, horizon, tail):
    """Waudby-Smith and Ramdas's plug-in bets, one value at a time."""
    total, squares, bets = 0.5, 0.25, []
    for t, value in enumerate(values, 1):
        bets.append(math.sqrt(2 * math.log(1 / tail) / (squares / t * horizon(t))))
        total += value
        squares += (value - total / (t + 1)) ** 2
    return np.array(bets)


def published_lower(values, bets, tail):
    def surplus(mean):
        factors = 1 + np.minimum(bets[: len(values)], 0.75 / mean) * (values - mean)
        return np.log(factors).cumsum().max() + math.log(tail)

    return optimize.brentq(surplus, 1e-30, 1, xtol=1e-15, maxiter=500) if surplus(1e-30) > 0 else 0.0


@pytest.mark.parametrize("n", [8, 300, 70_000])
def test_betting_is_the_root_of_the_capital_rounded_outward(rng, n):
    values = rng.beta(2, 5, n)
    result = mean_bound(values, method="betting", seed=3)
    shuffled = np.random.RandomState(3).permutation(values)
    bets = published_bets(shuffled, lambda t: n, 0.025)
    assert 0 <= published_lower(shuffled, bets, 0.025) - result.lower < 2e-6
    assert 0 <= result.upper - (1 - published_lower(1 - shuffled, bets, 0.025)) < 2e-6


def test_betting_holds_on_sorted_values_and_beats_bernstein(rng):
    samples = np.sort(rng.beta(2, 18, (200, 300)))
    found = [mean_bound(values, method="betting") for values in samples]
    assert np.mean([not bound.lower <= 0.1 <= bound.upper for bound in found]) <= 0.05
    assert found[0].upper < mean_bound(samples[0], method="empirical_bernstein").upper


def test_a_mean_finer_than_any_grid_stays_inside(rng):
    result = mean_bound(0.123456789 + rng.uniform(-1e-9, 1e-9, 200_000), method="betting")
    assert result.lower < 0.123456789 < result.upper < result.lower + 1e-4


def test_every_point_of_the_path_is_the_running_intersection_rounded_outward(rng):
    values = rng.beta(1, 3, 120)
    path = sequential_bound(values, delta=0.1).path
    bets = published_bets(values, lambda t: t * math.log(1 + t), 0.05)
    lowers = np.array([published_lower(values[:t], bets, 0.05) for t in path.n])
    uppers = np.array([1 - published_lower(1 - values[:t], bets, 0.05) for t in path.n])
    assert path.n == list(range(1, 121))
    for slack in (lowers - path.lower, path.upper - uppers):
        assert (slack >= 0).all()
        assert (slack <= (uppers - lowers) / 200).all()


@pytest.mark.parametrize("n", [1, 501, 40_000])
def test_the_path_narrows_and_ends_at_the_result(api, rng, n):
    result = api.ok("bounds/sequential", values=rng.integers(1, 6, n), low=1, high=5)
    path = result["path"]
    assert len(path["n"]) == min(n, 500)
    assert (path["n"][-1], path["lower"][-1], path["upper"][-1]) == (n, result["lower"], result["upper"])
    assert path["lower"] == sorted(path["lower"])
    assert path["upper"] == sorted(path["upper"], reverse=True)
    assert result["lower"] < 3 < result["upper"]
    assert api.warnings(result) == ({"vacuous"} if n == 1 else set())


def test_looking_after_every_flip_fails_less_often_than_delta():
    """All 2¹⁰ sequences, so the probability is exact for each coin."""
    flips = 1.0 * (np.arange(1024)[:, None] >> np.arange(10) & 1)
    found = [sequential_bound(values, side="lower", delta=0.3).lower for values in flips]
    coins, heads = np.linspace(0.01, 0.99, 99)[:, None], flips.sum(axis=1)
    failures = (coins**heads * (1 - coins) ** (10 - heads) * (coins < found)).sum(axis=1)
    assert 0.15 < failures.max() <= 0.3


def test_a_changed_mean_withdraws_the_bounds(api, rng):
    values = np.concatenate([rng.random(1000) < 0.9, rng.random(3000) < 0.4])
    result = api.ok("bounds/sequential", values=values)
    assert api.warnings(result) == {"drift", "vacuous"}
    assert (result["lower"], result["upper"]) == (0, 1)
    assert 1000 < result["contradicted_at"] < 2000
    before = result["path"]["n"].index(result["contradicted_at"]) - 1
    assert 0.8 < result["path"]["lower"][before] < result["path"]["upper"][before] < 1


def test_a_mean_that_leaves_the_bounds_warns_before_they_cross(api):
    result = api.ok("bounds/sequential", values=[1, 0] * 200 + [0] * 160)
    assert result["mean"] < result["lower"] < result["upper"]
    assert (api.warnings(result), result["contradicted_at"]) == ({"drift"}, None)


def test_a_value_outside_the_range_is_refused(api):
    assert "/values/2" in api.refused("bounds/sequential", values=[0, 1, 2])
