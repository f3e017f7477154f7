"""One scenario: a model's own interval, and its comparison with an equal model and with a worse one."""

from dataclasses import dataclass
from functools import cache
from unittest import mock

import numpy as np

from calibration.decisions.comparing import ALPHA, LEAST_COVERAGE, MOST_FALSE_PASSES, MOST_FALSE_WINNERS
from calibration.decisions.worlds import Rows
from calibration.intervals.coverage import MOST_WARNED_IF_EASY, WARNED_IF_SHORT
from calibration.metrics.designs import Design
from calibration.metrics.worlds import REFERENCES
from calibration.study import Rate
from evalsure.stats.intervals.interval import holds_without_width
from evalsure.stats.labels import Labels
from evalsure.stats.metrics.lineup import line_up
from evalsure.stats.paired.contrast import Contrast

SHARE_OF_TRIALS = 0.2
"""There are many cells, and each trial gives an interval and two comparisons."""
POPULATION = 400_000
MOST_FALSE_WINNERS_IN_TIME = 0.07


@dataclass(frozen=True)
class Scenario:
    name: str
    world: Rows
    handicap: float
    at: float | None = None
    is_easy: bool = False
    is_relative: bool = False
    """Whether the margin is a share of the baseline's value."""


@dataclass(frozen=True)
class Measured:
    scenario: Scenario
    design: Design
    coverage: Rate
    warned: Rate
    false_winner: Rate
    false_pass: Rate
    finds_difference: Rate
    passes_equal: Rate

    @property
    def holds(self) -> bool:
        most_winners = MOST_FALSE_WINNERS_IN_TIME if self.design.kind == "times" else MOST_FALSE_WINNERS
        return (
            (self.coverage.at_least(LEAST_COVERAGE) or self.warned.at_least(WARNED_IF_SHORT))
            and (not self.scenario.is_easy or self.warned.at_most(MOST_WARNED_IF_EASY))
            and self.false_winner.at_most(most_winners)
            and self.false_pass.at_most(MOST_FALSE_PASSES)
        )


def _plain(column: Labels | np.ndarray | None) -> np.ndarray | None:
    return np.array(column.names)[column.codes] if isinstance(column, Labels) else column


@cache
def _truths(scenario: Scenario, shift: float) -> list[float]:
    """Of a model with no handicap and of one with it, on the same luck, which makes their gap precise."""
    world, generator = scenario.world, np.random.default_rng(0)
    luck = np.tile(generator.standard_normal(POPULATION) + shift, (2, 1))
    columns = world.columns(generator, np.array([[0.0], [scenario.handicap]]), luck)
    shared = _plain(columns.get("y_true", columns.get("denominators")))
    return [REFERENCES[world.metric](shared, _plain(one), scenario.at) for one in columns["models"].values()]


def _rules_out(found: Contrast, margin: float, side: float) -> bool:
    """Whether the interval lies wholly short of a `margin` that is on this side of 0."""
    if found.limits is None or (len({*found.limits}) == 1 and not holds_without_width(found.interval)):
        return False
    return max(side * (end - margin) for end in found.limits) < -1e-9


# Searching for a p-value's digits is most of the work, and never moves it across alpha.
@mock.patch("evalsure.stats.paired.inverted.HALVINGS", 0)
def measure(
    scenario: Scenario, design: Design, generator: np.random.Generator, trials: int
) -> list[Measured]:
    world, handicaps = scenario.world, np.array([[0.0], [0.0], [scenario.handicap]])
    truth, worse = np.mean([_truths(scenario, shift) for shift in design.shifts], axis=0)
    side, outcomes = np.sign(worse - truth), []
    factor, margin = (worse / truth, 0.0) if scenario.is_relative else (1.0, worse - truth)
    for _ in range(round(trials * SHARE_OF_TRIALS)):
        luck, fields = design.luck(world, generator, len(handicaps))
        columns = world.columns(generator, handicaps, luck)
        columns.pop("higher_is_better", None)
        lineup = line_up(**columns, **fields, metric=world.metric, at=scenario.at)
        own, caveats = lineup.estimate("m0", 1 - ALPHA)
        if own.value is None:
            continue
        equal, unequal = (lineup.contrast(name, "m0", ALPHA) for name in ("m1", "m2"))
        gated = [equal, unequal]
        if scenario.is_relative:
            gated = [lineup.contrast(name, "m0", ALPHA, factor) for name in ("m1", "m2")]
        is_found = [one.p_value is not None and one.p_adjusted(1, ALPHA) <= ALPHA for one in (equal, unequal)]
        outcomes.append(
            (
                (own.lower is None or own.lower <= truth + 1e-9)
                and (own.upper is None or truth - 1e-9 <= own.upper),
                any(one.code != "zero_variance" for one in (*caveats, *lineup.sample.caveats())),
                is_found[0],
                _rules_out(gated[1], margin, side),
                is_found[1] and unequal.value * side > 0,
                _rules_out(gated[0], margin, side),
            )
        )
    return [Measured(scenario, design, *map(Rate.of, np.array(outcomes).T))]
