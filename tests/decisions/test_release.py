"""Several checks, one verdict."""

import numpy as np
import pytest

ROW = np.arange(400)
TRUTH = ROW // 2 % 2
SHARED = {
    "y_true": TRUTH,
    "models": {"old": (TRUTH + 1 + np.sin(ROW**2)) / 3, "new": (TRUTH + 1 + np.sin(ROW**2) * 0.7) / 3},
    "baseline": "old",
}
CHECKS = {
    "pass": {"metric": "roc_auc", "require": "better"},
    "inconclusive": {"metric": "accuracy", "threshold": 0.5, "worst_acceptable": 0.76},
    "fail": {"metric": "brier", "worst_acceptable": 0.01},
}


def named(*outcomes):
    return [{"name": f"check {outcome}", **CHECKS[outcome]} for outcome in outcomes]


@pytest.mark.parametrize("outcomes", [["pass"], ["pass", "inconclusive"], ["pass", "inconclusive", "fail"]])
def test_the_gate_is_the_worst_checks_and_each_is_what_compare_gives(api, outcomes):
    result = api.ok("gate", **SHARED, checks=named(*outcomes))
    assert result["gate"] == outcomes[-1]
    assert result["summary"].split("'")[1] == f"check {outcomes[-1]}"
    for check, outcome in zip(result["checks"], outcomes, strict=True):
        assert check["gate"] == outcome
        assert check["result"] == api.ok("compare", **SHARED, **CHECKS[outcome])


def test_a_default_goes_only_to_the_checks_that_can_use_it(api):
    latency = {"old": 100 + np.sin(ROW**2), "new": 104 + np.cos(ROW**2)}
    own = [
        {"metric": "roc_auc"},
        {"metric": "recall", "slices": {"half": ROW % 2}},
        {"models": latency, "relative_margin": 0.1},
        {"metric": "mse", "margin": 0},
    ]
    defaults = {
        "threshold": 0.5,
        "pos_label": 1,
        "margin": 0.1,
        "higher_is_better": False,
        "slice_margin": 0.3,
    }
    taken = [
        "y_true pos_label margin",
        "y_true threshold pos_label margin slice_margin",
        "higher_is_better",
        "y_true",
    ]
    checks = [{"name": str(index), **fields} for index, fields in enumerate(own)]
    result = api.ok("gate", **SHARED, **defaults, checks=checks)
    for check, fields, names in zip(result["checks"], own, taken, strict=True):
        used = {name: (SHARED | defaults)[name] for name in ("models", "baseline", *names.split())}
        assert check["result"] == api.ok("compare", **used | fields)


def test_a_hold_leads_the_summary_and_a_check_can_lift_it(api):
    checks = [*named("pass"), {"name": "loose", "metric": "roc_auc", "margin": 0.5}]
    result = api.ok("gate", **SHARED, checks=checks)
    assert (result["gate"], result["held_by"]) == ("inconclusive", ["wide_margin"])
    assert result["summary"].startswith("In 'loose': The gate is held by wide_margin.")
    checks[1]["allow"] = ["wide_margin"]
    assert api.ok("gate", **SHARED, hold_on=["wide_margin"], checks=checks)["gate"] == "pass"


@pytest.mark.parametrize(
    ("defaults", "second", "pointer"),
    [
        ({}, {"margin": "wide"}, "/checks/1/margin"),
        ({}, {"margin": 3}, "/checks/1/margin"),
        ({}, {"margn": 0.1}, "/checks/1/margn"),
        ({}, {"models": {"old": [0.5, "x"]}}, "/checks/1/models/old/1"),
        ({}, {"name": "check pass"}, "/checks/1/name"),
        ({"baseline": None}, {}, "/checks/1/baseline"),
        ({"threshold": 0.5}, {}, "/threshold"),
        ({"at": 0.5}, {}, "/at"),
        ({"slice_rule": "non_inferior"}, {}, "/slice_rule"),
        ({"metric": "ece"}, {}, "/metric"),
        ({"margin": -1}, {}, "/margin"),
    ],
)
def test_an_error_points_at_its_place(api, defaults, second, pointer):
    checks = [*named("pass"), {"name": "second", "metric": "brier"} | second]
    assert pointer in api.refused("gate", **SHARED | defaults, checks=checks)


def test_defaults_that_a_generated_client_sends_are_accepted(api):
    usual = {"margin": 0, "slice_rule": "not_worse", "looks": 1, "seed": 4, "n_resamples": 10, "allow": []}
    assert api.ok("gate", **SHARED, **usual, checks=named("pass"))["gate"] == "pass"


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_report_puts_what_blocks_first_and_keeps_names_as_text(api, format):
    checks = named("pass", "inconclusive", "fail")
    checks[0]["name"] += " <script>"
    page = api.send("gate", SHARED | {"checks": checks}, format).body.decode()
    assert "<!-- evalsure gate: fail -->" in page[:60]
    lines = page[page.index("Needs") :]
    assert lines.index("check fail") < lines.index("check inconclusive") < lines.index("check pass")
    assert "<script>" not in page


def test_a_checks_models_come_under_the_limit(api):
    check = {"name": "wide", "models": {f"m{index}": [0] for index in range(1001)}}
    assert "max_models" in api.refused("gate", 413, baseline="m0", checks=[check])["detail"]
