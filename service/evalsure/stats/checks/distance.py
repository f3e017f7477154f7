"""Rows that lie within the range of every feature, yet far from every reference row."""

import math
from dataclasses import dataclass

import numpy as np

from evalsure.stats.arrays import Flags, Floats, Ints
from evalsure.stats.parallel import map_in_threads

# A tree finds neighbours quickly in a few dimensions only; beyond them every pair is measured.
_TREE_FEATURES = 6
_USUAL_SHARE = 0.99
# In standard deviations. Where reference rows repeat, a rounding error would otherwise count as far.
_NEVER_FAR = 0.01
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class JointSample:
    """How many rows of each side the search for neighbours used."""

    reference_rows: int
    current_rows: int
    sampled: bool

    @classmethod
    def of(cls, n_reference: int, n_current: int, n_features: int) -> "JointSample":
        most_reference, most_current = (100_000, 20_000) if n_features <= _TREE_FEATURES else (5_000, 2_000)
        sampled = n_reference > most_reference or n_current > most_current
        return cls(min(n_reference, most_reference), min(n_current, most_current), sampled)


@dataclass(frozen=True)
class FarRows:
    sample: JointSample
    current: Ints
    """The far ones among the current rows that were looked at, farthest first."""
    n_reference: int
    """How many reference rows are as far from all the others."""


def find_far_rows(reference: Floats, current: Floats, in_range: Flags, *, seed: int) -> FarRows:
    """Far means: farther from the nearest reference row than 99% of reference rows are from theirs."""
    sample, random = (
        JointSample.of(len(reference), len(current), reference.shape[1]),
        np.random.default_rng(seed),
    )
    known = reference[np.sort(random.choice(len(reference), sample.reference_rows, replace=False))]
    rows = np.sort(random.choice(len(current), sample.current_rows, replace=False))
    rows = rows[in_range[rows]]
    points = _standardized(np.vstack([known, current[rows]]))
    if not len(rows) or not points.shape[1]:
        return FarRows(sample, rows[:0], 0)
    usual, found = np.split(_nearest_distances(points, len(known)), [len(known)])
    # The margin keeps the equal distances of a grid equal after rounding.
    threshold = max(np.sort(usual)[math.ceil(_USUAL_SHARE * len(usual)) - 1] * (1 + 1e-6), _NEVER_FAR)
    farthest_first = np.argsort(-found, kind="stable")[: np.count_nonzero(found > threshold)]
    return FarRows(sample, rows[farthest_first], int(np.count_nonzero(usual > threshold)))


def _standardized(points: Floats) -> Floats:
    """The features that vary, in standard deviations of both sides together, which favours neither."""
    points = points[:, points.min(axis=0) < points.max(axis=0)]
    points = np.ldexp(points, -np.frexp(np.abs(points).max(axis=0))[1])
    points -= points[0].copy()
    points -= points.mean(axis=0)
    points /= points.std(axis=0)
    return np.ascontiguousarray(points)


def _nearest_distances(points: Floats, n_known: int) -> Floats:
    """From each point to the nearest of the first `n_known`, other than itself."""
    if points.shape[1] <= _TREE_FEATURES:
        return _nearest_by_tree(points, n_known)
    known = points[:n_known]
    half_norms = np.square(known).sum(axis=1) / 2

    def nearest(start: int) -> Floats:
        block = points[start : start + _ROWS_AT_ONCE]
        closeness = block @ known.T
        closeness -= half_norms
        np.fill_diagonal(closeness[:, start:], -np.inf)
        distances: Floats = np.linalg.norm(block - known[closeness.argmax(axis=1)], axis=1)
        return distances

    return np.concatenate(map_in_threads(nearest, range(0, len(points), _ROWS_AT_ONCE)))


def _nearest_by_tree(points: Floats, n_known: int) -> Floats:
    from scipy.spatial import KDTree

    # A tree can't part equal rows, and would compare every pair of them.
    distinct, position, copies = np.unique(points[:n_known], axis=0, return_inverse=True, return_counts=True)
    tree = KDTree(distinct)
    among_known = np.where(copies > 1, 0.0, tree.query(distinct, k=[2])[0][:, 0])
    return np.concatenate([among_known[position.ravel()], tree.query(points[n_known:])[0]])
