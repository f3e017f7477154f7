"""What a gate may ask for: a better model, a relative margin, sound slices, and a share of alpha."""

import numpy as np
import pytest
from scipy import stats

NOISE = stats.norm.ppf(np.random.default_rng(1).permutation(np.linspace(0.0025, 0.9975, 200)))
OLD = 100 + 10 * np.random.default_rng(2).permutation(NOISE)


def scores(shift, **fields):
    models = {"old": OLD, "new": OLD + shift + NOISE}
    return {"models": models, "higher_is_better": True, "baseline": "old"} | fields


def regions(small=(1, 8, 30, 11), **fields):
    """Wins, losses, and rows that both get right and wrong, in a large slice and a small one."""
    return {
        "models": {"new": [1, 0, 1, 0] * 2, "old": [0, 1, 1, 0] * 2},
        "counts": [90, 10, 450, 50, *small],
        "slices": {"region": ["large"] * 4 + ["small"] * 4},
        "higher_is_better": True,
        "baseline": "old",
        "margin": 0.02,
    } | fields


@pytest.mark.parametrize(
    ("shift", "gate"), [(0.5, "pass"), (0.0, "inconclusive"), (-0.5, "fail"), (-1, "fail")]
)
def test_better_is_required(api, shift, gate):
    assert api.ok("compare", **scores(shift, margin=1, require="better"))["gate"] == gate


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("higher_is_better", [True, False])
@pytest.mark.parametrize(
    ("share", "verdict"), [(0.05, "non_inferior"), (0.1, "inconclusive"), (0.15, "worse")]
)
def test_a_relative_margin_is_students_test_against_the_worsened_baseline(
    api, only, sign, higher_is_better, share, verdict
):
    old, worse = sign * OLD, -1 if higher_is_better else 1
    models = {"old": old, "new": old + worse * share * 100 + NOISE}
    body = {"models": models, "higher_is_better": higher_is_better, "baseline": "old"}
    one = only(api.ok("compare", **body, relative_margin=0.1))
    expected = stats.ttest_rel(models["new"], old + worse * 0.1 * OLD).confidence_interval()
    assert (one["against_margin"]["lower"], one["against_margin"]["upper"]) == pytest.approx(expected)
    assert one["verdict"] == verdict
    assert one["difference"] == only(api.ok("compare", **body))["difference"]


@pytest.mark.parametrize(("looks", "adaptive", "shares"), [(30, False, 30), (6, True, 64), (50, True, 2**50)])
def test_each_look_gets_its_share_of_alpha(api, only, looks, adaptive, shares):
    result = api.ok("compare", **scores(0.17, looks=looks, adaptive=adaptive, worst_acceptable=50))
    reach = stats.t.isf(0.025 / shares, 199) * stats.sem(NOISE)
    assert (result["gate"], result["alpha_per_look"]) == ("inconclusive", 0.05 / shares)
    assert only(result)["difference"]["lower"] == pytest.approx(0.17 - reach)
    assert result["ranking"][0]["acceptable"]
    assert api.ok("compare", **scores(0.17))["gate"] == "pass"


@pytest.mark.parametrize(
    ("fields", "gate"),
    [
        ({}, "pass"),
        ({"slice_rule": "non_inferior"}, "inconclusive"),
        ({"slice_rule": "non_inferior", "slice_margin": 0.33}, "pass"),
        ({"slice_rule": "non_inferior", "slice_margin": 0.33, "looks": 100}, "inconclusive"),
        ({"slice_worst_acceptable": 0.8}, "fail"),
        ({"slice_worst_acceptable": 0.8, "looks": 1000}, "fail"),
        ({"slice_worst_acceptable": 0.6}, "pass"),
        ({"slice_worst_acceptable": 0.6, "slice_rule": "non_inferior", "slice_margin": 0.33}, "inconclusive"),
        ({"worst_acceptable": 0.8}, "pass"),
        ({"small": (0, 10, 30, 10), "looks": 1000}, "fail"),
    ],
)
def test_the_rules_for_slices(api, fields, gate):
    result = api.ok("compare", **regions(**fields))
    assert result["gate"] == gate
    assert "'small'" in result["summary"] or "looks" in fields


def test_with_a_baseline_the_floor_is_said_to_be_overall(api):
    assert "slice_worst_acceptable" in api.ok("compare", **regions(worst_acceptable=0.8))["summary"]


def test_without_a_baseline_the_floor_holds_in_each_slice_but_no_task(api):
    right, region = np.arange(240) >= 24, ["east"] * 24 + ["west"] * 216
    body = {"models": {"m": right}, "higher_is_better": True}
    result = api.ok("compare", **body, worst_acceptable=0.7, slices={"region": region})
    east = result["slices"][0]["ranking"][0]
    assert (result["gate"], east["acceptable"], result["ranking"][0]["acceptable"]) == ("fail", False, True)
    assert east["estimate"]["upper"] == pytest.approx(1 - (0.025 / 2) ** (1 / 24))
    assert "'east'" in result["summary"]
    assert api.ok("compare", **body, worst_acceptable=0.3, tasks=region)["gate"] == "pass"
    assert api.ok("compare", **body, slice_worst_acceptable=0.3, tasks=region)["gate"] == "fail"


@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"margin": 1, "relative_margin": 0.1}, "/relative_margin"),
        ({"baseline": None, "relative_margin": 0.1}, "/relative_margin"),
        ({"baseline": None, "require": "better"}, "/require"),
        ({"baseline": None, "looks": 2}, "/looks"),
        ({"looks": 51, "adaptive": True}, "/looks"),
        ({"slice_rule": "non_inferior"}, "/slice_rule"),
        ({"slice_margin": 0}, "/slice_margin"),
        ({"slice_worst_acceptable": 0}, "/slice_worst_acceptable"),
    ],
)
def test_a_term_that_could_change_nothing_is_refused(api, fields, pointer):
    assert pointer in api.refused("compare", **scores(0) | fields)


def test_terms_at_their_defaults_are_accepted_anywhere(api):
    usual = {"require": "non_inferior", "slice_rule": "not_worse", "looks": 1, "adaptive": False, "allow": []}
    assert api.ok("compare", **scores(0, baseline=None), **usual)["gate"] is None
