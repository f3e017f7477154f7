"""How often the assumption checks raise an alarm: when they should, and when they shouldn't."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from calibration.study import Cell, Rate, Section, table
from evalsure.stats.arrays import Floats
from evalsure.stats.checks import check_shift, heavy_tail_caveats

ALPHA = 0.05
DETECTION = 0.9
Losses = Callable[[np.random.Generator, int], Floats]
Sides = Callable[[np.random.Generator], tuple[Floats, Floats]]


@dataclass(frozen=True)
class Alarms:
    check: str
    scenario: str
    ours: tuple[Rate, ...]
    usual: Rate
    at_most: float | None = None
    at_least: float | None = None

    @property
    def holds(self) -> bool:
        quiet = self.at_most is None or all(rate.at_most(self.at_most) for rate in self.ours)
        return quiet and (self.at_least is None or self.ours[0].at_least(self.at_least))

    @property
    def target(self) -> str:
        wanted = (
            f"≤ {self.at_most:.0%}" if self.at_most else f"≥ {self.at_least:.0%}" if self.at_least else ""
        )
        return wanted + ("" if self.holds else " **missed**")


LIGHT: dict[str, Losses] = {
    "normal": lambda random, n: random.normal(size=n),
    "exponential": lambda random, n: random.exponential(size=n),
    "squared normal": lambda random, n: random.normal(size=n) ** 2,
    "exponential, 80% zeros": lambda random, n: random.exponential(size=n) * (random.random(n) < 0.2),
}
HEAVY: dict[str, Losses] = {
    "Pareto(1.5)": lambda random, n: random.pareto(1.5, n),
    "Cauchy": lambda random, n: random.standard_cauchy(n),
}
BETWEEN: dict[str, Losses] = {"lognormal": lambda random, n: random.lognormal(size=n)}


def plain_hill_alarm(values: Floats) -> bool:
    k = math.isqrt(len(values))
    largest = np.sort(np.abs(values - np.median(values)))[-k - 1 :]
    return bool(largest[0] == 0 or np.log(largest[1:] / largest[0]).mean() > 0.5)


def simulate_tails(name: str, n: int, random: np.random.Generator, trials: int) -> list[Alarms]:
    samples = [(LIGHT | HEAVY | BETWEEN)[name](random, n) for _ in range(trials)]
    ours = Rate.of([bool(heavy_tail_caveats(sample)) for sample in samples])
    usual = Rate.of([plain_hill_alarm(sample) for sample in samples])
    at_most, at_least = ALPHA if name in LIGHT else None, DETECTION if name in HEAVY and n >= 2000 else None
    return [Alarms("tails", f"{name}, n = {n}", (ours,), usual, at_most, at_least)]


def correlated(random: np.random.Generator, n: int, correlation: float) -> Floats:
    first, noise = random.normal(size=(2, n))
    return np.column_stack([first, correlation * first + math.sqrt(1 - correlation**2) * noise])


def with_outliers(random: np.random.Generator) -> tuple[Floats, Floats]:
    reference, current = random.normal(size=(2, 200, 2))
    current[:20, 0] += 6
    return reference, current


UNSHIFTED: dict[str, Sides] = {
    "none: 1 feature, 50 and 500 rows": lambda random: (
        random.normal(size=(50, 1)),
        random.normal(size=(500, 1)),
    ),
    "none: 8 lognormal features, 100 rows": lambda random: tuple(random.lognormal(size=(2, 100, 8))),
    "none: 3 count features, 100 rows": lambda random: tuple(random.poisson(3, (2, 100, 3)).astype(float)),
}
SHIFTED: dict[str, Sides] = {
    "1 of 2 means moves 0.5 SD, 200 rows": lambda random: tuple(
        random.normal([[[0, 0]], [[0.5, 0]]], 1, (2, 200, 2))
    ),
    "10% of 200 rows move 6 SD": with_outliers,
    "correlation 0.9 becomes −0.9, 200 rows": lambda random: (
        correlated(random, 200, 0.9),
        correlated(random, 200, -0.9),
    ),
}


def simulate_shift(name: str, random: np.random.Generator, trials: int) -> list[Alarms]:
    results = [check_shift(*(UNSHIFTED | SHIFTED)[name](random), alpha=ALPHA) for _ in range(trials)]
    shifted = Rate.of([result.shifted for result in results])
    warned = Rate.of(
        [any(caveat.code == "extrapolation" for caveat in result.warnings) for result in results]
    )
    usual = Rate.of([min(feature.p_value for feature in result.features) <= ALPHA for result in results])
    return [Alarms("shift", name, (shifted, warned), usual, ALPHA if name in UNSHIFTED else None)]


def describe(rows: Sequence[Alarms]) -> str:
    def rates(check: str, *header: str) -> str:
        lines = [(row.scenario, *row.ours, row.usual, row.target) for row in rows if row.check == check]
        return table([*header, "Target"], lines)

    return "\n\n".join(
        [
            "## Heavy tails",
            "Percent of samples that get `heavy_tails`, beside the rule that warns whenever Hill's estimate "
            "is below 2. Pareto(1.5) and Cauchy losses have no variance. A lognormal has one, but small "
            "samples of it behave as if it didn't, so it has no target.",
            rates("tails", "Losses", "evalsure", "Hill below 2"),
            "## Shift",
            "Percent of samples that raise each alarm at alpha 0.05, beside uncorrected Kolmogorov–Smirnov "
            "tests of the features.",
            rates("shift", "Shift", "`shifted`", "`extrapolation`", "Any feature's p ≤ 0.05"),
        ]
    )


SECTION = Section(
    "Assumption checks",
    [
        *(
            Cell(f"tails: {name}, n = {n}", partial(simulate_tails, name, n), quick=n in (50, 2000))
            for name in LIGHT | HEAVY | BETWEEN
            for n in (50, 200, 500, 2000)
        ),
        *(
            Cell(f"shift: {name}", partial(simulate_shift, name), quick="1 feature" in name)
            for name in UNSHIFTED | SHIFTED
        ),
    ],
    describe,
)
