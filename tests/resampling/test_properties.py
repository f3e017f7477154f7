"""What holds of every split: disjoint, covering, groups whole, balanced."""

import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold


def random_rows(seed, n_groups=None):
    random = np.random.default_rng(seed)
    n_groups = n_groups or random.integers(6, 30)
    groups = random.permutation(np.repeat(np.arange(n_groups), random.integers(1, 25, n_groups)))
    return groups, random.binomial(2, random.beta(1, 2, n_groups)[groups])


def largest_first(groups, n_folds):
    loads = np.zeros(n_folds, int)
    for size in sorted(np.bincount(groups), reverse=True):
        loads[loads.argmin()] += size
    return loads


def assert_partition(split, rows, groups):
    parts = [split[side] for side in ("train", "validation", "test") if split.get(side) is not None]
    assert all(part and part == sorted(part) for part in parts)
    assert sorted(row for part in parts for row in set(part)) == list(rows)
    assert sum(len(set(groups[part])) for part in parts) == len(set(groups[list(rows)]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fields", ["n", "stratify", "groups", "stratify groups"])
@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("holdout", {"n_repeats": 2, "validation_size": 0.2}),
        ("holdout", {"shuffle": False}),
        ("kfold", {"n_splits": 3, "inner_splits": 2}),
        ("kfold", {"shuffle": False}),
        ("bootstrap", {"n_resamples": 4}),
    ],
)
def test_sides_are_disjoint_covering_and_keep_groups_whole(api, seed, fields, route, options):
    groups, labels = random_rows(seed)
    columns = {"n": len(groups), "stratify": labels, "groups": groups}
    result = api.ok(
        f"resample/{route}", **{name: columns[name] for name in fields.split()}, **options, seed=seed
    )
    units = groups if "groups" in fields else np.arange(len(groups))
    for split in result["splits"]:
        assert_partition(split, range(len(groups)), units)
        for inner in split["inner"] or []:
            assert_partition(inner, split["train"], units)
    for side in ("train", "test"):
        assert result[f"n_{side}"] == pytest.approx(np.mean([len(set(s[side])) for s in result["splits"]]))
    if route == "kfold":
        assert sorted(row for split in result["splits"] for row in split["test"]) == list(range(len(groups)))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("shuffle", [True, False])
def test_group_folds_are_as_even_as_largest_first(api, seed, shuffle):
    groups, n_folds = random_rows(seed)[0], 2 + seed % 4
    result = api.ok("resample/kfold", groups=groups, n_splits=n_folds, shuffle=shuffle, seed=seed)
    ours, usual = np.array([len(s["test"]) for s in result["splits"]]), largest_first(groups, n_folds)
    assert (np.cumsum(np.sort(ours)) >= np.cumsum(np.sort(usual))).all()


@pytest.mark.parametrize("seed", range(4))
def test_stratified_group_folds_are_even_in_rows_and_in_classes(api, seed):
    groups, labels = random_rows(seed, 60)
    result = api.ok("resample/kfold", groups=groups, stratify=labels, seed=seed)
    ours = [split["test"] for split in result["splits"]]
    theirs = [test for _, test in StratifiedGroupKFold().split(groups, labels, groups)]

    def unevenness(folds):
        return np.ptp([np.bincount(labels[fold]) / len(fold) for fold in folds], axis=0).max()

    assert np.ptp([len(fold) for fold in ours]) <= np.ptp(largest_first(groups, 5))
    assert unevenness(ours) <= max(unevenness(theirs), 0.02)


def test_each_fold_gets_one_of_five_rare_groups(api, rng):
    groups = np.repeat(np.arange(300), rng.integers(1, 60, 300))
    result = api.ok("resample/kfold", groups=groups, stratify=groups < 5, layout="assignments")
    assert len(set(np.array(result["assignments"][0])[groups < 5])) == 5
    assert not result["warnings"]


