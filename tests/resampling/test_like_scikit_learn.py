"""The same seed gives the rows that scikit-learn gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as reference

SEEDS = range(8)


def sides(splits):
    return [(split["train"], split["test"]) for split in splits]


def expected(splitter, rows, labels=None):
    rows = np.arange(rows) if isinstance(rows, int) else np.array(rows)
    return [(sorted(rows[train]), sorted(rows[test])) for train, test in splitter.split(rows, labels)]


def labels_for(seed):
    random = np.random.default_rng(seed)
    return random.permutation(np.repeat(["pear", "fig", "apple", "lime"], random.integers(8, 40, 4)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("test_size", [0.25, 0.5, 7])
def test_holdout(api, seed, test_size):
    result = api.ok("resample/holdout", n=30 + seed, test_size=test_size, n_repeats=3, seed=seed)
    splitter = reference.ShuffleSplit(3, test_size=test_size, random_state=seed)
    assert sides(result["splits"]) == expected(splitter, 30 + seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_repeated_kfold(api, seed):
    result = api.ok("resample/kfold", n=41, n_splits=2 + seed, n_repeats=3, seed=seed)
    splitter = reference.RepeatedKFold(n_splits=2 + seed, n_repeats=3, random_state=seed)
    assert sides(result["splits"]) == expected(splitter, 41)
    assert [(s["repeat"], s["fold"]) for s in result["splits"]] == list(np.ndindex(3, 2 + seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_repeated_stratified_kfold(api, seed):
    labels = labels_for(seed)
    result = api.ok("resample/kfold", stratify=labels, n_splits=2 + seed % 6, n_repeats=3, seed=seed)
    splitter = reference.RepeatedStratifiedKFold(n_splits=2 + seed % 6, n_repeats=3, random_state=seed)
    assert sides(result["splits"]) == expected(splitter, len(labels), labels)


def test_stratified_kfold_with_rare_classes(api):
    labels = [3, 1, 1, 0, 1, 2, 1, 1, 2, 1, 1]
    result = api.ok("resample/kfold", stratify=labels, n_splits=3, seed=5)
    with pytest.warns(UserWarning, match="least populated"):
        wanted = expected(reference.StratifiedKFold(3, shuffle=True, random_state=5), 11, labels)
    assert sides(result["splits"]) == wanted
    assert api.warnings(result) == {"rare_class"}


def test_unshuffled_folds(api):
    labels = labels_for(0)
    plain = api.ok("resample/kfold", n=23, shuffle=False, seed=9)
    stratified = api.ok("resample/kfold", stratify=labels, shuffle=False, seed=9)
    assert sides(plain["splits"]) == expected(reference.KFold(), 23)
    assert sides(stratified["splits"]) == expected(reference.StratifiedKFold(), len(labels), labels)


def test_nested_folds_are_the_same_splitter_on_the_training_rows(api):
    labels = labels_for(1)
    result = api.ok("resample/kfold", stratify=labels, n_splits=4, inner_splits=3, seed=6)
    outer, inner = (reference.StratifiedKFold(k, shuffle=True, random_state=6) for k in (4, 3))
    assert sides(result["splits"]) == expected(outer, len(labels), labels)
    for split in result["splits"]:
        assert sides(split["inner"]) == expected(inner, split["train"], labels[split["train"]])


@pytest.mark.parametrize("n", [40, 43, 57])
def test_bins_are_those_of_qcut(api, rng, n):
    target = rng.lognormal(size=n)
    result = api.ok("resample/kfold", stratify=target, stratify_bins=4, seed=3)
    splitter = reference.StratifiedKFold(shuffle=True, random_state=3)
    assert sides(result["splits"]) == expected(splitter, n, pd.qcut(target, 4, labels=False))


@pytest.mark.parametrize("gap", [0, 3])
@pytest.mark.parametrize("test_size", [None, 4])
@pytest.mark.parametrize("max_train_size", [None, 1, 20])
def test_time_series(api, gap, test_size, max_train_size):
    options = {"n_splits": 4, "gap": gap, "test_size": test_size, "max_train_size": max_train_size}
    result = api.ok("resample/time-series", n=38, **options)
    assert sides(result["splits"]) == expected(reference.TimeSeriesSplit(**options), 38)
