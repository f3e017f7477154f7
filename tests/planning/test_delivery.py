"""A planned n, tried on the routes that it was planned for."""

import numpy as np
import pytest

TRIALS = 600
THREE_ERRORS = 3 * (0.8 * 0.2 / TRIALS) ** 0.5


def test_the_t_test_has_its_planned_power(api, rng):
    n = api.ok("plan/power", difference=1.5, std=2, power=0.8)["n"]
    found = [api.ok("tests/paired-t", a=a, b=[0] * n)["significant"] for a in rng.normal(1.5, 2, (TRIALS, n))]
    assert np.mean(found) == pytest.approx(0.8, abs=THREE_ERRORS)


@pytest.mark.parametrize(("only_a", "only_b", "margin"), [(0.12, 0.03, 0), (0.03, 0.03, 0.03)])
def test_mcnemar_has_its_planned_power(api, rng, only_a, only_b, margin):
    body = {"difference": only_a - only_b, "discordance": only_a + only_b, "margin": margin}
    n = api.ok("plan/power", test="mcnemar", power=0.8, **body)["n"]
    tables = rng.multinomial(n, [0.7, only_a, only_b, 0.3 - only_a - only_b], TRIALS).reshape(-1, 2, 2)
    found = [api.ok("tests/mcnemar", table=table) for table in tables]
    concluded = [test["difference"]["lower"] > -margin if margin else test["significant"] for test in found]
    assert np.mean(concluded) == pytest.approx(0.8, abs=THREE_ERRORS)


@pytest.mark.parametrize(
    ("guess", "draw"),
    [
        ({"proportion": 0.92}, lambda rng, n: rng.random(n) < 0.92),
        ({"std": 0.4}, lambda rng, n: rng.normal(0, 0.4, n)),
    ],
)
def test_the_default_interval_has_its_planned_width(api, rng, guess, draw):
    n = api.ok("plan/validation-size", half_width=0.04, **guess)["n"]
    found = [api.ok("metrics/mean", values=draw(rng, n))["metrics"]["mean"] for _ in range(100)]
    arms = [max(mean["upper"] - mean["value"], mean["value"] - mean["lower"]) for mean in found]
    assert np.median(arms) == pytest.approx(0.04, rel=0.04)