def test_a_grouped_holdout_has_each_of_many_classes_on_both_sides(api, rng):
    groups = np.repeat(np.arange(1000), rng.integers(1, 30, 1000))
    result = api.ok("resample/holdout", groups=groups, stratify=groups % 200)
    assert [len(set(groups[result["splits"][0][side]] % 200)) for side in ("train", "test")] == [200, 200]
    assert result["n_test"] == pytest.approx(len(groups) / 4, rel=0.051)


@pytest.mark.parametrize(
    ("balance", "sizes", "codes"), [(None, [10, 10], {"rare_class"}), ("classes", [6, 14], set())]
)
def test_even_rows_give_way_to_a_missing_class_only_when_asked(api, balance, sizes, codes):
    groups = np.repeat([0, 1, 2, 3], [5, 5, 9, 1])
    result = api.ok("resample/kfold", groups=groups, stratify=groups < 2, n_splits=2, balance=balance)
    assert (sorted(len(split["test"]) for split in result["splits"]), api.warnings(result)) == (sizes, codes)


@pytest.mark.parametrize("seed", range(8))
def test_few_stratified_groups_are_as_even_as_largest_first(api, seed):
    groups = random_rows(seed, 11)[0]
    result = api.ok("resample/kfold", groups=groups, stratify=groups < 5, seed=seed)
    ours, usual = [len(split["test"]) for split in result["splits"]], largest_first(groups, 5)
    assert usual.min() <= min(ours) <= max(ours) <= usual.max()


def test_repeats_differ_when_no_two_groups_have_one_size(api):
    groups = np.repeat(np.arange(40), np.arange(1, 41))
    result = api.ok("resample/kfold", groups=groups, n_repeats=4)
    assert len({tuple(split["test"]) for split in result["splits"]}) == 20


def test_repeats_that_cannot_differ_warn(api):
    assert api.warnings(api.ok("resample/kfold", n=4, n_splits=4, n_repeats=3)) == {"identical"}


def test_any_group_can_be_held_out_and_sizes_come_close(api):
    groups = np.repeat(np.arange(30), np.arange(1, 31))
    tests = [split["test"] for split in api.ok("resample/holdout", groups=groups, n_repeats=60)["splits"]]
    assert set(groups[np.concatenate(tests)]) == set(range(30))
    assert all(abs(len(test) - 117) <= 5 for test in tests)


def test_a_dominant_group_warns(api):
    groups = [0] * 90 + [1, 2, 3]
    assert "uneven_splits" in api.warnings(api.ok("resample/holdout", groups=groups))
    assert "uneven_splits" in api.warnings(api.ok("resample/kfold", groups=groups, n_splits=3))


@pytest.mark.parametrize("sizes", [[50, 30, 20], [96, 2, 2], [2, 2, 2, 2], [9, 1, 1, 3], [1, 1, 1]])
def test_stratified_holdout_reaches_both_sides_where_sizes_allow(api, sizes):
    sizes = np.array(sizes)
    labels, n, splittable = np.repeat(np.arange(len(sizes)), sizes), sizes.sum(), (sizes > 1).sum()
    for test_size in range(1, n):
        result = api.ok("resample/holdout", stratify=labels, test_size=test_size)
        held = np.bincount(labels[result["splits"][0]["test"]], minlength=len(sizes))
        on_both = ((held > 0) & (held < sizes)).sum()
        assert held.sum() == test_size
        assert on_both == min(splittable, test_size, n - test_size)
        assert ("rare_class" in api.warnings(result)) == (on_both < len(sizes))
        if sizes.min() * min(test_size, n - test_size) >= n:
            assert np.abs(held - sizes * test_size / n).max() < 1


def test_three_rows_of_a_class_reach_three_sides(api):
    labels = np.repeat([0, 1], [3, 17])
    (split,) = api.ok("resample/holdout", stratify=labels, test_size=0.7, validation_size=2)["splits"]
    assert [labels[split[side]].min() for side in ("train", "validation", "test")] == [0, 0, 0]


