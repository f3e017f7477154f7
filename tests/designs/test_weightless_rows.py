"""In a comparison too, a row with a weight of 0 counts in `n` and nowhere else."""

import numpy as np
import pytest
from scipy import signal

FILL = 9.97e36


def numbers(result):
    estimates = [result["comparisons"][0]["difference"], *(one["estimate"] for one in result["ranking"])]
    return [result["effective_n"], *(one[key] for one in estimates for key in ("value", "lower", "upper"))]


@pytest.mark.parametrize("metric", ["mae", "rmse", "r2", "wape", "pearson"])
@pytest.mark.parametrize("design", ["times", "groups", "tasks"])
def test_masked_rows_that_hold_a_fill_value_change_nothing(api, rng, metric, design):
    truth, kept = rng.normal(5, 2, 400), np.arange(400) % 2 == 0
    models = {name: truth + signal.lfilter([1], [1, -0.9], rng.normal(size=400)) for name in ("new", "old")}
    models["new"][~kept] = FILL
    column = np.arange(400) // {"times": 1, "groups": 8, "tasks": 200}[design]
    columns = {"y_true": truth, "weights": kept * rng.uniform(1, 2, 400), design: column}
    masked = api.ok("compare", metric=metric, baseline="old", models=models, **columns)
    models, columns = ({name: one[kept] for name, one in each.items()} for each in (models, columns))
    alone = api.ok("compare", metric=metric, baseline="old", models=models, **columns)
    assert (masked["n"], masked["n_times"]) == (400, alone["n_times"])
    assert numbers(masked) == pytest.approx(numbers(alone))
    assert set(api.warnings(masked)) == set(api.warnings(alone))


@pytest.mark.parametrize(
    ("metric", "at", "expected"), [("quantile", 0.7, 7.2), ("trimmed_mean", 0.3, 14 / 3)]
)
def test_weights_that_only_leave_rows_out_keep_the_plain_definition(api, metric, at, expected):
    body = {"models": {"new": [1, 2, 4, 8, 16, 99]}, "weights": [3, 3, 3, 3, 3, 0], "worst_acceptable": 0}
    result = api.ok("compare", **body, metric=metric, at=at, higher_is_better=True)
    assert result["ranking"][0]["estimate"]["value"] == pytest.approx(expected)


def test_times_are_counted_before_they_are_pooled(api, rng):
    body = {"models": {"new": rng.random(33_000).round(1)}, "times": np.arange(33_000)}
    assert api.ok("compare", **body, worst_acceptable=0, higher_is_better=True)["n_times"] == 33_000


def test_a_class_with_no_weight_counts_in_its_own_task_alone(api):
    body = {"y_true": [0, 1, 2, 0, 1], "weights": [1, 2, 0, 1, 2], "tasks": list("aaabb")}
    result = api.ok("metrics/classification", **body, y_pred=body["y_true"], metrics=["macro_f1"])
    values = [part["metrics"]["macro_f1"]["value"] for part in (*result["slices"], result)]
    assert values == pytest.approx([2 / 3, 1, 5 / 6])
