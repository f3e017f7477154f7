"""What holds for every registered metric. A new one fails here until it is listed in KNOWN."""

import math

import numpy as np
import pytest

from evalsure.stats.intervals.bootstrap import Resamples
from evalsure.stats.labels import Labels
from evalsure.stats.metrics import Predictions, Probabilities, Residuals, Scores, Values
from evalsure.stats.metrics.classes import Classes
from evalsure.stats.samples import Sampling
from tests.metrics.cases import (
    DESIGNS,
    METRICS,
    ROUTES,
    ask,
    assert_same,
    assert_sound,
    expanded,
    request,
    take,
    values,
    without,
)

# In which designs `influence` is the exact leave-one-unit-out change.
ALWAYS, ROUGHLY, NEVER = DESIGNS, [None], []
KNOWN = {
    "classification": dict.fromkeys(
        [
            *("error", "accuracy", "balanced_accuracy", "macro_precision", "macro_recall", "macro_f1"),
            *("weighted_f1", "mcc", "kappa", "expected_cost"),
            *("tpr", "fnr", "tnr", "fpr", "precision", "recall", "npv", "f1"),
            *("fbeta", "weighted_kappa", "selection_rate"),
        ],
        ALWAYS,
    ),
    "scores": {
        "roc_auc": ["", "counts", "weights"],
        "average_precision": ["", "counts"],
        "brier": ALWAYS,
        "log_loss": ALWAYS,
        "ece": NEVER,
        **dict.fromkeys(["tpr_at_fpr", "fpr_at_tpr", "precision_at_recall"], NEVER),
    },
    "probabilities": {
        "log_loss": ALWAYS,
        "brier": ALWAYS,
        "top_k_accuracy": ALWAYS,
        "roc_auc": ["", "counts", "weights"],
        "ece": NEVER,
    },
    "regression": dict.fromkeys(
        ["mse", "rmse", "mae", "mape", "r2", "bias", "pinball", "wape", "pearson"], ALWAYS
    )
    | {"median_absolute_error": NEVER, "spearman": ROUGHLY},
    "mean": {"mean": ALWAYS, "ratio": ALWAYS, "median": NEVER, "quantile": NEVER, "trimmed_mean": ROUGHLY},
}
# These move from row to row in jumps, which copies of the same rows don't smooth.
JUMPY = ("median_absolute_error", "median", "quantile", "tpr_at_fpr", "fpr_at_tpr", "precision_at_recall")

pytestmark = pytest.mark.parametrize("route", ROUTES)


def statistics(route, body):
    n = len(body.get("y_true", body.get("values")))
    groups = Labels.of(body["groups"]) if "groups" in body else None
    sample = Sampling(counts=body.get("counts"), weights=body.get("weights"), groups=groups).sample_of(
        rows=range(n)
    )
    if route == "classification":
        costs = np.array(body["costs"], float)
        data = Predictions(body["y_true"], body["y_pred"], Classes([0, 1, 2]), sample, 1, costs)
    elif route == "scores":
        data = Scores.of(Labels.of(body["y_true"]), body["y_score"], sample)
    elif route == "probabilities":
        data = Probabilities(body["y_true"], body["y_proba"], sample)
    elif route == "regression":
        data = Residuals.of(body["y_true"], body["y_pred"], sample)
    else:
        data = Values(body["values"], sample, denominators=body["denominators"])
    return {name: metric.with_at(body.get("at")).of(data) for name, metric in METRICS[route].items()}


def test_each_metric_is_known_and_computed(api, rng, route):
    assert set(KNOWN[route]) == set(METRICS[route]) == set(ask(api, route, request(route, rng))["metrics"])


def test_a_metric_alone_is_the_same(api, rng, route):
    body = request(route, rng)
    for name, estimate in ask(api, route, body)["metrics"].items():
        idle = {"at", "denominators"} - set(METRICS[route][name].fields)
        assert ask(api, route, without(body, *idle), metrics=[name])["metrics"] == {name: estimate}


