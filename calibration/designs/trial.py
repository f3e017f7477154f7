"""One scenario's coverage, false findings and power, all through `compare`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.decisions.comparing import ALPHA, LEAST_COVERAGE, covers
from calibration.decisions.worlds import Arguments, World
from calibration.study import Cell, Rate, table
from evalsure.stats.decisions.family import Family
from evalsure.stats.decisions.results import Comparison, Terms
from evalsure.stats.metrics.lineup import Lineup, line_up
from evalsure.stats.results import Caveats

MOST_FALSE_WINNERS, MOST_FALSE_PASSES, WARNED_IF_SHORT = 0.07, 0.05, 0.9
_DOUBTS = {"small_sample", "few_groups", "heavy_tails", "not_normal", "rare_class"}
_DESIGN = ("times", "low", "high")
# The request without its design is there for scale, so it runs on one trial in this many.
_PLAIN_EVERY = 10


@dataclass(frozen=True)
class Outcome:
    scenario: str
    coverage: Rate
    false_winner: Rate
    difference_coverage: Rate
    false_pass: Rate
    power: Rate
    passes_equal: Rate
    warned: Rate
    plain_false_winner: Rate | None
    plain_false_pass: Rate | None

    @property
    def keeps_its_promises(self) -> bool:
        return (
            self.coverage.at_least(LEAST_COVERAGE)
            and self.difference_coverage.at_least(LEAST_COVERAGE)
            and self.false_winner.at_most(MOST_FALSE_WINNERS)
            and self.false_pass.at_most(MOST_FALSE_PASSES)
        )

    @property
    def holds(self) -> bool:
        return self.keeps_its_promises or self.warned.at_least(WARNED_IF_SHORT)


def _simulate(
    scenario: str, world: World, handicap: float, generator: np.random.Generator, trials: int
) -> list[Outcome]:
    good, bad = world.values(generator, handicap)
    outcomes, plain = [], []
    for trial in range(trials):
        drawn = [world.draw(generator, np.array([0.0, worse]), world.n) for worse in (0.0, handicap)]
        (equal, *_), (judged, lineup, doubts) = (_compared(arguments, abs(bad - good)) for arguments in drawn)
        own, own_doubts = lineup.estimate("m1", 1 - ALPHA)
        doubts += (*own_doubts, *lineup.sample.caveats())
        outcomes.append(
            (
                covers(own, bad),
                _is_found(equal),
                covers(judged.difference, bad - good),
                _passes(judged),
                _is_found(judged) and (judged.difference.value or 0.0) * (bad - good) > 0,
                _passes(equal),
                any(doubt.code in _DOUBTS for doubt in doubts),
            )
        )
        if trial % _PLAIN_EVERY == 0 and drawn[0].keys() & set(_DESIGN):
            equal, judged = (_compared(one | dict.fromkeys(_DESIGN), abs(bad - good))[0] for one in drawn)
            plain.append((_is_found(equal), _passes(judged)))
    usual = map(Rate.of, np.array(plain).T) if plain else (None, None)
    return [Outcome(scenario, *map(Rate.of, np.array(outcomes).T), *usual)]


def _compared(arguments: Arguments, margin: float) -> tuple[Comparison, Lineup, Caveats]:
    """The steps of `compare` that give the overall verdict. Its slices and prose would take twice as long."""
    lineup = line_up(**{name: value for name, value in arguments.items() if name != "higher_is_better"})
    direction = arguments.get("higher_is_better", lineup.metric.higher_is_better)
    terms = Terms(metric=lineup.metric.name, higher_is_better=direction, margin=margin)
    contrast = replace(lineup.contrast("m1", "m0", ALPHA), rows_needed=lambda _: None)
    return Family(terms, 1).judge(("m1", "m0"), contrast, None, lineup.sample.n), lineup, contrast.caveats


def _is_found(comparison: Comparison) -> bool:
    return comparison.p_adjusted is not None and comparison.p_adjusted <= ALPHA


def _passes(comparison: Comparison) -> bool:
    return comparison.verdict in ("better", "non_inferior")


def cell(
    scenario: str,
    world: World,
    handicap: float,
    *,
    quick: bool = False,
    needs: Sequence[str] = (),
    slow: bool = False,
) -> Cell[Outcome]:
    """A `slow` scenario runs a tenth of the trials."""

    def simulate(generator: np.random.Generator, trials: int) -> list[Outcome]:
        return _simulate(scenario, world, handicap, generator, trials // 10 if slow else trials)

    return Cell(scenario, simulate, quick, needs)


METHOD = f"""Rates are percentages. Each trial makes two comparisons: of two models that are equally good, and
of two of which one is exactly the margin worse.

| Column | Meaning | Target |
|---|---|---|
| Own | A model's own interval, which is that of the metrics routes, covers its true value | at least
{LEAST_COVERAGE:.1%} | | Difference | The interval of the difference covers the true one | at least
{LEAST_COVERAGE:.1%} | | False winner | Equal models are found to differ | at most {MOST_FALSE_WINNERS:.0%} |
| False pass | The worse model is found `non_inferior` or `better`, before any hold | at most
{MOST_FALSE_PASSES:.0%} | | Finds it, Passes an equal | The power of the test, and of the gate | |
| Warned | The response casts doubt on its overall result | at least {WARNED_IF_SHORT:.0%} where a target is
missed |

In brackets is the rate without `times`, `low` and `high`, on one trial in {_PLAIN_EVERY}."""


def tabulate(rows: Sequence[Outcome]) -> str:
    header = [
        "Scenario",
        "Own",
        "Difference",
        "False winner",
        "False pass",
        "Finds it",
        "Passes an equal",
        "Warned",
        "Holds",
    ]

    def beside(ours: Rate, plain: Rate | None) -> str:
        return f"{ours}" + (f" ({100 * plain.value:.0f})" if plain else "")

    return table(
        header,
        (
            [
                row.scenario,
                row.coverage,
                row.difference_coverage,
                beside(row.false_winner, row.plain_false_winner),
                beside(row.false_pass, row.plain_false_pass),
                *(f"{100 * rate.value:.0f}" for rate in (row.power, row.passes_equal, row.warned)),
                "yes" if row.keeps_its_promises else "warns" if row.holds else "**no**",
            ]
            for row in rows
        ),
    )
