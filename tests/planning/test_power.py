import math

import numpy as np
import pytest
from scipy import integrate, stats
from statsmodels.stats.power import TTestPower

from evalsure.stats.planning import mcnemar_power, mcnemar_rows, paired_t_power, paired_t_rows

ALTERNATIVES = {"two-sided": "two-sided", "greater": "larger", "less": "smaller"}


def summed_over_disagreements(difference, discordance, n, alpha=0.05):
    totals = np.arange(*stats.binom.ppf([1e-13, 1 - 1e-13], n, discordance) + np.array([0, 1]))
    most, p = stats.binom.isf(alpha / 2, totals, 0.5), (1 + difference / discordance) / 2
    rejects = stats.binom.sf(most, totals, p) + stats.binom.sf(most, totals, 1 - p)
    return stats.binom.pmf(totals, n, discordance) @ rejects


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(
    ("difference", "n"), [(0.9, 2), (0.05, 12), (-0.5, 40), (0.02, 30_000), (5e-4, 10**8)]
)
def test_paired_t_power_against_statsmodels(alternative, difference, n):
    expected = TTestPower().power(difference / 2, n, 0.1, alternative=ALTERNATIVES[alternative])
    assert paired_t_power(difference, 2, n, alpha=0.1, alternative=alternative) == pytest.approx(
        expected, abs=1e-7
    )


def test_paired_t_power_of_a_huge_effect_on_three_rows():
    critical, shift = stats.t.isf(5e-6, 2), 150 * math.sqrt(3)
    expected, _ = integrate.quad(
        lambda z: stats.norm.pdf(z) * -math.expm1(-(((z + shift) / critical) ** 2)), -9, 9
    )
    assert paired_t_power(150, 1, 3, alpha=1e-5) == pytest.approx(expected)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize(("only_a", "only_b"), [(0.4, 0.1), (0.3, 0), (0.2, 0.75)])
def test_mcnemar_power_against_every_table(alternative, only_a, only_b):
    n, cells = 18, [only_a, only_b, 1 - only_a - only_b]
    expected = sum(
        stats.multinomial.pmf([b, total - b, n - total], n, cells)
        for total in range(1, n + 1)
        for b in range(total + 1)
        if stats.binomtest(b, total, alternative=alternative).pvalue <= 0.05
    )
    found = mcnemar_power(only_a - only_b, only_a + only_b, n, alternative=alternative)
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("difference", "discordance", "n", "error"),
    [
        (0.01, 0.07, 6000, 1e-9),
        (0.1, 1, 700, 1e-9),
        (2e-7, 1e-5, 2 * 10**9, 1e-8),
        (0.003, 0.2, 260_000, 1e-5),
    ],
)
def test_mcnemar_power_on_many_rows(difference, discordance, n, error):
    expected = summed_over_disagreements(difference, discordance, n)
    assert mcnemar_power(difference, discordance, n) == pytest.approx(expected, abs=error)


