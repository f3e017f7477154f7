import itertools

import numpy as np
import pytest
from scipy import stats

from evalsure.stats.significance import wilcoxon_test
from evalsure.stats.significance.differences import Differences
from evalsure.stats.significance.walsh import WalshAverages

SCIPY_ZEROS = {"drop": "wilcox", "pratt": "pratt", "split": "zsplit"}
ALTERNATIVES = ["two-sided", "greater", "less"]


def walsh(values):
    first, second = np.triu_indices(len(values))
    return np.sort((values[first] + values[second]) / 2)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("zero_method", SCIPY_ZEROS)
def test_the_normal_method_matches_scipy(api, rng, zero_method, alternative):
    a, b = rng.integers(0, 7, (2, 300))
    result = api.ok("tests/wilcoxon", a=a, b=b, zero_method=zero_method, alternative=alternative)
    expected = stats.wilcoxon(a, b, SCIPY_ZEROS[zero_method], alternative=alternative, method="asymptotic")
    assert (result["p_value"], result["exact"]) == (pytest.approx(expected.pvalue), False)
    assert result["statistic"] == stats.wilcoxon(a, b, SCIPY_ZEROS[zero_method], alternative="less").statistic


@pytest.mark.parametrize("zero_method", SCIPY_ZEROS)
def test_the_exact_method_matches_enumeration_with_ties_and_zeros(rng, zero_method):
    for _ in range(15):
        d = rng.integers(-3, 5, 10).astype(float)
        ranks = stats.rankdata(abs(d[d != 0])) if zero_method == "drop" else stats.rankdata(abs(d))[d != 0]
        sums = np.array(list(itertools.product([0, 1], repeat=len(ranks)))) @ ranks
        observed = ranks[d[d != 0] > 0].sum()
        less, greater = (sums <= observed).mean(), (sums >= observed).mean()
        found = [
            wilcoxon_test(d, 0 * d, zero_method=zero_method, alternative=x).p_value for x in ALTERNATIVES
        ]
        assert found == [min(1, 2 * min(less, greater)), greater, less]


def test_auto_is_exact_up_to_200_rows_that_differ(rng):
    d = np.concatenate([rng.normal(size=201), np.zeros(50)])
    assert not wilcoxon_test(d, 0 * d).exact
    assert wilcoxon_test(d[1:], 0 * d[1:]).p_value == pytest.approx(
        stats.wilcoxon(d[1:201], method="exact").pvalue
    )


def test_the_exact_method_survives_more_outcomes_than_a_double_counts(rng):
    d = rng.normal(size=1100)
    assert wilcoxon_test(d, 0 * d, method="exact").p_value == pytest.approx(
        stats.wilcoxon(d).pvalue, abs=1e-3
    )


@pytest.mark.parametrize("n", [6, 25, 500])
def test_the_interval_holds_the_shifts_that_scipy_does_not_reject(rng, n):
    d = rng.normal(0.3, 1, n)
    found = wilcoxon_test(d, 0 * d).difference
    assert found.value == pytest.approx(np.median(walsh(d)))
    shifts = [found.lower - 1e-9, found.lower + 1e-9, found.upper - 1e-9, found.upper + 1e-9]
    assert [stats.wilcoxon(d - shift).pvalue <= 0.05 for shift in shifts] == [True, False, False, True]


@pytest.mark.parametrize("zero_method", SCIPY_ZEROS)
def test_with_ties_and_zeros_the_interval_agrees_with_the_p_value_or_says_why_not(rng, zero_method):
    for _ in range(150):
        b = rng.integers(50, 90, rng.integers(6, 40))
        result = wilcoxon_test((b + rng.integers(-2, 4, len(b))) / 100, b / 100, zero_method=zero_method)
        if result.difference.lower > 0 or result.difference.upper < 0:
            assert result.significant
        elif result.significant:
            assert (result.difference.value, result.warnings[-1].code) == (0, "many_ties")


def test_mostly_zeros_keep_a_typical_difference_of_zero(api):
    result = api.ok("tests/wilcoxon", a=[0] * 90 + [1] * 10, b=[0] * 100)
    assert (result["significant"], result["difference"]["value"]) == (True, 0)
    assert api.warnings(result) == {"many_ties"}


def test_too_few_rows_leave_the_interval_open(api):
    result = api.ok("tests/wilcoxon", a=[1, 2, 3, 4, 5], b=[0] * 5)
    assert (result["difference"]["lower"], api.warnings(result)) == (None, {"small_sample"})


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=900),
        lambda rng: rng.normal(size=900).round(1),
        lambda rng: rng.integers(0, 2, 900).astype(float),
        lambda rng: rng.standard_cauchy(900) ** 15,
    ],
)
def test_walsh_averages_are_selected_exactly(rng, draw):
    values = draw(rng)
    expected = walsh(values)
    ranks = [0, len(expected) - 1, *rng.integers(len(expected), size=5).tolist()]
    assert WalshAverages(values).at(ranks) == expected[ranks].tolist()


def test_near_ties_do_not_chain_into_one():
    steps = 1e9 + np.spacing(1e9) * np.arange(100, 1100)
    assert len(set(Differences(steps, np.full(1000, 1e9)).with_exact_ties())) == 1000