@pytest.mark.parametrize("design", DESIGNS)
def test_row_order_does_not_matter(api, rng, route, design):
    body = request(route, rng, design=design)
    assert_same(ask(api, route, take(body, rng.permutation(60))), ask(api, route, body))


@pytest.mark.parametrize("n", [6, 9, 60])
def test_names_of_classes_and_groups_do_not_matter(api, rng, route, n):
    body = request(route, rng, n, "groups")
    renamed = body | {"groups": [f"g{99 - group}" for group in body["groups"]]}
    if route not in ("regression", "mean"):
        names, order = np.array(["z", "a", "m"]), [1, 2, 0]
        renamed |= {name: names[body[name]] for name in ("y_true", "y_pred", "pos_label") if name in body}
        if "labels" in body:
            renamed["labels"] = names[order]
        if "costs" in body:
            renamed["costs"] = np.array(body["costs"])[order][:, order]
        if "y_proba" in body:
            renamed["y_proba"] = body["y_proba"][:, order]
    # The classes come in another order too, which is what weighted kappa is about.
    assert_same(*(without(ask(api, route, one)["metrics"], "weighted_kappa") for one in (renamed, body)))


@pytest.mark.parametrize("interval", ["auto", "wilson", "t", "delong"])
@pytest.mark.parametrize("design", ["", "weights", "groups", "weights groups"])
def test_counts_equal_expanded_rows(api, rng, route, design, interval):
    body = request(route, rng, design=design) | {"interval": interval}
    body |= {"counts": rng.integers(0, 5, 60), "slices": {"part": rng.integers(2, size=60)}}
    assert_same(ask(api, route, body), ask(api, route, expanded(body)))


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
def test_counts_may_total_2_to_the_53(api, rng, route, interval):
    body = request(route, rng, 64) | {"interval": interval, "n_resamples": 400}
    huge = ask(api, route, body, counts=[2**47] * 64)
    large = ask(api, route, body, counts=[2**17] * 64)
    assert huge["n"] == 2**53
    # These count whole rows, so that copies of the rows move them.
    by_rank = ("quantile", "trimmed_mean")
    assert_same(without(values(huge), *by_rank), without(values(ask(api, route, body)), *by_rank))
    assert_sound(huge)
    for name, estimate in without(huge["metrics"], *JUMPY).items():
        width, wider = (e["upper"] - e["lower"] for e in (estimate, large["metrics"][name]))
        assert width * 2**15 == pytest.approx(wider, rel=0.01 if interval == "auto" else 0.25), name


@pytest.mark.parametrize("factor", [1e-180, 3e180])
@pytest.mark.parametrize("interval", ["auto", "t", "bootstrap"])
def test_the_scale_of_weights_does_not_matter(api, rng, route, factor, interval):
    body = request(route, rng, design="weights") | {"interval": interval, "n_resamples": 100}
    scaled = ask(api, route, body, weights=body["weights"] * factor)
    assert_same(scaled["metrics"], ask(api, route, body)["metrics"])


@pytest.mark.parametrize("design", DESIGNS)
def test_rows_without_weight_change_nothing(api, rng, route, design):
    body, kept = request(route, rng, design=design), rng.random(60) < 0.7
    zeroed = ask(api, route, body, weights=body.get("weights", 2.5) * kept)
    assert_same(zeroed["metrics"], ask(api, route, take(body, kept))["metrics"])


@pytest.mark.parametrize("design", ["", "counts", "groups"])
def test_repeated_weights_give_what_nearly_equal_ones_do(api, rng, route, design):
    body, weights = request(route, rng, 301, design), rng.choice([1, 2.7, 0.13], 301)
    jittered = ask(api, route, body, weights=weights * rng.normal(1, 1e-12, 301))
    assert_same(ask(api, route, body, weights=weights), jittered)


def test_equal_weights_are_no_weights(api, rng, route):
    body = request(route, rng)
    assert ask(api, route, body, weights=[0.1] * 60)["metrics"] == ask(api, route, body)["metrics"]


