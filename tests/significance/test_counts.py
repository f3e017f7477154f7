import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar

from evalsure.stats.significance import Question, mcnemar_evidence


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(("wins", "losses"), [(0, 1), (5, 5), (14, 6), (3, 400), (50_500, 50_000)])
def test_sign_matches_scipy(api, wins, losses, alternative):
    result = api.ok("tests/sign", wins=wins, losses=losses, ties=3, alternative=alternative)
    expected = stats.binomtest(wins, wins + losses, alternative=alternative)
    assert result["p_value"] == pytest.approx(expected.pvalue, rel=1e-9, abs=0)
    rate = result["win_rate"]
    interval = stats.binomtest(wins, wins + losses).proportion_ci(rate["confidence"])
    assert (rate["lower"], rate["upper"]) == pytest.approx(tuple(interval))


def test_sign_takes_huge_counts(api):
    wins, losses = 2**51 + 10**8, 2**51
    expected = 2 * stats.norm.sf(10**8 / np.sqrt(wins + losses))
    assert api.ok("tests/sign", wins=wins, losses=losses)["p_value"] == pytest.approx(expected)


def test_a_p_value_equal_to_alpha_is_significant(api):
    assert api.ok("tests/sign", wins=7, losses=1, alpha=18 / 256)["significant"]


def test_ties_are_split_or_given_out_by_seed(api):
    record = {"wins": 9, "losses": 2, "ties": 101}
    split = api.ok("tests/sign", **record, tie_method="split")
    assert (split["statistic"], split["n"], split["ties"]) == (59, 111, 101)
    drawn = [api.ok("tests/sign", **record, tie_method="random", seed=seed) for seed in (1, 1, 2, 3, 4)]
    assert drawn[0] == drawn[1]
    assert {result["n"] for result in drawn} == {112}
    assert len({result["statistic"] for result in drawn}) > 1


def test_on_losses_a_lower_value_is_a_win(api):
    result = api.ok("tests/sign", a=[0] * 9 + [2], b=[1] * 10, higher_is_better=False)
    assert (result["positive"], result["win_rate"]["value"], result["better"]) == (1, 0.9, "a")


@pytest.mark.parametrize(("only_a", "only_b"), [(8, 6), (0, 9), (40, 40), (130, 61)])
def test_mcnemar_matches_statsmodels_and_the_binomial(api, only_a, only_b):
    table = [[50, only_a], [only_b, 7]]
    methods = ("exact", "mid_p", "chi2", "score")
    p = {method: api.ok("tests/mcnemar", table=table, method=method)["p_value"] for method in methods}
    coin, fewer = stats.binom(only_a + only_b, 0.5), min(only_a, only_b)
    assert p["exact"] == pytest.approx(mcnemar(table).pvalue)
    assert p["mid_p"] == pytest.approx(2 * coin.cdf(fewer) - coin.pmf(fewer))
    assert p["chi2"] == pytest.approx(1 if only_a == only_b else mcnemar(table, exact=False).pvalue)
    assert p["score"] == pytest.approx(mcnemar(table, exact=False, correction=False).pvalue)


@pytest.mark.parametrize(("only_a", "only_b", "n"), [(8, 6, 228), (0, 5, 20), (0, 0, 30), (70, 3, 80)])
def test_tangos_ends_are_where_the_score_test_starts_to_reject(only_a, only_b, n):
    interval = mcnemar_evidence(only_a, only_b, n, Question()).difference
    for end, z in ((interval.lower, 1.959964), (interval.upper, -1.959964)):

        def deviance(q, end=end):
            return -stats.multinomial.logpmf(
                [only_a, only_b, n - only_a - only_b], n, [q + end, q, 1 - 2 * q - end]
            )

        q = optimize.fminbound(deviance, max(0, -end), (1 - end) / 2, xtol=1e-10)
        assert (only_a - only_b - n * end) / np.sqrt(n * (2 * q + end * (1 - end))) == pytest.approx(
            z, rel=1e-5
        )


def test_tangos_interval_keeps_its_digits_at_the_largest_count():
    n, z = 2**53, stats.norm.isf(0.025)
    assert mcnemar_evidence(0, 0, n, Question()).difference.upper == pytest.approx(
        z * z / (n + z * z), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("alpha", [0.05, 1e-4, 1e-8])
def test_the_interval_can_be_made_to_agree_with_the_exact_test(alpha):
    for only_a in range(45):
        for only_b in (0, 1, 4, 20):
            found = mcnemar_evidence(only_a, only_b, 100, Question(alpha), agree_about_zero=True)
            assert (found.difference.lower > 0 or found.difference.upper < 0) == (found.p_value <= alpha)


def test_an_interval_that_disagrees_with_the_p_value_is_flagged(api):
    result = api.ok("tests/mcnemar", table=[[50, 7], [1, 5]])
    assert result["difference"]["lower"] > 0
    assert (result["significant"], api.warnings(result)) == (False, {"borderline"})


def test_mcnemars_three_forms_agree(api, example):
    data = example("breast_cancer")
    truth, a, b = (np.array(data[name]) for name in ("y_true", "logistic", "tree"))
    right_a, right_b = a == truth, b == truth
    table = [[int((x & y).sum()) for y in (right_b, ~right_b)] for x in (right_a, ~right_a)]
    result = api.ok("tests/mcnemar", y_true=truth, a=a, b=b)
    assert result["table"] == table
    assert result == api.ok("tests/mcnemar", a=right_a, b=right_b) == api.ok("tests/mcnemar", table=table)


def test_labels_are_matched_by_name_where_a_model_never_predicts_one(api):
    result = api.ok("tests/mcnemar", y_true=["cat", "dog", "emu"], a=["dog"] * 3, b=["Cat", "dog", "emu"])
    assert result["table"] == [[1, 0], [1, 1]]
    assert "similar_labels" in api.warnings(result)


@pytest.mark.parametrize("n", [1, 5, 1000])
def test_tangos_interval_where_one_model_wins_every_row(api, n):
    # With no row left to agree on, the score test is Wilson's for n of n.
    lower = api.ok("tests/mcnemar", table=[[0, n], [0, 0]])["difference"]["lower"]
    assert lower == pytest.approx(2 * n / (n + 1.959963985**2) - 1)