@pytest.mark.parametrize(("difference", "discordance"), [(0.2, 0.25), (0.2, 0.7), (0.22, 0.97), (0.25, 1)])
def test_no_smaller_n_has_mcnemar_s_power_though_it_is_jagged(difference, discordance):
    n = mcnemar_rows(difference, discordance)
    powers = [summed_over_disagreements(difference, discordance, rows) for rows in range(n // 2, n + 1)]
    assert max(powers[:-1]) < 0.8 <= powers[-1]


def test_trillions_of_rows_approach_the_normal_formula():
    normal = (stats.norm.isf(0.0005) + stats.norm.ppf(0.8)) ** 2 * 0.25 / 1e-12
    assert paired_t_rows(1e-6, 0.5, alpha=0.001) == pytest.approx(normal, rel=1e-6)
    assert mcnemar_rows(1e-6, 0.25, alpha=0.001) == pytest.approx(normal, rel=1e-5)


@pytest.mark.parametrize("rows_for", [paired_t_rows, mcnemar_rows])
def test_no_n_helps_where_the_null_is_true_or_nearly(rows_for):
    assert rows_for(0, 0.1) is None
    assert rows_for(1e-300, 0.1) is None
    assert rows_for(-0.01, 0.1, margin=0.01) is None
    assert rows_for(0.01, 0.1, alternative="less") is None


@pytest.mark.parametrize("body", [{"std": 0.3}, {"test": "mcnemar", "discordance": 0.2}])
class TestSolving:
    @pytest.mark.parametrize(("alternative", "sign"), [("two-sided", 1), ("greater", 1), ("less", -1)])
    @pytest.mark.parametrize("margin", [0, 0.02])
    def test_each_unknown_gives_back_the_others(self, api, body, alternative, sign, margin):
        body = body | {"alternative": alternative, "margin": margin}
        n = api.ok("plan/power", **body, difference=sign * 0.03, power=0.9)["n"]
        fewer, enough = (api.ok("plan/power", **body, difference=sign * 0.03, n=rows) for rows in (n - 1, n))
        assert fewer["power"] < 0.9 <= enough["power"]
        assert api.ok("plan/power", **body, n=n, power=enough["power"])["difference"] == pytest.approx(
            sign * 0.03
        )

    def test_a_margin_adds_to_the_difference(self, api, body):
        plain = api.ok("plan/power", **body, difference=0.02, power=0.8)
        assert api.ok("plan/power", **body, difference=-0.005, margin=0.025, power=0.8)["n"] == plain["n"]

    def test_a_true_null_warns(self, api, body):
        result = api.ok("plan/power", **body, difference=0, n=500)
        assert result["power"] <= 0.05 + 1e-12
        assert api.warnings(result) == {"true_null"}


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"std": 1, "n": 10}, "/difference"),
        ({"std": 1, "n": 10, "power": 0.8, "difference": 1}, "/power"),
        ({"std": 1, "n": 10, "power": 0.04}, "/power"),
        ({"std": 1, "n": 1, "difference": 1}, "/n"),
        ({"std": 1, "difference": 0, "power": 0.8}, "/difference"),
        ({"std": 1, "difference": 1, "n": 9, "alpha": 0.95, "alternative": "less"}, "/alpha"),
        ({"discordance": 0.1, "n": 10, "difference": 0.1}, "/std"),
        ({"test": "mcnemar", "std": 1, "n": 10, "difference": 0.1}, "/discordance"),
        ({"test": "mcnemar", "discordance": 0.1, "n": 10, "difference": 0.2}, "/difference"),
        ({"test": "mcnemar", "discordance": 0.1, "n": 10, "power": 0.8}, "/n"),
        ({"test": "mcnemar", "discordance": 0.1, "n": 10, "difference": 0, "margin": 1}, "/margin"),
    ],
)
def test_bad_input_names_its_field(api, body, pointer):
    assert pointer in api.refused("plan/power", **body)


@pytest.mark.parametrize(("n", "wins"), [(n, wins) for n in (7, 12, 21, 30) for wins in (n - 1, n - 2)])
def test_mcnemar_power_counts_a_p_value_that_equals_alpha(api, n, wins):
    alpha = sum(math.comb(n, k) for k in range(wins, n + 1)) / 2**n
    body = {"test": "mcnemar", "difference": 0.8, "discordance": 1, "alternative": "greater"}
    found = api.ok("plan/power", **body, n=n, alpha=alpha)
    assert found["power"] == pytest.approx(stats.binom.sf(wins - 1, n, 0.9))


@pytest.mark.parametrize("spread", [{"std": 0.3}, {"test": "mcnemar", "discordance": 0.1}])
@pytest.mark.parametrize(("looks", "adaptive", "shares"), [(30, False, 30), (6, True, 64), (50, True, 2**50)])
def test_a_test_set_that_is_used_again_is_planned_at_each_looks_alpha(api, spread, looks, adaptive, shares):
    body = {"difference": 0.02, "power": 0.8, **spread}
    plan = api.ok("plan/power", **body, looks=looks, adaptive=adaptive)
    z = stats.norm.isf(0.025 / shares) + stats.norm.ppf(0.8)
    assert plan["alpha_per_look"] == 0.05 / shares
    assert plan["n"] == pytest.approx(spread.get("discordance", 0.09) * (z / 0.02) ** 2, rel=0.04)
    assert "/looks" in api.refused("plan/power", **body, looks=51, adaptive=True)
