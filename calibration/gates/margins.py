"""A candidate that is worse by exactly `relative_margin`: any pass, and any failure, is false."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from calibration.decisions.comparing import MOST_FALSE_PASSES
from calibration.study import Cell, Rate, table
from evalsure.stats.decisions import compare

Generator = np.random.Generator
Request = Callable[[Generator, int, float], dict[str, Any]]
"""From the number of rows, and the candidate's true value over the baseline's."""


@dataclass(frozen=True)
class Verdicts:
    scenario: str
    share: float
    passes: Rate
    fails: Rate
    passes_equal: Rate

    @property
    def holds(self) -> bool:
        return self.passes.at_most(MOST_FALSE_PASSES) and self.fails.at_most(MOST_FALSE_PASSES)


def _latencies(generator: Generator, n: int, ratio: float, *, sign: int = 1, **fields: Any) -> dict[str, Any]:
    old, new = sign * generator.lognormal(5, 0.4, n) * generator.lognormal(0, 0.2, (2, n))
    return {"models": {"old": old, "new": ratio * new}, "higher_is_better": sign < 0} | fields


def _errors(generator: Generator, n: int, ratio: float) -> dict[str, Any]:
    hardness = generator.random(n)
    old, new = np.where(generator.random((2, n)) < 0.7, hardness, generator.random((2, n)))
    return {
        "models": {"old": 1.0 * (old < 0.15), "new": 1.0 * (new < 0.15 * ratio)},
        "higher_is_better": False,
    }


def _residuals(generator: Generator, n: int, ratio: float) -> dict[str, Any]:
    old, new = generator.standard_normal(n) + 0.5 * generator.standard_normal((2, n))
    return {"models": {"old": old, "new": ratio * new}, "y_true": np.zeros(n), "metric": "rmse"}


def simulate(
    scenario: str, request: Request, n: int, share: float, generator: Generator, trials: int
) -> list[Verdicts]:
    def gates(ratio: float, count: int) -> np.ndarray:
        terms: dict[str, Any] = {"baseline": "old", "relative_margin": share}
        return np.array([compare(**request(generator, n, ratio), **terms).gate for _ in range(count)])

    worse, equal = gates(1 + share, trials // 2), gates(1.0, trials // 8)
    return [
        Verdicts(
            scenario, share, Rate.of(worse == "pass"), Rate.of(worse == "fail"), Rate.of(equal == "pass")
        )
    ]


_SCENARIOS: list[tuple[str, Request, int, float]] = [
    ("mean latency, 40 rows", _latencies, 40, 0.1),
    ("mean latency, 300 rows", _latencies, 300, 0.1),
    ("a negative score, 100 rows", partial(_latencies, sign=-1), 100, 0.1),
    ("95th percentile of latency, 600 rows", partial(_latencies, metric="quantile", at=0.95), 600, 0.1),
    ("error rate of 0.15, 100 rows", _errors, 100, 0.5),
    ("error rate of 0.15, 1,500 rows", _errors, 1500, 0.2),
    ("RMSE, 200 rows", _residuals, 200, 0.1),
]
CELLS = [Cell(f"relative margin: {one[0]}", partial(simulate, *one), one[2] == 40) for one in _SCENARIOS]


def describe(rows: Sequence[Verdicts]) -> str:
    header = ["Scenario", "Margin", "False passes", "False failures", "Passes an equal", "Holds"]
    lines = (
        [row.scenario, row.share, row.passes, row.fails, row.passes_equal, "yes" if row.holds else "**no**"]
        for row in rows
    )
    return f"""## Relative margins

The candidate is worse by exactly `relative_margin`, on half of the usual trials. Each kind of error is 2.5%
by design, and the target is at most {MOST_FALSE_PASSES:.1%}.

{table(header, lines)}"""
