"""A seed gives the same indices in every release. These values must never be updated to fit the code."""

import hashlib
import struct

import pytest

ROWS = range(400)
COLUMNS = {
    "n": {"n": 400},
    "strata": {"stratify": [row * row % 7 for row in ROWS]},
    "bins": {"stratify": [row * 37 % 101 / 8 for row in ROWS], "stratify_bins": 6},
    "groups": {"groups": [row * row // 97 % 311 // 9 for row in ROWS]},
}
COLUMNS["both"] = COLUMNS["strata"] | COLUMNS["groups"]
SCHEMES = {
    "holdout": ("holdout", {"n_repeats": 2, "validation_size": 0.15}),
    "ordered holdout": ("holdout", {"shuffle": False}),
    "nested": ("kfold", {"n_splits": 3, "n_repeats": 2, "inner_splits": 2}),
    "ordered folds": ("kfold", {"shuffle": False}),
    "bootstrap": ("bootstrap", {"n_resamples": 3}),
}
# The start of each fingerprint, in the order of COLUMNS.
PINNED = {
    "holdout": ["0ed0348ea8", "5f5b78a3b3", "d21869b1cc", "8ecb436637", "f527eae6f3"],
    "ordered holdout": ["4b11aade35", "4b11aade35", "4b11aade35", "fa5b3750e9", "d00f34bfca"],
    "nested": ["6c51e0eb90", "b4717fb5c6", "1fc4e05ae8", "84031a3a50", "8fa8add6d4"],
    "ordered folds": ["acedb3a5b3", "c21dbdb084", "13d2180984", "81738c643d", "97dab417c7"],
    "bootstrap": ["a8c75bac19", "2288789858", "6d17219474", "9ef245f890", "e9b37b51c3"],
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_fingerprints(api, scheme):
    route, options = SCHEMES[scheme]
    results = [api.ok(f"resample/{route}", **columns, **options, seed=2025) for columns in COLUMNS.values()]
    assert [result["fingerprint"][:10] for result in results] == PINNED[scheme]


def test_the_fingerprint_is_a_hash_of_the_indices(api):
    result = api.ok("resample/bootstrap", n=6, n_resamples=1, seed=42)
    # RandomState(42).randint(0, 6, 6) is 3, 4, 2, 4, 4, 1.
    assert (result["splits"][0]["train"], result["splits"][0]["test"]) == ([1, 2, 3, 4, 4, 4], [0, 5])
    packed = struct.pack("<Q6IQ2I", 6, 1, 2, 3, 4, 4, 4, 2, 0, 5)
    assert result["fingerprint"] == hashlib.sha256(packed).hexdigest()[:32]


@pytest.mark.parametrize(
    ("route", "options", "pinned"),
    [("holdout", {}, "e81d456702"), ("kfold", {"n_splits": 1200, "layout": "assignments"}, "6fc089b2a4")],
)
def test_the_paths_for_very_many_groups(api, route, options, pinned):
    groups = [row * 7919 % 9001 % 3000 for row in range(7000)]
    result = api.ok(f"resample/{route}", groups=groups, stratify=[g % 11 for g in groups], **options)
    assert result["fingerprint"][:10] == pinned
