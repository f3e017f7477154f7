"""Seeded requests for every metrics route, and helpers to reshape and compare them."""

import math

import numpy as np

from evalsure.stats.metrics import registry

# The metrics of queries and of judges have suites of their own, since their units aren't the rows.
# So have those of splits.
METRICS = {
    route: {
        name: metric for name, metric in metrics.items() if not {"queries", "train_risk"} & {*metric.reads}
    }
    for route, metrics in registry.METRICS.items()
    if route not in ("ranking", "judged")
}
ROUTES = list(METRICS)
PER_ROW = ("y_true", "y_pred", "y_score", "y_proba", "values", "denominators", "groups", "counts", "weights")
DESIGNS = ["", "counts", "weights", "groups", "counts weights groups"]


def request(route, rng, n=60, design=""):
    """A request that every metric of the route applies to."""
    if route == "classification":
        truth = rng.integers(3, size=n)
        predicted = np.where(rng.random(n) < 0.6, truth, rng.integers(3, size=n))
        costs = [[0, 1, 4], [2, 0, 1], [7, 3, 0]]
        body = {"y_true": truth, "y_pred": predicted, "labels": [0, 1, 2], "pos_label": 1, "costs": costs}
    elif route == "scores":
        truth = rng.integers(2, size=n)
        scores = 1 / (1 + np.exp(-rng.normal(truth - 0.5)))
        body = {"y_true": truth, "y_score": scores.round(2).clip(0.01, 0.99), "pos_label": 1}
    elif route == "probabilities":
        truth = rng.integers(3, size=n)
        raw = rng.gamma(1 + 2 * np.eye(3)[truth])
        body = {"y_true": truth, "y_proba": raw / raw.sum(axis=1, keepdims=True), "labels": [0, 1, 2]}
    elif route == "regression":
        truth = rng.normal(20, 3, n)
        body = {"y_true": truth, "y_pred": truth + rng.normal(0.3, 1.5, n)}
    elif route == "mean":
        body = {"values": rng.exponential(size=n), "denominators": rng.uniform(1, 3, n)}
    else:
        raise AssertionError(f"No case for the route {route}")
    columns = {
        "counts": rng.integers(1, 5, n),
        "weights": rng.uniform(0.2, 3, n),
        "groups": rng.integers(max(1, n // 4), size=n),
    }
    body["metrics"] = list(METRICS[route])
    if any(metric.parameter for metric in METRICS[route].values()):
        body["at"] = 0.37
    return body | {name: columns[name] for name in design.split()}


def take(body, rows):
    taken = {name: np.asarray(value)[rows] if name in PER_ROW else value for name, value in body.items()}
    if "slices" in body:
        taken["slices"] = {name: np.asarray(column)[rows] for name, column in body["slices"].items()}
    return taken


def without(body, *names):
    return {name: value for name, value in body.items() if name not in names}


def expanded(body):
    """In a shuffled order, since copies side by side are dependent rows."""
    rows = np.repeat(np.arange(len(body["counts"])), body["counts"])
    return without(take(body, np.random.default_rng(0).permutation(rows)), "counts")


def ask(api, route, body, **more):
    return api.ok(f"metrics/{route}", **body | more)


def values(result):
    return {name: estimate["value"] for name, estimate in result["metrics"].items()}


def ends(estimate):
    return estimate["lower"], estimate["upper"]


def leaves(tree, path=""):
    if not isinstance(tree, dict | list):
        return {path: tree}
    children = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {name: leaf for key, child in children for name, leaf in leaves(child, f"{path}/{key}").items()}


def assert_same(first, second, rel=1e-8):
    found, expected = leaves(first), leaves(second)
    assert found.keys() == expected.keys()
    for path, leaf in expected.items():
        both_floats = isinstance(leaf, float) and isinstance(found[path], float)
        is_close = both_floats and math.isclose(found[path], leaf, rel_tol=rel, abs_tol=1e-12)
        assert is_close or found[path] == leaf, (path, found[path], leaf)


def assert_sound(result):
    """Every interval holds its value, and every null or missing width has a warning that names it."""
    for part in (result, *result["slices"]):
        for name, estimate in part["metrics"].items():
            _assert_explained(estimate, part["warnings"], (name, "Every row"))
    for row in result.get("per_class", []):
        for name in ("precision", "recall", "f1"):
            _assert_explained(row[name], result["warnings"], (f"class {row['label']!r}",))


def _assert_explained(estimate, warnings, subjects):
    codes = {w["code"] for w in warnings if any(s in w["message"].split(": ")[0] for s in subjects)}
    value, (lower, upper) = estimate["value"], ends(estimate)
    if None in estimate.values():
        assert codes & {"undefined", "small_sample", "few_resamples"}, (subjects, estimate, warnings)
    if value is None:
        assert "undefined" in codes
        assert (lower, upper, estimate["standard_error"]) == (None, None, None)
        return
    assert lower is None or lower <= value
    assert upper is None or value <= upper
    assert lower is None or lower != upper or "zero_variance" in codes, (subjects, estimate, warnings)
