"""How well `selected_risk` estimates the true risk of whichever candidate was chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from calibration.decisions.comparing import LEAST_COVERAGE, covers
from calibration.study import Cell, Rate, table
from evalsure.stats.arrays import Floats
from evalsure.stats.decisions import select
from evalsure.stats.labels import Labels

# A mean's worth of resamples: the interval's ends don't come from their tails.
_RESAMPLES = 200

Losses = Callable[[np.random.Generator, Floats, int], Floats]


@dataclass(frozen=True)
class Choices:
    scenario: str
    coverage: Rate
    usual_coverage: Rate
    bias: float
    usual_bias: float
    width_ratio: float
    keeps_best: Rate

    @property
    def holds(self) -> bool:
        return self.coverage.at_least(LEAST_COVERAGE) and self.keeps_best.at_least(LEAST_COVERAGE)


def _normal(generator: np.random.Generator, risks: Floats, n: int) -> Floats:
    return risks[:, None] + generator.standard_normal((len(risks), n))


def _squared(generator: np.random.Generator, risks: Floats, n: int) -> Floats:
    errors = generator.standard_normal(n) + generator.standard_normal((len(risks), n))
    return risks[:, None] * errors**2 / 2


def _wrong(generator: np.random.Generator, risks: Floats, n: int) -> Floats:
    return (generator.random((len(risks), n)) < risks[:, None]).astype(np.float64)


def simulate(
    scenario: str,
    losses: Losses,
    risks: Floats,
    n: int,
    group_size: int,
    generator: np.random.Generator,
    trials: int,
) -> list[Choices]:
    names, groups = [f"m{index}" for index in range(len(risks))], np.arange(n) // group_size
    outcomes = []
    for trial in range(trials):
        drawn = losses(generator, risks, n)
        if group_size > 1:
            drawn = (drawn + losses(generator, risks, n // group_size)[:, groups]) / 2
        chosen = select(
            dict(zip(names, drawn, strict=True)),
            groups=Labels.of(groups) if group_size > 1 else None,
            n_resamples=_RESAMPLES,
            seed=trial,
        )
        truth, ours, usual = risks[names.index(chosen.best)], chosen.selected_risk, chosen.candidates[0].risk
        outcomes.append(
            (
                covers(ours, truth),
                covers(usual, truth),
                names[int(risks.argmin())] in chosen.best_set,
                *((one.value or 0.0) - truth for one in (ours, usual)),
                *((one.upper or 0.0) - (one.lower or 0.0) for one in (ours, usual)),
            )
        )
    columns = np.array(outcomes).T
    coverage, usual_coverage, keeps_best = map(Rate.of, columns[:3])
    bias, usual_bias, width, usual_width = columns[3:].mean(axis=1).tolist()
    return [Choices(scenario, coverage, usual_coverage, bias, usual_bias, width / usual_width, keeps_best)]


def _cell(
    scenario: str, losses: Losses, risks: Sequence[float], n: int, group_size: int = 1, *, quick: bool = False
) -> Cell[Choices]:
    return Cell(
        f"select: {scenario}", partial(simulate, scenario, losses, np.array(risks), n, group_size), quick
    )


CELLS = [
    _cell("10 equals, normal losses, 40 rows", _normal, [1.0] * 10, 40),
    _cell("a clear winner of 3, 400 rows", _normal, [0.5, 1.0, 1.0], 400, quick=True),
    _cell("6 close squared losses, 100 rows", _squared, [1.0, 1.02, 1.05, 1.1, 1.2, 1.4], 100),
    _cell("5 equal error rates of 0.1, 200 rows", _wrong, [0.1] * 5, 200),
    _cell("5 equals, 25 groups of 8", _normal, [1.0] * 5, 200, 8),
]


def describe(rows: Sequence[Choices]) -> str:
    header = ["Scenario", "Coverage", "(usual)", "Bias", "(usual)", "Width ratio", "Keeps the best", "Holds"]
    lines = (
        [
            row.scenario,
            row.coverage,
            row.usual_coverage,
            f"{row.bias:+.3f}",
            f"{row.usual_bias:+.3f}",
            f"{row.width_ratio:.2f}",
            row.keeps_best,
            "yes" if row.holds else "**no**",
        ]
        for row in rows
    )
    return f"""## `select`

The truth is the risk of whichever candidate was chosen. *Usual* is that candidate's own mean loss and
interval, and *Width ratio* is our interval's width over that one's. *Keeps the best* is how often `best_set`
holds the truly best candidate. Each call draws {_RESAMPLES} resamples.

{table(header, lines)}"""
