"""Spread the classes evenly over sides that are made of whole groups."""

import numpy as np

from evalsure.stats.arrays import Floats, Ints
from evalsure.stats.resampling.exchange import Placement, affordable_steps, rows_beyond, subset_sums
from evalsure.stats.resampling.groups import Groups, Mix

# Both steps keep a table of classes by sides, and the first takes the groups one at a time.
MOST_SIDES = 1000
MOST_GROUPS_DEALT = 200_000
MOST_STEPS = 600
# One row beyond a side's allowed size outweighs any gain in χ².
_SIZE_PENALTY = 2.0**30
_MOST_TRIED = 1 << 16


def deal_by_class(groups: Groups, mix: Mix, sides: Ints, order: Ints, targets: Floats) -> Ints:
    """Reassign groups, each to the side that has least of its classes, keeping every side's size.

    A side keeps as many groups of each size as it has in `sides`. `order` has the largest groups first.
    """
    table = np.zeros((len(mix.class_sizes), len(targets)), np.int64)
    rarity = (mix.rows << 20) // mix.class_sizes[mix.klass] + 1
    dealt, scarcity = np.empty_like(sides), targets.max() / targets
    for same_size in np.split(order, np.flatnonzero(np.diff(groups.sizes[order])) + 1):
        places = np.bincount(sides[same_size], minlength=len(targets))
        # Below 1, so that it only breaks ties: towards the side with the most places left.
        tie_break = np.where(places > 0, 1 / (places + 1), np.inf)
        for group in same_size.tolist():
            held = mix.of_group(group)
            classes = mix.klass[held]
            side = dealt[group] = (rarity[held] @ table[classes] * scarcity + tie_break).argmin()
            table[classes, side] += mix.rows[held]
            places[side] -= 1
            tie_break[side] = 1 / (places[side] + 1) if places[side] else np.inf
    return dealt


class ClassBalancer:
    """Lowers the χ² of the classes over the sides, while the sides keep their `allowed` sizes.

    Bringing a class to a side that has none of it comes before χ². All classes together are worth `leeway`
    rows beyond the allowed sizes, so under half a row no size ever gives way.
    """

    def __init__(self, placement: Placement, mix: Mix, targets: Floats, allowed: Ints, leeway: float) -> None:
        self.placement, self.mix, self.allowed = placement, mix, allowed
        self.shares = targets / len(placement.groups.codes)
        self.table = mix.by_side(placement.sides, placement.n_sides)
        self.rows_per_class = leeway / len(mix.class_sizes)

    def run(self) -> None:
        step_size = len(self.mix.rows) + 200 * int(np.diff(self.mix.starts).max())
        patience = min(len(self.placement.groups), 20) + 2 * min(self.placement.n_sides, 10) ** 2
        n_steps, idle = affordable_steps(MOST_STEPS, step_size), 0
        attainable = np.minimum(np.bincount(self.mix.klass), self.placement.n_sides)
        short = np.flatnonzero(np.count_nonzero(self.table, axis=1) < attainable)
        for klass in np.tile(self.placement.random.permutation(short), 3)[:n_steps].tolist():
            if not self.table[klass].all():
                self._exchange(*self._between_extremes(self.table[klass], klass))
        for step in range(n_steps):
            klass = self.placement.below(len(self.table))
            # In turn: any two sides, the extremes by size, and the extremes in one class.
            rows = (None, self.placement.loads, self.table[klass])[step % 3]
            idle = 0 if self._exchange(*self._between_extremes(rows, klass)) else idle + 1
            if idle > patience:
                break

    def _between_extremes(self, rows: Ints | None, klass: int) -> tuple[int, int, Ints]:
        """The sides with most and least `rows` for their share, and a pool with some of the class."""
        placement, mix = self.placement, self.mix
        first, second = placement.random_pair()
        if rows is not None and np.ptp(fullness := rows / self.shares):
            first, second = int(fullness.argmax()), int(fullness.argmin())
        holders = mix.group[mix.klass == klass]
        chosen = placement.some(holders[placement.sides[holders] == first], 2)
        return first, second, placement.pool(first, second, *chosen.tolist())

    def _exchange(self, first: int, second: int, pool: Ints) -> bool:
        classes, held = self._held_by(pool)
        pooled = max(3, (_MOST_TRIED // len(classes)).bit_length() - 1)
        pool, held, sides = pool[:pooled], held[:, :pooled], self.placement.sides
        both = self.table[classes, first] + self.table[classes, second]
        kept = self.table[classes, first] - held @ (sides[pool] == first)
        on_first = kept[:, None] + subset_sums(held)
        on_second = both[:, None] - on_first
        missing = np.count_nonzero(on_first == 0, axis=0) + np.count_nonzero(on_second == 0, axis=0)
        by_class = self._chi_squared(on_first, classes, first) + self._chi_squared(on_second, classes, second)
        # Rounded to integers, whose sum is the same in any order.
        uneven = np.rint(by_class * 4096).astype(np.int64).sum(axis=0) / 4096

        def cost(ours: Ints, theirs: Ints) -> Floats:
            misfit = rows_beyond(ours, self.allowed[first]) + rows_beyond(theirs, self.allowed[second])
            total: Floats = uneven + _SIZE_PENALTY * (misfit + self.rows_per_class * missing)
            return total

        improved = self.placement.exchange(first, second, pool, cost)
        self.table[classes, first] = kept + held @ (sides[pool] == first)
        self.table[classes, second] = both - self.table[classes, first]
        return improved

    def _held_by(self, pool: Ints) -> tuple[Ints, Ints]:
        """The classes in the pool, and their rows by class and group."""
        entries = [self.mix.of_group(group) for group in pool.tolist()]
        classes, row = np.unique(np.concatenate([self.mix.klass[e] for e in entries]), return_inverse=True)
        held = np.zeros((len(classes), len(pool)), np.int64)
        column = np.repeat(np.arange(len(pool)), [e.stop - e.start for e in entries])
        held[row, column] = np.concatenate([self.mix.rows[e] for e in entries])
        return classes, held

    def _chi_squared(self, rows: Ints, classes: Ints, side: int) -> Floats:
        expected = self.mix.class_sizes[classes, None] * self.shares[side]
        terms: Floats = np.square(rows - expected) / expected
        return terms
