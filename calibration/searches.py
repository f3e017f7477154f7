"""`select` on cross-validation with real learners, and on a backtest.

The truth is the chosen candidate's expected value over training sets of the splits' size. Candidates that see
their own, equally informative features are equals, among which any choice is luck.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import signal

from calibration.decisions.comparing import LEAST_COVERAGE, covers
from calibration.significance.learners import LEARNERS, N_ROWS, Learner, folds
from calibration.study import Cell, Rate, Section, table
from evalsure.stats.arrays import Floats
from evalsure.stats.decisions import select

Generator = np.random.Generator
Draw = Callable[[Generator], tuple[Floats, dict[str, Any]]]
"""Each candidate's losses, and the fields that say what a row is."""

_DRAWS = 300
# Where a response warns that its interval may be a little too narrow.
_LEAST_IF_WARNED = 0.9
_DOUBTS = {"approximate", "small_sample", "heavy_tails", "not_normal"}


@dataclass(frozen=True)
class Search:
    scenario: str
    coverage: Rate
    warned: Rate
    own_coverage: Rate
    naive_coverage: Rate
    keeps_best: Rate
    bias: float
    own_bias: float

    @property
    def holds(self) -> bool:
        target = _LEAST_IF_WARNED if self.warned.at_least(0.9) else LEAST_COVERAGE
        return self.coverage.at_least(target) and self.keeps_best.at_least(LEAST_COVERAGE)


def _cross_validated(
    learner: Learner, signals: Floats, n_repeats: int, n_folds: int, generator: Generator
) -> tuple[Floats, dict[str, Any]]:
    y, train = generator.normal(size=N_ROWS), folds(n_repeats, n_folds, generator)
    features = signals[:, None, None] * y[:, None] + generator.normal(size=(len(signals), N_ROWS, 3))
    n_test = N_ROWS / n_folds
    losses = np.array([(learner(x, y, train) * (train == 0)).sum(axis=1) / n_test for x in features])
    return losses, {"design": "resampling", "n_train": N_ROWS - n_test, "n_test": n_test}


def _backtest(generator: Generator) -> tuple[Floats, dict[str, Any]]:
    series = signal.lfilter([1], [1, -0.6], generator.standard_normal((9, 450)))[:, 50:]
    return series[0] + series[1:], {"times": np.arange(400.0)}


def simulate(scenario: str, draw: Draw, quality: Floats, generator: Generator, trials: int) -> list[Search]:
    drawn = [draw(generator) for _ in range(trials // 4)]
    # A loss is unbiased until it is chosen, so the truth is its mean over all trials and equal candidates.
    means = np.mean([losses.mean(axis=1) for losses, _ in drawn], axis=0)
    risks = {str(place): float(means[quality == own].mean()) for place, own in enumerate(quality)}
    outcomes = []
    for trial, (losses, design) in enumerate(drawn):
        models = dict(zip(risks, losses, strict=True))
        chosen = select(models, **design, n_resamples=_DRAWS, seed=trial)
        naive = select(models, n_resamples=_DRAWS, seed=trial)
        truth, ours, own = risks[chosen.best], chosen.selected_risk, chosen.candidates[0].risk
        outcomes.append(
            (
                covers(ours, truth),
                any(caveat.code in _DOUBTS for caveat in chosen.warnings),
                covers(own, truth),
                covers(naive.selected_risk, truth),
                str(quality.argmax()) in chosen.best_set,
                *((one.value or 0.0) - truth for one in (ours, own)),
            )
        )
    columns = np.array(outcomes).T
    coverage, warned, own_coverage, naive_coverage, keeps_best = map(Rate.of, columns[:5])
    bias, own_bias = columns[5:].mean(axis=1).tolist()
    return [Search(scenario, coverage, warned, own_coverage, naive_coverage, keeps_best, bias, own_bias)]


def describe(rows: Sequence[Search]) -> str:
    header = [
        "Scenario",
        "Coverage",
        "Warned",
        "(own)",
        "(as rows)",
        "Keeps the best",
        "Bias",
        "(own)",
        "Holds",
    ]
    lines = (
        [
            row.scenario,
            *(row.coverage, row.warned, row.own_coverage, row.naive_coverage, row.keeps_best),
            *(f"{bias:+.3f}" for bias in (row.bias, row.own_bias)),
            "yes" if row.holds else "**no**",
        ]
        for row in rows
    )
    return f"""`select` with `design: "resampling"` on {N_ROWS} rows, and with `times`, on a quarter of the
usual trials. Each candidate is a real learner on its own features. The truth is the chosen one's mean loss
over all trials, chosen or not. *Coverage* is that of `selected_risk`, and its target is
{LEAST_COVERAGE:.1%}, or {_LEAST_IF_WARNED:.0%} with a warning, which repeated splits always get. *(own)* is
the winner's own estimate, which allows for the design but not for the choice; *(as rows)* treats splits or
times as independent rows. *Keeps the best* is how often `best_set` holds a given one of the truly best.

{table(header, lines)}"""


_FIELDS = {
    "12 equals": np.full(12, 0.6),
    "6 graded": np.linspace(0.4, 0.8, 6),
    "a clear winner of 2": np.array([0.0, 0.8]),
}
_SPLITS = {"5 folds": (1, 5), "10 × 5 folds": (10, 5), "3 × 10 folds": (3, 10)}
_SCENARIOS: list[tuple[str, Draw, Floats]] = [
    *(
        (f"{name}, {field}, {split}", partial(_cross_validated, learner, signals, *sizes), signals)
        for name, learner in LEARNERS.items()
        for field, signals in _FIELDS.items()
        for split, sizes in _SPLITS.items()
    ),
    ("a backtest of 8 equals, 400 times, AR 0.6", _backtest, np.zeros(8)),
]
SECTION = Section(
    "Searches",
    [
        Cell(one[0], partial(simulate, *one), one[0] == "ridge regression, 6 graded, 5 folds")
        for one in _SCENARIOS
    ],
    describe,
)
