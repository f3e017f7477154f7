"""Folds and hold-outs that keep each group whole."""

import heapq
from functools import partial
from typing import Literal

import numpy as np

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.resampling.exchange import Placement, affordable_steps, rows_beyond
from evalsure.stats.resampling.group_strata import MOST_GROUPS_DEALT, MOST_SIDES, ClassBalancer, deal_by_class
from evalsure.stats.resampling.groups import Groups, Mix
from evalsure.stats.results import Caveat, Caveats

Balance = Literal["rows", "classes"]

MOST_SHUFFLING_STEPS = 1000
# Insisting on the exact size would let only a few sets of groups ever be held out.
_HOLDOUT_TOLERANCE = 0.05
_HOLDOUT_STEPS = 60


def group_folds(groups: Groups, n_folds: int, random: np.random.RandomState | None, balance: Balance) -> Ints:
    """Each row's fold. The rows are as even as largest-first makes them, unless `classes` come first."""
    order = np.arange(len(groups)) if random is None else random.permutation(len(groups))
    if n_folds == len(groups):
        return order[groups.codes]
    if groups.mix is not None and (n_folds > MOST_SIDES or len(groups) > MOST_GROUPS_DEALT):
        order = order[np.argsort(groups.mix.leading_class[order], kind="stable")]
    order = order[np.argsort(-groups.sizes[order], kind="stable")]
    folds = np.empty(len(groups), np.int64)
    folds[order] = _into_lightest(groups.sizes[order], n_folds)
    if random is not None:
        _shuffle_keeping_balance(Placement(groups, folds, n_folds, random))
    if groups.mix is not None and n_folds <= MOST_SIDES:
        loads = groups.loads(folds, n_folds)
        allowed = np.tile([loads.min(), loads.max()], (n_folds, 1))
        targets = np.full(n_folds, len(groups.codes) / n_folds)
        leeway = 0.25 if balance == "rows" else 2 * float(targets[0])
        folds = _stratified(groups, groups.mix, folds, order, targets, allowed, random, leeway=leeway)
    return folds[groups.codes]


def group_holdout(groups: Groups, sizes: list[int], random: np.random.RandomState | None) -> Ints:
    """Each row's side, for sides of about `sizes` rows. Unshuffled, groups go in order of appearance."""
    order = np.arange(len(groups)) if random is None else random.permutation(len(groups))
    sides = np.empty(len(groups), np.int64)
    sides[order] = _cut_in_order(groups.sizes[order], sizes)
    targets = np.array(sizes)
    slack = (targets * _HOLDOUT_TOLERANCE).astype(np.int64)
    allowed = np.column_stack([targets - slack, targets + slack])
    if random is not None:
        _fit_sizes(Placement(groups, sides, len(sizes), random), allowed)
    if groups.mix is not None:
        order = order[np.argsort(-groups.sizes[order], kind="stable")]
        sides = _stratified(
            groups,
            groups.mix,
            sides,
            order,
            targets.astype(np.float64),
            allowed,
            random,
            leeway=2 * min(sizes),
        )
    return sides[groups.codes]


def uneven_caveats(rows: Ints, wanted: Floats | Ints | float, *, tolerance: float) -> Caveats:
    """`rows` has the size of each side of each repeat, and `wanted` what it should be."""
    wanted = np.broadcast_to(wanted, rows.shape)
    misfit = (np.abs(rows - wanted) - 1) / wanted
    if misfit.max() <= tolerance:
        return ()
    worst = misfit.argmax()
    message = (
        f"Keeping groups whole left a side with {rows.flat[worst]} rows where {wanted.flat[worst]:.0f} were "
        "wanted. Pool the predictions, or weight each split's score by its size, before averaging."
    )
    return (Caveat("uneven_splits", message),)


def _into_lightest(sizes: Ints, n_folds: int) -> list[int]:
    # A fold is its load times n_folds plus its number, since a heap of integers is quickest.
    heap = list(range(n_folds))
    return [heapq.heapreplace(heap, heap[0] + step) % n_folds for step in (sizes * n_folds).tolist()]


def _shuffle_keeping_balance(placement: Placement) -> None:
    """Largest-first leaves no choice among groups of different sizes, so repeats would be alike.

    Exchanges that never widen the gap between two folds bring chance in, at no cost in balance.
    """
    n_sizes = len(np.unique(placement.groups.sizes))
    for _ in range(affordable_steps(min(3 * (n_sizes - 1), MOST_SHUFFLING_STEPS), len(placement.groups))):
        pair = placement.random_pair()
        gap = int(np.ptp(placement.loads[list(pair)]))
        placement.exchange(*pair, placement.pool(*pair), partial(_widening, gap))


def _widening(gap: int, ours: Ints, theirs: Ints) -> Ints:
    return rows_beyond(ours - theirs, np.array([-gap, gap]))


def _cut_in_order(group_sizes: Ints, sizes: list[int]) -> Ints:
    """Sides as runs of groups, cut from the last side backwards, each as near its size as it can be."""
    sides, end = np.zeros(len(group_sizes), np.int64), len(group_sizes)
    for side in range(len(sizes) - 1, 0, -1):
        reached = np.cumsum(group_sizes[side:end][::-1])
        start = end - 1 - int(np.abs(reached - sizes[side]).argmin())
        sides[start:end], end = side, start
    return sides


def _fit_sizes(placement: Placement, allowed: Ints) -> None:
    def exchange(first: int, second: int) -> None:
        def misfit(ours: Ints, theirs: Ints) -> Ints:
            return rows_beyond(ours, allowed[first]) + rows_beyond(theirs, allowed[second])

        placement.exchange(first, second, placement.pool(first, second), misfit)

    for _ in range(affordable_steps(min(_HOLDOUT_STEPS, len(placement.groups)), len(placement.groups))):
        if not rows_beyond(placement.loads, allowed.T).any():
            return
        exchange(*placement.random_pair())


def _stratified(
    groups: Groups,
    mix: Mix,
    sides: Ints,
    order: Ints,
    targets: Floats,
    allowed: Ints,
    random: np.random.RandomState | None,
    *,
    leeway: float,
) -> Ints:
    if len(groups) <= MOST_GROUPS_DEALT:
        sides = deal_by_class(groups, mix, sides, order, targets)
    # The search needs draws even without shuffling; then they must not depend on the seed.
    placement = Placement(groups, sides, len(targets), random or np.random.RandomState(0))
    ClassBalancer(placement, mix, targets, allowed, leeway).run()
    return placement.sides
