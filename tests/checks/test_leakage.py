import numpy as np
import pytest

from evalsure.stats.checks import features


def check(api, field, train, test):
    return api.ok("checks/leakage", train={field: train}, test={field: test})


def test_counts_and_examples_equal_a_plain_search(api, rng):
    train, test = (
        {
            "groups": rng.integers(0, 200, n).tolist(),
            "features": rng.integers(0, 7, (n, 3)).tolist(),
            "times": rng.integers(start, start + 100, n).tolist(),
        }
        for n, start in ((150, 0), (90, 80))
    )
    result = api.ok("checks/leakage", train=train, test=test)
    assert result["shared_groups"] == len(set(train["groups"]) & set(test["groups"]))
    assert result["rows_in_shared_groups"] == sum(group in train["groups"] for group in test["groups"])
    assert result["duplicate_rows"] == sum(row in train["features"] for row in test["features"])
    assert result["rows_not_after_train"] == sum(time <= max(train["times"]) for time in test["times"])
    assert (result["clean"], api.warnings(result), len(result["examples"])) == (False, {"leakage"}, 30)
    for example in result["examples"][:20]:
        field = {"shared_group": "groups", "duplicate_row": "features"}[example["kind"]]
        assert train[field][example["train_row"]] == test[field][example["test_row"]]


def test_a_check_that_did_not_run_is_null(api):
    result = check(api, "groups", ["a", "b"], ["c"])
    assert (result["clean"], result["shared_groups"], result["duplicate_rows"]) == (True, 0, None)


def test_negative_zero_is_zero(api):
    assert check(api, "features", [[0.0, 1]], [[-0.0, 1.0], [1, 0]])["duplicate_rows"] == 1


def test_rows_whose_hashes_collide_are_still_told_apart(monkeypatch):
    monkeypatch.setattr(features, "_row_hashes", lambda rows: np.zeros(len(rows), np.uint64))
    known, sought = np.array([[1.0], [2], [2]]), np.array([[2.0], [3], [1]])
    assert features.first_equal_rows(known, sought).tolist() == [1, -1, 0]


def test_large_ids_stay_exact(api):
    assert check(api, "groups", [2**60, 5], [2**60 + 1, 2**70])["clean"]
    assert check(api, "groups", [2**60, 2**70], [2**60])["examples"][0]["group"] == str(2**60)


@pytest.mark.parametrize(
    ("train", "test", "rows"),
    [
        ([2**60], [2**60 + 1], 0),
        ([2.0**60], [2**60 + 1, 2**60], 1),
        ([2**60 - 1], [2.0**60], 0),
        ([1e300], [5], 1),
        (["2025-01-01T12:00+02:00"], ["2025-01-01T11:00Z", "2025-01-01T10:00Z"], 1),
    ],
)
def test_times_are_compared_exactly(api, train, test, rows):
    assert check(api, "times", train, test)["rows_not_after_train"] == rows


@pytest.mark.parametrize(("train", "test"), [("Ann", "ann "), ("7", "007"), ("12.0", "12")])
def test_groups_that_differ_only_in_spelling_warn(api, train, test):
    assert api.warnings(check(api, "groups", [train], [test])) == {"similar_labels"}


@pytest.mark.parametrize(
    ("train", "test", "pointer", "words"),
    [
        ({"groups": [1]}, {"groups": ["1"]}, "/test/groups", "integers in train but strings"),
        ({"groups": [1]}, {"groups": [True]}, "/train/groups", "booleans"),
        ({"times": [2025]}, {"times": ["2025-01-01"]}, "/test/times", "numbers in train but dates"),
        ({"times": ["2025-01-01"]}, {"times": ["2025-01-01T01:00Z"]}, "/test/times", "UTC offset"),
        ({"features": [[1, 2]]}, {"features": [[1]]}, "/test/features", "1 features but train has 2"),
        ({"groups": [1], "times": [1]}, {"groups": [2]}, "/test/times", "both sides"),
        ({"groups": [1], "times": [1, 2]}, {"groups": [2], "times": [3]}, "/train/times", "2 rows"),
        ({}, {}, "/train", "nothing to check"),
    ],
)
def test_sides_that_cannot_be_compared(api, train, test, pointer, words):
    assert words in api.refused("checks/leakage", train=train, test=test)[pointer]
