import numpy as np
import pytest
from scipy import stats

from evalsure.routers.decisions import router


def table(wins, losses, ties, **terms):
    models = {"new": [1, 0, 1], "old": [0, 1, 1]}
    return {
        "models": models,
        "counts": [wins, losses, ties],
        "higher_is_better": True,
        "baseline": "old",
    } | terms


@pytest.mark.parametrize(
    ("body", "gate", "says"),
    [
        (table(60, 20, 900), "pass", "'new' is better"),
        (table(20, 60, 900), "fail", "'new' is worse"),
        (table(5, 0, 900), "inconclusive", "chance can't quite be ruled out"),
        (table(20, 20, 900), "inconclusive", "doesn't make them equal"),
        (table(20, 20, 900, margin=0.03), "pass", "within the margin of 0.03"),
        (table(20, 60, 900, margin=0.1), "pass", "'new' is worse, but by at most"),
        (table(20, 60, 900, margin=0.035), "inconclusive", "can't tell whether by more than the margin"),
        (
            table(60, 20, 900, worst_acceptable=0.995),
            "fail",
            "worse than the worst acceptable value of 0.995",
        ),
        (table(60, 20, 900, worst_acceptable=0.98), "inconclusive", "not shown to clear"),
    ],
)
def test_the_gate_and_the_summary_tell_one_story(api, body, gate, says):
    result = api.ok("compare", **body)
    assert result["gate"] == gate
    assert says in result["summary"]
    assert "'old'" in result["summary"]


def test_a_model_that_leads_is_not_called_worse(api):
    result = api.ok("compare", **table(25, 20, 900, margin=0.02))
    (reason,) = result["gate_reasons"]
    assert reason.startswith("The data rules out that 'new' is worse than 'old' by more than the margin")
    assert reason.endswith("in favour of 'new'.")
    assert "worse" not in result["summary"]


def test_doubt_about_a_models_own_interval_reaches_the_summary_only_where_it_decides(api):
    shared = stats.chi2.ppf(np.linspace(0.005, 0.995, 60), 1)
    body = {"models": {"a": shared, "b": shared + np.linspace(-1, 1, 60)}, "higher_is_better": False}
    order = np.random.default_rng(0).permutation(60)
    body["models"] = {name: column[order] for name, column in body["models"].items()}
    assert "small_sample" in api.warnings(api.ok("compare", **body))
    assert "with care" not in api.ok("compare", **body)["summary"]
    assert "with care" in api.ok("compare", **body, worst_acceptable=3)["summary"]


def test_a_slice_that_is_worse_fails_a_model_that_is_better_overall(api):
    body = table(0, 0, 0) | {"models": {"new": [1, 0, 1], "old": [0, 1, 1]}, "counts": [300, 30, 50]}
    result = api.ok("compare", **body, slices={"region": ["north", "south", "south"]})
    assert (result["comparisons"][0]["verdict"], result["gate"]) == ("better", "fail")
    assert "'south'" in result["summary"]
    assert "'south'" in result["gate_reasons"][0]


def test_a_pass_owns_up_to_slices_that_it_cannot_vouch_for(api):
    result = api.ok("compare", **table(300, 2, 50), slices={"region": ["north", "south", "south"]})
    assert result["gate"] == "pass"
    assert "can't tell for 1 of 2" in result["summary"]


def test_models_held_to_a_limit_share_alpha(api):
    models = {name: np.arange(200) < hits for name, hits in {"a": 190, "b": 188, "c": 185}.items()}
    result = api.ok("compare", models=models, higher_is_better=True, worst_acceptable=0.875)
    expected = stats.binomtest(190, 200).proportion_ci(1 - 0.05 / 3)
    assert result["ranking"][0]["estimate"]["lower"] == pytest.approx(expected.low)
    assert [entry["acceptable"] for entry in result["ranking"]] == [True, True, None]
    assert result["gate"] == "inconclusive"


def test_the_baseline_is_not_held_to_the_limit(api):
    assert api.ok("compare", **table(300, 0, 700, worst_acceptable=0.9))["gate"] == "pass"


def test_warnings_do_not_grow_with_the_pairs(api, rng):
    losses = rng.pareto(1.2, 2000)
    result = api.ok("compare", models={f"m{i}": losses for i in range(20)}, higher_is_better=False)
    codes = [warning["code"] for warning in result["warnings"]]
    assert (len(result["comparisons"]), codes.count("identical"), codes.count("heavy_tails")) == (190, 1, 1)
    assert "extreme rows" in result["summary"]
    assert len(result["summary"]) < 600


@pytest.mark.parametrize("operation", router.operations, ids=lambda operation: operation.id)
def test_the_documented_example_is_answered(api, operation):
    assert api.ok(operation.path.removeprefix("/v1/"), **operation.example)["summary"]
