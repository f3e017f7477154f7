"""No part of a result contradicts another, whatever is asked."""

import numpy as np
import pytest

from evalsure.stats.codes import HOLDING
from tests.decisions.conftest import ROW_METRICS

ROUNDS = 25


def signed_ends(estimate, result):
    if estimate["lower"] is None or estimate["upper"] is None:
        return None
    ends = (estimate["lower"], estimate["upper"])
    assert ends[0] <= estimate["value"] <= ends[1]
    return ends if result["higher_is_better"] else (-ends[1], -ends[0])


def has_a_claim(estimate):
    """No width claims nothing, unless it is that of tied order statistics."""
    return estimate["lower"] != estimate["upper"] or "order_statistics" in estimate["method"]


def check_family(comparisons, result):
    for one in comparisons:
        ends, margin = signed_ends(one["difference"], result), result["margin"]
        significant = one["p_adjusted"] is not None and one["p_adjusted"] <= result["alpha"]
        assert significant == (ends is not None and not ends[0] <= 0 <= ends[1]), one
        if one["p_value"] is not None:
            assert min(1, len(comparisons) * one["p_value"]) <= one["p_adjusted"] <= 1
        expected = "inconclusive"
        if ends and ends[0] > 0:
            expected = "better"
        elif ends and ends[1] < -margin:
            expected = "worse"
        elif ends and ends[0] > -margin and has_a_claim(one["difference"]):
            expected = "non_inferior"
        assert one["verdict"] == expected, one
        if one["rows_needed"] is not None:
            assert (one["verdict"], result["design"]) == ("inconclusive", "test_set")


def expected_gate(result):
    failed, passed = False, True
    if result["baseline"] is None and result["worst_acceptable"] is None:
        return None
    if result["baseline"] is not None:
        verdicts = {one["verdict"] for one in result["comparisons"]}
        in_slices = {one["verdict"] for part in result["slices"] for one in part["comparisons"]}
        failed, passed = "worse" in verdicts | in_slices, verdicts <= {"better", "non_inferior"}
    if result["worst_acceptable"] is not None:
        limit = result["worst_acceptable"] * (1 if result["higher_is_better"] else -1)
        for entry in result["ranking"]:
            if entry["model"] != result["baseline"]:
                ends = signed_ends(entry["estimate"], result)
                failed |= bool(ends and ends[1] < limit)
                passed &= bool(ends and limit <= ends[0] and has_a_claim(entry["estimate"]))
        for entry in [entry for part in result["slices"] for entry in part["ranking"]]:
            ends = signed_ends(entry["estimate"], result)
            failed |= bool(result["baseline"] is None and ends and ends[1] < limit)
    assert set(result["held_by"]) == (mistakes(result) if passed and not failed else set())
    return "fail" if failed else "pass" if passed and not mistakes(result) else "inconclusive"


def mistakes(result):
    return {warning["code"] for warning in result["warnings"]} & set(HOLDING)


def check(result):
    check_family(result["comparisons"], result)
    check_family([one for part in result["slices"] for one in part["comparisons"]], result)
    assert all((one["rows_needed"] or np.inf) > result["n"] for one in result["comparisons"])
    assert result["gate"] == expected_gate(result)
    assert bool(result["gate_reasons"]) == (result["gate"] is not None)
    assert result["summary"].startswith("On ") != bool(mistakes(result))
    assert mistakes(result) or result["summary"].count(". ") + 1 <= 3
    if result["baseline"] is None:
        beaten = {
            one["baseline" if (one["difference"]["value"] > 0) == result["higher_is_better"] else "model"]
            for one in result["comparisons"]
            if one["p_adjusted"] is not None and one["p_adjusted"] <= result["alpha"]
        }
        for entry in result["ranking"]:
            is_defined = entry["estimate"]["value"] is not None
            assert entry["in_best_set"] == (is_defined and entry["model"] not in beaten)
    if any(one["difference"]["lower"] is None for one in result["comparisons"]):
        assert result["warnings"]


def with_random_terms(body, n, rng):
    body = body | {"alpha": rng.choice([1e-6, 0.05, 0.05, 0.6]), "margin": rng.choice([0, 0.02, 0.3])}
    options = {"baseline": "m1", "worst_acceptable": rng.random(), "slices": {"part": rng.geometric(0.6, n)}}
    if body.get("design", "test_set") == "test_set":
        counts, weights = rng.integers(0, rng.choice([3, 10**6]), n), rng.lognormal(size=n)
        weights[rng.random(n) < 0.1] = 0
        counts[0] = weights[0] = 1
        options |= {"groups": rng.integers(0, 1 + n // 3, n), "counts": counts, "weights": weights}
    return body | {name: value for name, value in options.items() if rng.random() < 0.45}


def random_request(request_for, metric, rng):
    n = int(rng.choice([1, 2, 3, 6, 15, 60, 250]))
    return request_for(metric, n, int(rng.integers(2, 5)), disagreement=rng.choice([0, 0.03, 0.3, 1])), n


@pytest.mark.parametrize("metric", ROW_METRICS)
def test_every_metric_on_a_test_set(api, request_for, metric, rng):
    rng.bytes(sum(metric.encode()) * 8)
    for _ in range(ROUNDS * (4 if metric == "mean" else 1)):
        check(api.ok("compare", **with_random_terms(*random_request(request_for, metric, rng), rng)))


@pytest.mark.parametrize(
    "design", [{"design": "datasets"}, {"design": "resampling", "n_train": 90, "n_test": 10}], ids=str
)
def test_the_other_designs(api, request_for, design, rng):
    for _ in range(3 * ROUNDS):
        body, n = random_request(request_for, "mean", rng)
        check(api.ok("compare", **with_random_terms(body | design, n, rng)))


@pytest.mark.parametrize("alpha", [0.05, 1e-5])
def test_every_small_table_of_disagreements(api, alpha):
    """Where the exact test and Tango's interval part ways."""
    for wins in range(0, 26):
        for losses in range(5):
            body = {"models": {"a": [1, 0, 1], "b": [0, 1, 1]}, "counts": [wins, losses, 50], "alpha": alpha}
            check(api.ok("compare", **body, higher_is_better=True, baseline="b"))


def test_the_best_set_ignores_baseline_and_margin(api, request_for):
    for _ in range(20):
        body = request_for("mae", 60, 4, disagreement=1)
        assert (
            api.ok("compare", **body)["ranking"]
            == api.ok("compare", **body, baseline="m2", margin=0.5)["ranking"]
        )
