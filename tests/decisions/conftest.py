import numpy as np
import pytest

from evalsure.stats.metrics.registry import COMPARABLE

# tests/metrics/test_queries.py shows that the others are compared as a mean of each query's value.
ROW_METRICS = [
    name
    for name, (kind, metric) in COMPARABLE.items()
    if kind.route != "ranking" and "queries" not in metric.reads
]


def draw_request(rng, metric, n, n_models=2, *, disagreement=0.3):
    """A request whose models share some rows' outputs, and differ in quality on the others."""
    kind, definition = COMPARABLE[metric]
    family = kind.route
    noise = rng.standard_normal((n_models + 1, n)) * rng.uniform(0.3, 2, (n_models + 1, 1))
    noise = np.where(rng.random((n_models, n)) < disagreement, noise[1:], noise[0])
    body = {"metric": metric}
    if family == "mean":
        outputs = [noise, np.abs(noise) < 1, np.round(noise), np.exp(noise)][rng.integers(4)]
        body["higher_is_better"] = bool(rng.integers(2))
    elif family == "regression":
        body["y_true"] = 10 + rng.standard_normal(n)
        outputs = body["y_true"] + noise
    else:
        truth = (rng.random(n) < rng.choice([0.1, 0.5])).astype(int)
        body["y_true"] = truth
        outputs = 1 / (1 + np.exp(1 - 2 * truth + noise))
        if family == "classification":
            body["threshold"] = 0.5
        if metric == "expected_cost":
            body["costs"] = [[0, 1], [5, 0]]
    if definition.higher_is_better is None:
        body.setdefault("higher_is_better", True)
    if definition.parameter:
        body["at"] = next(at for at in (0.7, 2, 0.2) if definition.parameter.allows(at))
    if "denominators" in definition.reads:
        body["denominators"] = rng.integers(1, 9, n)
    return body | {"models": {f"m{index}": column for index, column in enumerate(outputs)}}


@pytest.fixture
def request_for(rng):
    return lambda *arguments, **options: draw_request(rng, *arguments, **options)


@pytest.fixture
def only():
    """The one comparison of a result."""

    def pick(result):
        (comparison,) = result["comparisons"]
        return comparison

    return pick
