import pytest

from evalsure.reports.numbers import Digits, p_value, percent
from evalsure.schemas.base import Estimate


def estimate(value, lower, upper):
    return Estimate(value=value, lower=lower, upper=upper, confidence=0.95, standard_error=None, method="t")


def as_number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize(
    ("ends", "shown"),
    [
        ((0.956140, 0.92081, 0.97877), "0.956 (0.921 to 0.979)"),
        ((0.956140, 0.95574, 0.95654), "0.95614 (0.95574 to 0.95654)"),
        ((3041.7, 2480.2, 3711.9), "3,042 (2,480 to 3,712)"),
        ((2.5e-20, 1.25e-20, 4e-20), "2.50e−20 (1.25e−20 to 4.00e−20)"),
        ((1e300, -1.7e308, 1.7e308), "1.00e+300 (−1.70e+308 to 1.70e+308)"),
        ((0.5, None, None), "0.500 (no interval)"),
        ((0.5, 0.25, None), "0.500 (0.250 to ∞)"),
        ((None, None, None), "undefined"),
    ],
)
def test_digits_follow_the_uncertainty(ends, shown):
    assert Digits.fitting([estimate(*ends)]).estimate(estimate(*ends)) == shown


def test_rounding_never_reaches_or_crosses_zero_or_the_margin(rng):
    digits = Digits(3, signed=True, thresholds=(-0.01,))
    for mark in (0, -0.01):
        for step in rng.choice([-1, 1], 200) * 10 ** rng.uniform(-16, -2, 200):
            shown = as_number(digits.number(float(mark + step)))
            assert shown != mark
            assert (shown > mark) == (step > 0)


def test_a_p_value_stays_on_its_side_of_alpha():
    assert [p_value(p, 0.05) for p in (0.05004, 0.04996, 0.3, 1e-9, None)] == [
        "0.05004",
        "0.04996",
        "0.300",
        "< 0.0001",
        "–",
    ]
    assert as_number(p_value(2e-9, alpha=1e-9)) == 2e-9


def test_a_level_is_not_rounded_to_certainty():
    assert [percent(level) for level in (0.95, 0.9, 0.975, 0.99999)] == ["95%", "90%", "97.5%", "99.999%"]
