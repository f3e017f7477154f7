"""Local search over whole groups: pool a few from two sides, try every way to share them, keep a best one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.resampling.groups import Groups

POOLED = 12


@dataclass(eq=False)
class Placement:
    """Which side each group is on."""

    groups: Groups
    sides: Ints
    n_sides: int
    random: np.random.RandomState

    def __post_init__(self) -> None:
        self.loads = self.groups.loads(self.sides, self.n_sides)

    def random_pair(self) -> tuple[int, int]:
        first = self.below(self.n_sides)
        return first, (first + 1 + self.below(self.n_sides - 1)) % self.n_sides

    def below(self, limit: int) -> int:
        return int(self.random.randint(limit, dtype=np.int64))

    def some(self, members: Ints, at_most: int) -> Ints:
        if len(members) > 1000:
            return np.unique(members[self.random.randint(len(members), size=at_most, dtype=np.int64)])
        return self.random.permutation(members)[:at_most]

    def pool(self, first: int, second: int, *including: int) -> Ints:
        """Groups from the two sides in turn, so that any head of the pool has some of both."""
        ours, theirs = (
            self.some(np.flatnonzero(self.sides == side), POOLED).tolist() for side in (first, second)
        )
        in_turn = [
            group for turn in range(POOLED) for group in theirs[turn : turn + 1] + ours[turn : turn + 1]
        ]
        return np.array(list(dict.fromkeys([*including, *in_turn]))[:POOLED], np.int64)

    def exchange(
        self, first: int, second: int, pool: Ints, cost: Callable[[Ints, Ints], Floats | Ints]
    ) -> bool:
        """Share the pool at the least `cost(rows on first, rows on second)`; say whether that fell.

        Way number w puts on `first` the groups whose bit is set in w. Equally good ways are equally likely.
        """
        sizes, on_first = self.groups.sizes[pool], self.sides[pool] == first
        ours = self.loads[first] - sizes[on_first].sum() + subset_sums(sizes)
        theirs = self.loads[first] + self.loads[second] - ours
        costs = np.where((ours > 0) & (theirs > 0), cost(ours, theirs), np.inf)
        best = np.flatnonzero(costs == costs.min())
        way, bits = best[self.below(len(best))], 1 << np.arange(len(pool))
        self.sides[pool] = np.where(way & bits, first, second)
        self.loads[first], self.loads[second] = ours[way], theirs[way]
        return bool(costs[way] < costs[bits[on_first].sum()])


def subset_sums(items: Ints) -> Ints:
    """The sum of every subset of the last axis, with bit i of the position standing for item i."""
    sums = np.zeros((*items.shape[:-1], 1 << items.shape[-1]), np.int64)
    for bit in range(items.shape[-1]):
        np.add(sums[..., : 1 << bit], items[..., bit, None], out=sums[..., 1 << bit : 2 << bit])
    return sums


def rows_beyond(loads: Ints, allowed: Ints) -> Ints:
    """How far loads lie outside `allowed`, which is (fewest, most)."""
    beyond: Ints = np.maximum(np.maximum(allowed[0] - loads, loads - allowed[1]), 0)
    return beyond


def affordable_steps(wanted: int, step_size: int) -> int:
    """Fewer steps where each must scan much. With that many groups, the start is already good."""
    return min(wanted, max(10, 100_000_000 // step_size))
