import mpmath
import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from evalsure.stats.guards import effective_trials
from evalsure.stats.intervals.binomial import clopper_pearson, wilson
from evalsure.stats.intervals.bounded import beta_end


def at_most(successes, trials, p):
    """The binomial distribution function, summed term by term in high precision."""
    with mpmath.workdps(40):
        p = mpmath.mpf(float(p))
        term = total = (1 - p) ** trials
        for k in range(successes):
            term *= p / (1 - p) * (trials - k) / (k + 1)
            total += term
        return total


@pytest.mark.parametrize(("formula", "method"), [(clopper_pearson, "beta"), (wilson, "wilson")])
@pytest.mark.parametrize("trials", [1, 2, 17, 1200])
@pytest.mark.parametrize("tail", [0.25, 0.025, 1e-6])
def test_every_count_matches_statsmodels(formula, method, trials, tail):
    successes = np.arange(trials + 1)
    lower, upper = formula(successes, trials, tail)
    expected = proportion_confint(successes, trials, 2 * tail, method)
    np.testing.assert_allclose([lower, upper], expected, rtol=1e-8, atol=1e-15)
    assert (lower[0], upper[-1]) == (0, 1)


@pytest.mark.parametrize("successes", [1, 998, 999, 1000, 1001])
@pytest.mark.parametrize("trials", [10**4, 10**9, 2**53])
def test_each_end_leaves_exactly_the_tail(successes, trials):
    lower, upper = clopper_pearson(successes, trials, 0.025)
    assert float(at_most(successes, trials, upper)) == pytest.approx(0.025, rel=1e-5)
    assert float(1 - at_most(successes - 1, trials, lower)) == pytest.approx(0.025, rel=1e-5)


@pytest.mark.parametrize("misses", [999, 1000])
def test_failures_mirror_successes(misses):
    lower, upper = clopper_pearson(10**9 - misses, 10**9, 0.025)
    assert 1 - np.array([upper, lower]) == pytest.approx(np.array(clopper_pearson(misses, 10**9, 0.025)))


@pytest.mark.parametrize("successes", [1e9 - 5, 1e9 + 5, 1e12, 2.0**51])
def test_huge_counts_meet_the_normal_limit(successes):
    exact, normal = clopper_pearson(successes, 3 * successes, 0.025), wilson(successes, 3 * successes, 0.025)
    assert np.subtract(exact, 1 / 3) == pytest.approx(np.subtract(normal, 1 / 3), rel=1e-4)


def test_the_beta_interval_is_close_to_the_exact_one_for_a_proportion():
    p, n = 0.9, 200
    lower = beta_end(p, p * (1 - p) / n, p / (n + 1), 0.025, upper=False)
    upper = beta_end(p, p * (1 - p) / n, (1 - p) / (n + 1), 0.025, upper=True)
    assert (lower, upper) == pytest.approx(proportion_confint(180, n, method="beta"), abs=5e-4)


def test_effective_trials_lean_on_the_worst_case_when_events_are_few():
    assert effective_trials(0.5, 0.25 / 5000, at_least=50, at_most=1e4) == pytest.approx(5000, rel=0.01)
    assert effective_trials(1.0, 0.0, at_least=50, at_most=1e4) == 50
