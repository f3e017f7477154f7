"""source=trec, beside pytrec_eval."""

import numpy as np
import pytest
import pytrec_eval

from tests.forms import codes, ok, refused

MEASURES = {
    "ndcg": "ndcg",
    "map": "map",
    "mrr": "recip_rank",
    "precision_at_k": "P_10",
    "recall_at_k": "recall_10",
}
_rng = np.random.default_rng(8)


def drawn(queries, value):
    return {
        f"{query:03}": {f"D{at}": value() for at in _rng.choice(30, 15, replace=False)} for query in queries
    }


QRELS = drawn(range(12), lambda: int(_rng.integers(-1, 3)))
RUNS = {"bm25": drawn(range(1, 14), _rng.normal), "dense": drawn(range(12), _rng.normal)}


def files(*models):
    def lines(found, layout):
        return "".join(layout.format(query, *each) for query, own in found.items() for each in own.items())

    runs = {f"{model}.run": lines(RUNS[model], "{}\tQ0 {}  0 {!r} tag\r\n") for model in models}
    return runs | {("truth", "qrels"): lines(QRELS, "{} 0 {} {}\r")}


def reference(model, metric):
    found = pytrec_eval.RelevanceEvaluator(QRELS, set(MEASURES.values())).evaluate(RUNS[model])
    return pytest.approx(sum(query[MEASURES[metric]] for query in found.values()) / len(QRELS))


def test_one_run():
    result = ok("metrics/ranking", files("bm25"), source="trec", metrics=list(MEASURES))
    assert {name: result["metrics"][name]["value"] for name in MEASURES} == {
        n: reference("bm25", n) for n in MEASURES
    }
    assert result["n"] == 12
    assert "rows_dropped" in codes(result)


@pytest.mark.parametrize("metric", MEASURES)
def test_runs_that_retrieve_different_documents(metric):
    result = ok("compare", files("bm25", "dense"), source="trec", metric=metric)
    found = {each["model"]: each["estimate"]["value"] for each in result["ranking"]}
    assert found == {model: reference(model, metric) for model in RUNS}


@pytest.mark.parametrize(
    ("run", "qrels", "words"),
    [
        ("1 Q0 a 1 2 t\n\n1 Q0 a 2 1 t\n", "1 0 a 1", ["same document", "line 1 of 'run'", "line 3"]),
        ("1 0 a 1", "1 Q0 a 1 2 t", ["4 fields on line 1", "qrels as truth"]),
        ("q1 Q0 a 1 2 t", "1 0 a 1", ["none of the queries", "'q1'"]),
        ("1 Q0 a 1 nan t", "1 0 a 1", ["line 1", "finite"]),
        ("1 Q0 a 1 2 t", None, ["as truth"]),
    ],
)
def test_files_that_do_not_fit(run, qrels, words):
    refused(
        "metrics/ranking",
        {"run": run} | ({("truth", "qrels"): qrels} if qrels else {}),
        *words,
        source="trec",
    )
