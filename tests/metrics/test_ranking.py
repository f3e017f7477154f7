"""Ranking metrics against trec_eval, and against every order of the ties."""

import itertools
import math

import numpy as np
import pytest
import pytrec_eval

from tests.metrics.cases import assert_same, values

TREC = {
    "ndcg": "ndcg_cut",
    "map": "map_cut",
    "precision_at_k": "P",
    "recall_at_k": "recall",
    "hit_rate": "success",
}


def lists(rng, n_queries=25, most=30, decimals=None):
    """Shuffled rows of uneven queries, some with nothing relevant or nothing retrieved."""
    queries = rng.permutation(np.repeat(np.arange(n_queries), rng.integers(1, most, n_queries)))
    relevance = rng.integers(1, 4, len(queries)) * (rng.random(len(queries)) < 0.3)
    scores = rng.normal(relevance / 2)
    scores = scores if decimals is None else scores.round(decimals)
    return {
        "queries": queries,
        "y_true": relevance,
        "y_score": np.where(rng.random(len(scores)) < 0.15, None, scores),
    }


def by_query(api, body, **more):
    result = api.ok("metrics/ranking", **body, slices={"query": body["queries"]}, **more)
    return result, {part["slice"]: values(part) for part in result["slices"]}


@pytest.mark.parametrize("depth", [None, 1, 3, 50])
def test_each_query_scores_as_in_trec_eval(api, rng, depth):
    body, qrels, run = lists(rng), {}, {}
    for row, (query, relevance, score) in enumerate(zip(*body.values(), strict=True)):
        qrels.setdefault(str(query), {})[str(row)] = int(relevance)
        if score is not None:
            run.setdefault(str(query), {})[str(row)] = score
    names = {name: f"{theirs}_{depth or 10}" for name, theirs in TREC.items()}
    names |= {"mrr": "recip_rank"} | ({} if depth else {"ndcg": "ndcg", "map": "map"})
    expected = pytrec_eval.RelevanceEvaluator(qrels, set(names.values())).evaluate(run)
    result, found = by_query(api, body, at=depth)
    for query, ours in found.items():
        theirs = {name: expected.get(str(query), {}).get(names[name], 0.0) for name in ours}
        theirs["mrr"] *= depth is None or theirs["mrr"] >= 1 / depth
        assert ours == pytest.approx(theirs, abs=1e-12)
    assert values(result) == pytest.approx(
        {name: np.mean([one[name] for one in found.values()]) for name in names}
    )
    assert result["n"] == 25
    assert result["n_without_relevant"] == sum(not any(one.values()) for one in qrels.values())
    assert (result["depths"]["ndcg"], result["depths"]["hit_rate"]) == (depth, depth or 10)


def by_definition(ranked, judged, k):
    hits, n_relevant = np.array(ranked[:k]) > 0, max(1, np.count_nonzero(judged))
    found, ideal = (
        sum(gain / math.log2(rank + 2) for rank, gain in enumerate(order[:k]))
        for order in (ranked, sorted(judged, reverse=True))
    )
    ranks = np.flatnonzero(hits) + 1
    return {
        "ndcg": found / (ideal or 1),
        "mrr": 1 / ranks[0] if len(ranks) else 0,
        "map": sum((index + 1) / rank for index, rank in enumerate(ranks)) / n_relevant,
        "precision_at_k": len(ranks) / k,
        "recall_at_k": len(ranks) / n_relevant,
        "hit_rate": len(ranks) > 0,
    }


@pytest.mark.parametrize("depth", [1, 2, 4, 9])
def test_ties_give_the_mean_over_their_orders(api, rng, depth):
    body = lists(rng, 40, 9, decimals=0)
    for query, ours in by_query(api, body, at=depth)[1].items():
        judged, scores = (body[name][body["queries"] == query] for name in ("y_true", "y_score"))
        ties = [judged[scores == score] for score in sorted(set(scores) - {None}, reverse=True)]
        orders = itertools.product(*map(itertools.permutations, ties))
        each = [by_definition(list(itertools.chain(*order)), judged, depth) for order in orders]
        assert ours == pytest.approx({name: np.mean([one[name] for one in each]) for name in ours}, abs=1e-12)


def test_row_order_and_the_scales_do_not_matter(api, rng):
    body = lists(rng, decimals=1)
    order = np.argsort(body["queries"])
    changed = {name: column[order] for name, column in body.items()}
    changed["y_true"] = changed["y_true"] * 5e307
    assert_same(api.ok("metrics/ranking", **changed)["metrics"], api.ok("metrics/ranking", **body)["metrics"])


def test_lists_of_one_length_span_several_blocks(api):
    scores = np.tile(np.arange(100), 700)
    relevance = scores == np.repeat(np.arange(700) % 100, 100)
    result = api.ok(
        "metrics/ranking", queries=np.repeat(np.arange(700), 100), y_true=relevance, y_score=scores
    )
    assert values(result)["mrr"] == pytest.approx(np.mean(1 / np.arange(1, 101)))


def test_nothing_retrieved_scores_0_and_keeps_its_doubt(api):
    result = api.ok("metrics/ranking", queries=[1, 1, 2], y_true=[1, 0, 1], y_score=[None] * 3)
    assert all(one["value"] == 0 and one["upper"] > 0.8 for one in result["metrics"].values())


def test_mistakes_are_named(api, rng):
    body = lists(rng, 60)
    assert not api.warnings(api.ok("metrics/ranking", **body))
    ranks = [None if score is None else -score for score in body["y_score"]]
    assert "reversed_scores" in api.warnings(api.ok("metrics/ranking", **body | {"y_score": ranks}))
    assert "rare_class" in api.warnings(api.ok("metrics/ranking", **body | {"y_true": 0 * body["y_true"]}))
    ids = np.arange(len(ranks))
    assert "wrong_column" in api.warnings(
        api.ok("metrics/ranking", **body | {"queries": ids, "y_score": ids})
    )
    assert "weights" in api.refused("metrics/ranking", **body, counts=1 + body["queries"])["/counts"]
    assert "/y_true/0" in api.refused("metrics/ranking", queries=[1], y_true=[-1], y_score=[1])
    assert "whole" in api.refused("metrics/ranking", **body, at=2.5)["/at"]
    assert "/queries" in api.refused("compare", metric="ndcg", y_true=[1], models={"a": [1], "b": [2]})
    api.refused("metrics/ranking", 413, queries=[1], y_true=[1], y_score=[1], counts=[10**12])