@pytest.mark.parametrize("interval", ["auto", "bootstrap"])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_slice_is_the_route_on_its_rows(api, rng, route, design, interval):
    body = request(route, rng, design=design) | {"interval": interval, "n_resamples": 50}
    part = np.array(["b", "a"])[rng.integers(2, size=60)]
    body["weights"] = body.get("weights", 1.0) * np.where(part == "a", 1e-200, 1.0)
    result = ask(api, route, body, slices={"part": part})
    assert [(s["by"], s["slice"]) for s in result["slices"]] == [("part", "a"), ("part", "b")]
    for found in result["slices"]:
        alone = ask(api, route, take(body, part == found["slice"]))
        assert found["n"] == alone["n"]
        assert_same(found["metrics"], alone["metrics"])


@pytest.mark.parametrize("interval", ["auto", "wilson", "t", "delong", "bootstrap"])
@pytest.mark.parametrize("n", [1, 2, 4, 20])
def test_intervals_hold_their_value_and_nulls_are_explained(api, rng, route, n, interval):
    for design in DESIGNS:
        body = request(route, rng, n, design) | {"interval": interval, "n_resamples": rng.choice([1, 60])}
        if "weights" in body:
            body["weights"][1:] *= rng.choice([0, 1e-170, 1, 1], n - 1)
        result = ask(api, route, body, confidence=rng.choice([1e-300, 0.5, 0.95, 0.95, 1 - 1e-16]))
        assert_sound(result)
        for name, estimate in result["metrics"].items():
            metric = METRICS[route][name]
            assert estimate["lower"] is None or estimate["lower"] >= metric.low
            assert estimate["upper"] is None or estimate["upper"] <= metric.high


def test_more_confidence_widens_the_interval(api, rng, route):
    body = request(route, rng)
    narrow, wide = (ask(api, route, body, confidence=level)["metrics"] for level in (0.8, 0.99))
    for name in narrow:
        assert wide[name]["lower"] <= narrow[name]["lower"] < narrow[name]["upper"] < wide[name]["upper"]


@pytest.mark.parametrize("design", ["", "weights"])
def test_a_resample_is_the_value_on_its_masses(rng, route, design):
    body = request(route, rng, design=design)
    drawn = rng.multinomial(60, np.full(60, 1 / 60), 3).astype(float)
    for name, statistic in statistics(route, body).items():
        resampled = statistic.resampled(Resamples(drawn * statistic.sample.row_weight))
        expected = [statistics(route, expanded(body | {"counts": c.astype(int)}))[name].value for c in drawn]
        assert resampled == pytest.approx(expected, rel=1e-10), name


@pytest.mark.parametrize("design", DESIGNS)
def test_influence_is_the_fall_without_each_unit(rng, route, design):
    body = request(route, rng, 40, design)
    whole = statistics(route, body)
    groups = next(iter(whole.values())).sample.unit_of if "groups" in design else None
    units, counts = np.arange(40) if groups is None else groups, body.get("counts", np.ones(40, int))
    left_out = []
    for unit in range(units.max() + 1):
        rest = counts - (units == unit) * (1 if groups is None else counts)
        left_out.append(statistics(route, take(body | {"counts": rest}, rest > 0)))
    for name, statistic in whole.items():
        falls = np.array([statistic.value - rest[name].value for rest in left_out])
        if design in KNOWN[route][name]:
            assert statistic.influence == pytest.approx(falls, abs=1e-10), name
        elif KNOWN[route][name]:
            assert math.hypot(*statistic.influence) == pytest.approx(math.hypot(*falls), rel=0.2), name


def test_influence_keeps_its_digits_among_huge_counts(rng, route):
    body = request(route, rng, 64)
    huge, large = (statistics(route, body | {"counts": np.full(64, 2.0**k)}) for k in (47, 17))
    for name in without(huge, *JUMPY):
        scale = np.abs(large[name].influence).max()
        assert huge[name].influence * 2**30 == pytest.approx(large[name].influence, abs=1e-4 * scale), name
