from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_matches_scipy_and_statsmodels(api, rng, alternative):
    tables = [rng.integers(0, size, (2, 2)) + np.eye(2, dtype=int) for size in (3, 10, 100, 5000) * 8]
    for table in [*tables, np.array([[35, 0], [1900, 100]]), np.array([[5, 0], [7, 0]])]:
        result = api.ok("tests/proportions", table=table, alternative=alternative)
        assert result["p_value"] == pytest.approx(stats.fisher_exact(table, alternative).pvalue, 1e-8, 1e-300)
        (hits_a, hits_b), (n_a, n_b) = table[:, 0], table.sum(axis=1)
        alpha = 0.05 if alternative == "two-sided" else 0.1
        ends = confint_proportions_2indep(hits_a, n_a, hits_b, n_b, method="newcomb", alpha=alpha)
        assert (result["difference"]["lower"], result["difference"]["upper"]) == pytest.approx(ends)
        exact = stats.binomtest(hits_b, n_b).proportion_ci(1 - alpha)
        assert (result["rate_b"]["lower"], result["rate_b"]["upper"]) == pytest.approx(exact)


def test_a_mirror_image_table_counts_as_extreme(api):
    tail = sum(Fraction(comb(40, x) * comb(40, 40 - x), comb(80, 40)) for x in range(13))
    assert api.ok("tests/proportions", table=[[12, 28], [28, 12]])["p_value"] == pytest.approx(
        float(2 * tail)
    )


@pytest.mark.parametrize(("n", "method"), [(10**8, "fisher_exact"), (10**14, "fisher_normal")])
def test_huge_counts_agree_with_chi_square(api, n, method):
    table = [[n + 3 * int(n**0.5), n], [2 * n, 2 * n]]
    result = api.ok("tests/proportions", table=table)
    expected = stats.chi2_contingency(np.array(table, float)).pvalue
    assert (result["method"], result["p_value"]) == (method, pytest.approx(expected, rel=1e-3))


def test_rare_hits_among_huge_counts_are_binomial(api):
    result = api.ok("tests/proportions", table=[[3, 10**15], [12, 10**15]])
    assert result["p_value"] == pytest.approx(stats.binomtest(3, 15).pvalue)
    assert api.ok("tests/proportions", table=[[10**6, 0], [0, 10**6]])["p_value"] == 0


def test_rows_give_the_tables_answer(api):
    rows = api.ok("tests/proportions", a=[True] * 9 + [False], b=[1] * 5 + [0] * 12, higher_is_better=False)
    assert rows == api.ok("tests/proportions", table=[[9, 1], [5, 12]], higher_is_better=False)
    assert rows["better"] == "b"


def test_says_when_the_interval_and_the_p_value_disagree(api):
    result = api.ok("tests/proportions", table=[[14, 6], [7, 13]])
    assert result["difference"]["lower"] > 0
    assert (result["significant"], api.warnings(result)) == (False, {"borderline"})


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"a": [35, 0], "b": [1, 0]}, "/a/0"),
        ({"table": [[1, 2, 3], [4, 5, 6]]}, "/table"),
        ({"table": [[3, 4], [0, 0]]}, "/table/1"),
        ({"table": [[0.9, 0.1], [8, 2]]}, "/table/0/0"),
        ({"a": [1, 0]}, "/b"),
    ],
)
def test_refusals(api, body, pointer):
    assert pointer in api.refused("tests/proportions", **body)


def test_welch_sends_hits_and_misses_here(api):
    assert "use_proportions" in api.warnings(api.ok("tests/welch", a=[1] * 35, b=[1] * 190 + [0] * 10))
    assert "use_proportions" not in api.warnings(api.ok("tests/welch", a=[1, 0, 1], b=[1, 0.5, 0]))
