import itertools
import tracemalloc

import numpy as np
import pytest
from scipy import stats

from evalsure.stats import parallel
from evalsure.stats.labels import Labels
from evalsure.stats.significance import permutation_test
from evalsure.stats.significance.subsets import Subsets


@pytest.mark.parametrize("grouped", [False, True])
def test_all_flips_match_enumeration_in_integers(rng, grouped):
    groups = np.sort(np.r_[np.arange(9), rng.integers(0, 9, 20)]) if grouped else np.arange(9)
    for _ in range(20):
        b, d = rng.integers(50, 95, len(groups)), rng.integers(-2, 4, len(groups))
        totals = np.array(list(itertools.product([1, -1], repeat=9))) @ np.bincount(groups, d)
        less, greater = (totals <= d.sum()).mean(), (totals >= d.sum()).mean()
        expected = {"less": less, "greater": greater, "two-sided": min(1, 2 * min(less, greater))}
        for alternative, p_value in expected.items():
            labels = Labels.of(groups) if grouped else None
            found = permutation_test((b + d) / 100, b / 100, groups=labels, alternative=alternative)
            assert found.p_value == p_value


def test_all_flips_are_used_just_when_they_fit(api):
    body = {"a": list(range(1, 9)), "b": [0] * 8}
    assert [api.ok("tests/permutation", **body, n_resamples=n)["exact"] for n in (255, 256)] == [False, True]


def test_one_huge_row_does_not_blur_the_small_ones():
    a, b = np.array([1e15 + 64, *[1e-3] * 7]), np.array([1e15, *[0.0] * 7])
    assert permutation_test(a, b, alternative="greater").p_value == 1 / 256


def test_sampled_flips_count_ties_as_hits(rng):
    b, d = rng.integers(50, 95, 700), np.zeros(700)
    d[rng.choice(700, 30, replace=False)] = [1] * 18 + [-1] * 12
    found = permutation_test((b + d) / 100, b / 100, alternative="greater", n_resamples=40_000)
    assert found.p_value == pytest.approx(stats.binom.sf(17, 30, 0.5), abs=0.007)


def test_sampled_flips_approach_the_t_test(rng):
    a, b = rng.normal(size=(2, 3000))
    found, expected = permutation_test(a, b), stats.ttest_rel(a, b)
    assert found.p_value == pytest.approx(expected.pvalue, abs=0.03)
    interval = (found.difference.lower, found.difference.upper)
    assert interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.003)


@pytest.mark.parametrize("n", [20, 64, 65, 513, 700])
def test_every_member_is_in_half_of_the_subsets(n):
    subsets = Subsets(start=0, size=4000, seed=1)
    sums, sizes = subsets.sums(np.ones(n))
    assert (sums == sizes).all()
    for member in (0, n // 2, n - 1):
        assert subsets.sums(np.arange(n) == member)[0].mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(("n", "n_groups"), [(10, None), (80, None), (200, 25)])
def test_the_interval_holds_the_shifts_that_the_same_flips_do_not_reject(rng, n, n_groups):
    d = rng.exponential(size=n)
    groups = Labels.of(rng.integers(0, n_groups, n)) if n_groups else None
    found = permutation_test(d, 0 * d, groups=groups).difference
    shifts = [found.lower - 1e-9, found.lower + 1e-9, found.upper - 1e-9, found.upper + 1e-9]
    verdicts = [permutation_test(d - shift, 0 * d, groups=groups).significant for shift in shifts]
    assert verdicts == [True, False, False, True]


def test_the_result_depends_on_the_seed_and_not_on_the_cores(rng, monkeypatch):
    a, b = rng.normal(size=(2, 1000))
    results = []
    for cores in (1, 4):
        monkeypatch.setattr(parallel, "usable_cores", lambda cores=cores: cores)
        results.append(permutation_test(a, b))
    assert results[0] == results[1] != permutation_test(a, b, seed=1)


def test_too_few_draws_are_pointed_out(api):
    result = api.ok("tests/permutation", a=list(range(1, 41)), b=[0] * 40, n_resamples=19)
    assert (result["p_value"], api.warnings(result)) == (0.1, {"few_resamples"})


@pytest.mark.parametrize("n", [21, 30])
def test_a_draw_keeps_one_number(rng, monkeypatch, n):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 1)
    a, b = rng.normal(size=(2, n))
    tracemalloc.start()
    try:
        permutation_test(a, b, n_resamples=2**21)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 12 * 2**21


def test_empty_draws_count_as_ties_and_stay_out_of_the_interval():
    # A draw of five rows is empty one time in 32, which is the only way to reach the observed mean.
    d = np.array([1.0, 2, 4, 8, 16])
    found = [
        permutation_test(d, 0 * d, n_resamples=31, alpha=0.3, alternative="greater", seed=seed)
        for seed in range(200)
    ]
    assert np.mean([test.p_value for test in found]) == pytest.approx((1 + 31 / 32) / 32, rel=0.1)
    assert all(1 <= test.difference.lower <= test.difference.upper <= 16 for test in found)
