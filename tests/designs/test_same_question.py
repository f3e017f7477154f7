"""The same question gets the same verdict, however it is put."""

import numpy as np
import pytest

GATED = {"baseline": "old"}


def verdict(api, **body):
    result = api.ok("compare", **body, **GATED)
    (found,) = result["comparisons"]
    return result["gate"], found["verdict"], pytest.approx(found["p_adjusted"])


@pytest.mark.parametrize("margin", [0, 0.03])
def test_right_and_wrong_on_any_scale_in_any_form(api, rng, margin):
    seen = set()
    for wins, losses in [(12, 4), *rng.integers(0, 22, (25, 2))]:
        order = rng.permutation(200)
        new, old = (
            np.repeat(cells, [wins, losses, 30, 170 - wins - losses])[order]
            for cells in ([1, 0, 0, 1], [0, 1, 0, 1])
        )
        scores, truth = {"models": {"new": new, "old": old}, "higher_is_better": True}, np.ones(200, int)
        expected = verdict(api, **scores, margin=margin)
        seen.add(expected[1])
        for low, high in ((0, 100), (-1, 1)):
            models = {name: np.where(column, high, low) for name, column in scores["models"].items()}
            assert (
                verdict(api, models=models, higher_is_better=True, margin=margin * (high - low)) == expected
            )
        assert verdict(api, **scores, margin=margin, groups=order) == expected
        assert verdict(api, **scores, margin=margin, low=0, high=1) == expected
        assert verdict(api, **scores, margin=margin, tasks=truth) == expected
        for metric in ("accuracy", "error", "brier"):
            assert (
                verdict(api, models=scores["models"], y_true=truth, metric=metric, margin=margin) == expected
            )
    assert seen >= {"better", "inconclusive"}


@pytest.mark.parametrize("design", ["", "weights", "groups", "times"])
def test_mse_rmse_and_r2_at_a_margin_of_0(api, rng, design):
    seen = set()
    for n in rng.integers(8, 120, 20):
        truth = rng.normal(0, 3, n)
        models = {"new": rng.normal(truth, rng.uniform(0.6, 1.5)), "old": rng.normal(truth)}
        columns = {"weights": rng.random(n), "groups": np.arange(n) // 2, "times": np.arange(n)}
        body = {"y_true": truth, "models": models} | {name: columns[name] for name in design.split()}
        expected = verdict(api, **body, metric="mse")
        seen.add(expected[1])
        assert verdict(api, **body, metric="rmse") == verdict(api, **body, metric="r2") == expected
    assert len(seen) > 1


def test_one_rare_loss_among_zeros_is_not_a_two_valued_scale(api):
    result = api.ok("metrics/mean", values=[0, 3.7], counts=[99, 1])
    assert result["metrics"]["mean"]["method"] == "skew_corrected_t"
    assert "small_sample" in api.warnings(result)


@pytest.mark.parametrize("metric", ["accuracy", "f1", "macro_f1", "roc_auc"])
def test_a_share_of_a_flawless_baseline_is_a_plain_margin(api, metric):
    truth = np.arange(400) % 2
    body = {"y_true": truth, "models": {"new": truth, "old": truth}, "metric": metric}
    for margin, gate in ((0.005, "inconclusive"), (0.03, "pass")):
        assert (
            verdict(api, **body, relative_margin=margin)[0] == verdict(api, **body, margin=margin)[0] == gate
        )


@pytest.mark.parametrize("declared", [{}, {"low": 0, "high": 1}])
def test_right_and_wrong_against_partial_credit_either_way_round(api, rng, declared):
    whole = rng.integers(2, size=80).astype(float)
    models = {"whole": whole, "partial": np.where(rng.random(80) < 0.2, 0.5, whole)}
    first, second = (
        api.ok("compare", models=models, baseline=name, higher_is_better=True, **declared)["comparisons"][0]
        for name in models
    )
    one, other = first["difference"], second["difference"]
    assert (one["lower"], one["upper"]) == pytest.approx((-other["upper"], -other["lower"]))
    assert (one["method"] == "gaffke") == bool(declared)


@pytest.mark.parametrize("scale", [1, 100])
def test_terms_that_decide_nothing_hold_the_gate_in_percent_too(api, rng, scale):
    models = {name: scale * rng.integers(2, size=200) for name in ("new", "old")}
    for terms in ({"margin": 0.6 * scale}, {"margin": 0.3 * scale, "worst_acceptable": 90 * scale}):
        result = api.ok("compare", models=models, higher_is_better=False, **terms, **GATED)
        assert result["held_by"] == ["wide_margin"]


@pytest.mark.parametrize("metric", ["kappa", "weighted_kappa"])
def test_rounding_names_no_winner_among_models_that_ignore_the_rows(api, rng, metric):
    for n in rng.integers(20, 300, 10):
        models = {"new": np.zeros(n, int), "old": np.full(n, 2)}
        for design in ({}, {"weights": rng.random(n)}, {"groups": np.arange(n) // 3}):
            body = {"y_true": rng.integers(3, size=n), "models": models, "metric": metric}
            assert verdict(api, **body, **design) == ("inconclusive", "inconclusive", 1)


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2", "wape", "pearson"])
@pytest.mark.parametrize("design", ["", "tasks", "groups"])
def test_a_copy_with_other_rounding_is_no_constant_lead(api, rng, metric, design):
    for _ in range(4):
        truth = rng.normal(5, 1, 120)
        old = rng.normal(truth)
        body = {"y_true": truth, "models": {"new": old + 1e4 - 1e4, "old": old}, "alpha": 1e-4}
        columns = dict.fromkeys(design.split(), np.arange(120) % 6)
        assert verdict(api, **body, **columns, metric=metric)[1] in ("inconclusive", "non_inferior")
