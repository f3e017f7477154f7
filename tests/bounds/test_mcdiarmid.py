import math

import pytest


@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_epsilon_follows_the_norm_of_the_differences(api, scale):
    result = api.ok("bounds/mcdiarmid", differences=[3 * scale, 4 * scale], side="lower", delta=math.exp(-2))
    assert result["epsilon"] / scale == pytest.approx(5)


def test_a_mean_s_differences_give_hoeffding_s_bound(api):
    hoeffding = api.ok("bounds/mean", n=250, mean=1, high=5, method="hoeffding")["epsilon"]
    assert api.ok("bounds/mcdiarmid", n=250, difference=5 / 250)["epsilon"] == pytest.approx(hoeffding)


def test_epsilon_gives_the_probability_of_both_tails(api):
    result = api.ok("bounds/mcdiarmid", n=100, difference=0.1, epsilon=1.5)
    assert result["delta"] == pytest.approx(2 * math.exp(-4.5))


def test_a_deviation_that_the_function_cannot_make_is_vacuous(api):
    assert api.warnings(api.ok("bounds/mcdiarmid", n=1, difference=1)) == {"vacuous"}


def test_a_constant_never_deviates(api):
    result = api.ok("bounds/mcdiarmid", differences=[0, 0], epsilon=0.1)
    assert (result["delta"], api.warnings(result)) == (0, {"zero_variance"})


def test_a_negative_difference_is_refused(api):
    assert "/differences/1" in api.refused("bounds/mcdiarmid", differences=[1, -1])
