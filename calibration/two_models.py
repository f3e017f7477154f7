"""Samples from a fixed population of two models' results, and what `compare` makes of them.

The model `new` is truly as good as `old`, or worse. Its true deficit is the margin, so every pass is false.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.study import Rate, table
from evalsure.stats.decisions import Decision, compare
from evalsure.stats.results import Estimate

Columns = dict[str, np.ndarray]
"""Each has a line for every independent unit, which holds that unit's rows."""
# The method that ours stands beside is run on one trial in this many.
_BESIDE_EVERY = 5


def mirrored(population: Columns) -> Columns:
    """With every unit again, its two models swapped, so that they are exactly as good as each other."""

    def other(name: str) -> str:
        return name.replace("old", "new") if "old" in name else name.replace("new", "old")

    return {name: np.concatenate([column, population[other(name)]]) for name, column in population.items()}


def drawn(population: Columns, random: np.random.Generator, n_units: int, n_tasks: int) -> Columns:
    """Flat columns of units drawn with replacement, equally from each task: its place modulo `n_tasks`."""
    size, width = population["old"].shape
    tasks = np.arange(n_units) % n_tasks
    units = random.integers(size // n_tasks, size=n_units) * n_tasks + tasks
    design = {"units": np.arange(n_units).repeat(width), "tasks": tasks.repeat(width)}
    return {name: column[units].ravel() for name, column in population.items()} | design


@dataclass(frozen=True)
class Outcome:
    name: str
    is_equal: bool
    own: Rate
    """Of the model whose interval covers less."""
    difference: Rate
    found: Rate
    """A difference: a false finding between equal models, and power otherwise."""
    passed: Rate
    warned: Rate
    found_beside: Rate
    widths: tuple[float, float]
    """Of a model's interval and of the difference's, over those of the method beside."""

    @property
    def holds(self) -> bool:
        covers = self.own.at_least(0.935) and self.difference.at_least(0.935)
        is_safe = self.passed.at_most(0.035) and (not self.is_equal or self.found.at_most(0.06))
        return (covers and is_safe) or self.warned.at_least(0.9)


def _estimates(decision: Decision) -> list[Estimate]:
    own = {entry.model: entry.estimate for entry in decision.ranking}
    return [own["old"], own["new"], decision.comparisons[0].difference]


def _ends(decision: Decision) -> np.ndarray:
    ends = np.array([(one.lower, one.upper) for one in _estimates(decision)], float)
    return np.where(np.isnan(ends), [-np.inf, np.inf], ends)


def measure(
    name: str, truths: tuple[float, float], draw: Callable[[], tuple[dict, dict]], trials: int
) -> list[Outcome]:
    """`truths` are of old and new. `draw` gives the fields of `compare`, and those of the method beside."""
    deficit = round(truths[0] - truths[1], 12)
    assert deficit >= 0
    terms = {"baseline": "old", "margin": deficit, "higher_is_better": True}
    ends, beside, passed, warned = [], [], [], []
    for trial in range(trials):
        fields, others = draw()
        decision = compare(**fields, **terms)
        ends.append(_ends(decision))
        passed.append(decision.gate == "pass")
        warned.append(bool(decision.warnings))
        if trial % _BESIDE_EVERY == 0:
            beside.append(_ends(compare(**others, **terms)))
    ours, theirs, truth = np.array(ends), np.array(beside), np.array([*truths, -deficit])
    covered = (ours[..., 0] <= truth + 1e-12) & (truth - 1e-12 <= ours[..., 1])
    found, found_beside = (Rate.of((one[:, 2, 0] > 0) | (one[:, 2, 1] < 0)) for one in (ours, theirs))
    _, own, difference = np.median(np.diff(ours[::_BESIDE_EVERY]) / np.diff(theirs), axis=0).ravel()
    least = min(map(Rate.of, covered.T[:2]), key=lambda rate: rate.value)
    rates = least, Rate.of(covered[:, 2]), found, Rate.of(passed), Rate.of(warned), found_beside
    return [Outcome(name, not deficit, *rates, (own, difference))]


_READING = """\
Each trial is one `compare` of two models, drawn from a population whose means are known. "Own" is the
coverage of a model's own interval, for the model that covers less; the metric's route gives the same one.
"Found" is how often the difference's interval leaves out 0: a false finding where the models are equal, and
power elsewhere. The margin is the true deficit, so every pass is false (nominal 2.5%). A row holds if both
intervals cover at least 93.5%, with at most 6% false findings and 3.5% false passes, or else 90% of its
responses warn. The last two columns are from every fifth trial; "Widths" are the median ratios of our
widths, own and of the difference, to those of the method beside."""


def describe(introduction: str, beside: str, rows: Sequence[Outcome]) -> str:
    header = ("Scenario", "Own", "Difference", "Found", "False pass", "Warned", f"Found {beside}", "Widths")
    lines = [
        (
            row.name + ("" if row.holds else " **short**"),
            *(row.own, row.difference, row.found, row.passed, row.warned, row.found_beside),
            "×{:.2f}, ×{:.2f}".format(*row.widths),
        )
        for row in rows
    ]
    return f"{introduction}\n\n{_READING}\n\n{table(header, lines)}"
