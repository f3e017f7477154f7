"""Impossible splits name their cause, and huge ones are counted before they are made."""

import pytest

from evalsure.routers import OPERATIONS


@pytest.mark.parametrize(
    ("route", "body", "pointer", "words"),
    [
        ("holdout", {}, "/n", "stratify or groups"),
        ("holdout", {"n": 1}, "/n", "at least 2"),
        ("holdout", {"n": 3, "groups": [1, 2]}, "/n", "n is 3 but groups has 2"),
        ("holdout", {"n": 10, "test_size": 2.5}, "/test_size", "whole number"),
        ("holdout", {"n": 10, "test_size": 0.95}, "/test_size", "none for training"),
        ("holdout", {"n": 10, "test_size": 5, "validation_size": 0.5}, "/validation_size", "10 of the 10"),
        ("holdout", {"groups": [1, 1, 2, 2], "validation_size": 1}, "/validation_size", "3 groups"),
        ("holdout", {"n": 10, "n_repeats": 2, "shuffle": False}, "/shuffle", "the same"),
        ("kfold", {"groups": ["a", "a"]}, "/groups", "at least 2 groups"),
        ("kfold", {"n": 4, "n_splits": 10**12}, "/n_splits", "only 4 rows"),
        ("kfold", {"n": 10, "inner_splits": 10**12}, "/inner_splits", "only 8 rows"),
        ("kfold", {"n": 10, "inner_splits": 2, "layout": "assignments"}, "/layout", "inner_splits"),
        ("kfold", {"stratify": [1, 2.5]}, "/stratify/1", "stratify_bins"),
        ("kfold", {"stratify": [1, "1"]}, "/stratify/1", "one type"),
        ("kfold", {"stratify": ["a", "b"], "stratify_bins": 2}, "/stratify/0", "number"),
        ("kfold", {"stratify": [1, 2], "stratify_bins": 10**9}, "/stratify_bins", "2 rows"),
        ("kfold", {"n": 10, "stratify_bins": 2}, "/stratify_bins", "needs stratify"),
        ("kfold", {"stratify": [1, 2, 1], "groups": [1, 2]}, "/groups", "2 rows but stratify has 3"),
        ("bootstrap", {"stratify": [1, 2, 3]}, "/stratify", "alone"),
        ("time-series", {"n": 5}, "/n_splits", "5 rows"),
        ("time-series", {"times": [1, 1, 2, 2], "n_splits": 1, "gap": 1}, "/gap", "2 distinct times"),
    ],
)
def test_an_impossible_split(api, route, body, pointer, words):
    assert words in api.refused(f"resample/{route}", **body)[pointer]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("holdout", {"n": 2**53}),
        ("kfold", {"n": 10_000, "n_splits": 10_000}),
        ("kfold", {"n": 1000, "n_splits": 500, "inner_splits": 500}),
        ("bootstrap", {"n": 2, "n_resamples": 10**7}),
        ("time-series", {"n": 100_000, "n_splits": 50_000}),
        ("time-series", {"n": 2**53, "n_splits": 2**52}),
    ],
)
def test_a_small_request_for_a_huge_answer(api, route, body):
    assert "limit" in api.refused(f"resample/{route}", status=413, **body)["detail"]


def test_leave_one_out_fits_as_assignments(api):
    result = api.ok("resample/kfold", n=10_000, n_splits=10_000, layout="assignments")
    assert sorted(result["assignments"][0]) == list(range(10_000))


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("holdout", {"n": 200, "n_repeats": 3, "validation_size": 0.1}),
        ("kfold", {"n": 203, "n_repeats": 2, "inner_splits": 3}),
        ("time-series", {"n": 500, "n_splits": 7, "gap": 3}),
        ("time-series", {"n": 500, "n_splits": 7, "max_train_size": 200}),
        ("time-series", {"times": [row**2 // 999 for row in range(500)], "max_train_size": 90}),
    ],
)
def test_the_cost_counts_the_indices(api, route, body):
    operation = OPERATIONS[f"resample_{route.replace('-', '_')}"]
    splits = api.ok(f"resample/{route}", **body)["splits"]
    splits += [inner for split in splits for inner in split["inner"] or []]
    sent = sum(len(split.get(side) or []) for split in splits for side in ("train", "validation", "test"))
    assert operation.cost(operation.request.model_validate(body)).indices == sent
