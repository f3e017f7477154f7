"""The percentile bootstrap against SciPy's, to within Monte Carlo error."""

import numpy as np
import pytest
from scipy import stats

from evalsure.stats import parallel
from tests.metrics.cases import ROUTES, assert_sound, ends, request

DRAWS = 2000


def assert_like_scipy(found, units, statistic, rng):
    """`statistic` takes the drawn units' positions along the last axis."""
    expected = stats.bootstrap(
        (np.arange(units),),
        lambda drawn, axis: statistic(drawn),
        n_resamples=DRAWS,
        method="percentile",
        rng=rng,
    )
    assert found["method"] == "percentile_bootstrap"
    assert found["standard_error"] == pytest.approx(expected.standard_error, rel=0.08)
    assert ends(found) == pytest.approx(
        tuple(expected.confidence_interval), abs=0.3 * expected.standard_error
    )


def bootstrap(api, route, name, **body):
    return api.ok(f"metrics/{route}", **body, interval="bootstrap", n_resamples=DRAWS)["metrics"][name]


@pytest.mark.parametrize(
    ("rows", "most"),
    [(40, 1), (2100, 1), (30, 40), (2000, 2)],
    ids=["rows", "poisson", "cells", "poisson counts"],
)
def test_a_mean(api, rng, rows, most):
    x, counts = rng.exponential(size=rows), rng.integers(1, most + 1, rows)
    each = np.repeat(x, counts)
    found = bootstrap(api, "mean", "mean", values=x, counts=counts)
    assert_like_scipy(found, len(each), lambda drawn: each[drawn].mean(axis=-1), rng)


@pytest.mark.parametrize("n_groups", [25, 2000])
def test_whole_groups_are_drawn_with_their_weights(api, rng, n_groups):
    groups = np.repeat(np.arange(n_groups), rng.integers(1, 6, n_groups))
    x, w = rng.normal(rng.normal(size=n_groups)[groups], 0.3), rng.uniform(0.1, 2, len(groups))
    sums, masses = np.bincount(groups, w * x), np.bincount(groups, w)
    found = bootstrap(api, "mean", "mean", values=x, groups=groups, weights=w)
    assert_like_scipy(
        found, n_groups, lambda drawn: sums[drawn].sum(axis=-1) / masses[drawn].sum(axis=-1), rng
    )


def test_cells_stand_for_rows(api, rng):
    truth, predicted = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [120, 20, 15, 60], axis=1)
    found = bootstrap(api, "classification", "f1", y_true=truth, y_pred=predicted)
    assert_like_scipy(
        found, 215, lambda d: 2 * (truth * predicted)[d].sum(-1) / (truth + predicted)[d].sum(-1), rng
    )


@pytest.mark.parametrize("digits", [0, 1, 9])
def test_runs_of_one_class_stand_for_rows(api, rng, digits):
    truth = rng.random(150) < 0.3
    scores = rng.normal(truth * 1.0).round(digits)

    def area(drawn):
        positives = truth[drawn].sum(axis=-1)
        ranks = (stats.rankdata(scores[drawn], axis=-1) * truth[drawn]).sum(axis=-1)
        return (ranks - positives * (positives + 1) / 2) / positives / (150 - positives)

    assert_like_scipy(bootstrap(api, "scores", "roc_auc", y_true=truth, y_score=scores), 150, area, rng)


@pytest.mark.parametrize("route", ROUTES)
def test_the_seed_alone_decides_the_bytes(api, rng, monkeypatch, route):
    body = request(route, rng, 2500, "weights") | {"interval": "bootstrap", "n_resamples": 450}

    def reply(cores, seed):
        monkeypatch.setattr(parallel, "usable_cores", lambda: cores)
        return api.send(f"metrics/{route}", body | {"seed": seed}).body

    assert reply(1, 7) == reply(4, 7) != reply(1, 8)


def test_resamples_without_a_class_are_reported(api):
    result = api.ok(
        "metrics/classification", confusion_matrix=[[30, 0, 1], [1, 30, 0], [0, 0, 1]], interval="bootstrap"
    )
    assert any(
        w["message"].startswith("class 2") and "of the resamples" in w["message"] for w in result["warnings"]
    )
    assert_sound(result)


def test_too_few_resamples_warn(api, rng):
    result = api.ok("metrics/mean", values=rng.normal(size=99), interval="bootstrap", n_resamples=50)
    assert "few_resamples" in api.warnings(result)


def test_classes_too_many_to_bootstrap_say_so(api):
    result = api.ok(
        "metrics/classification", y_true=[0, 1], y_pred=[0, 1], labels=range(1001), interval="bootstrap"
    )
    assert result["per_class"][0]["recall"]["method"] == "clopper_pearson"
    assert "interval_unused" in api.warnings(result)