@pytest.mark.parametrize(
    ("n", "fraction", "rows"), [(50, 0.14, 7), (100, 0.07, 7), (10, 1e-300, 1), (10, 0.11, 2)]
)
def test_a_fraction_is_read_as_the_decimal_written(api, n, fraction, rows):
    assert api.ok("resample/holdout", n=n, test_size=fraction)["n_test"] == rows


def test_unshuffled_holdout_tests_on_the_last_rows(api):
    (split,) = api.ok("resample/holdout", n=6, test_size=1, validation_size=2, shuffle=False)["splits"]
    assert (split["train"], split["validation"], split["test"]) == ([0, 1, 2], [3, 4], [5])


@pytest.mark.parametrize("sign", [1, -1])
def test_bins_part_a_mostly_constant_target(api, sign):
    target = sign * np.r_[np.zeros(45), 1:6]
    folds = api.ok("resample/kfold", stratify=target, stratify_bins=4, layout="assignments")["assignments"][0]
    assert sorted(folds[45:]) == [0, 1, 2, 3, 4]


def test_bootstrap_keeps_class_sizes_and_draws_evenly(api):
    labels = np.tile([0, 0, 0, 1], 10)
    draws = [
        split["train"] for split in api.ok("resample/bootstrap", stratify=labels, n_resamples=400)["splits"]
    ]
    assert {tuple(np.bincount(labels[draw])) for draw in draws} == {(30, 10)}
    assert np.bincount(np.concatenate(draws)) == pytest.approx(np.full(40, 400), abs=80)


def test_bootstrap_draws_again_when_nothing_is_left_out(api):
    assert {len(split["test"]) for split in api.ok("resample/bootstrap", n=2)["splits"]} == {1}


def test_rows_that_share_a_time_stay_together_in_any_order(api):
    times = ["2025-01-03", "2025-01-01", "2025-01-04", "2025-01-02", "2025-01-03T00:00", "2025-01-01"]
    splits = api.ok("resample/time-series", times=times, n_splits=2, test_size=1, gap=1)["splits"]
    assert [(split["train"], split["test"]) for split in splits] == [([1, 5], [0, 4]), ([1, 3, 5], [2])]


def test_assignments_are_the_same_folds(api):
    listed, brief = (
        api.ok("resample/kfold", n=17, n_repeats=2, layout=way) for way in ("indices", "assignments")
    )
    assert (listed["assignments"], brief["splits"], brief["fingerprint"]) == (
        None,
        None,
        listed["fingerprint"],
    )
    for split in listed["splits"]:
        assert (
            np.flatnonzero(np.equal(brief["assignments"][split["repeat"]], split["fold"])).tolist()
            == split["test"]
        )


@pytest.mark.parametrize("route", ["holdout", "kfold", "bootstrap"])
@pytest.mark.parametrize("fields", ["stratify", "groups", "stratify groups"])
def test_the_spelling_of_labels_changes_nothing(api, route, fields):
    columns = dict(zip(("groups", "stratify"), random_rows(3), strict=True))
    numbered = {name: columns[name] for name in fields.split()}
    spelt = {name: [f"#{99 - label}" for label in column] for name, column in numbered.items()}
    assert api.ok(f"resample/{route}", **numbered)["splits"] == api.ok(f"resample/{route}", **spelt)["splits"]


def test_unshuffled_folds_ignore_the_seed(api):
    groups, labels = random_rows(4)
    first, second = (
        api.ok("resample/kfold", groups=groups, stratify=labels, shuffle=False, seed=s) for s in (1, 2)
    )
    assert first["splits"] == second["splits"]


def test_whole_number_measurements_are_pointed_to_bins(api):
    (warning,) = api.ok("resample/kfold", stratify=[*range(30)] * 2)["warnings"]
    assert "stratify_bins" in warning["message"]
