"""Does a planned n deliver the planned width or power, with the method that the service then uses?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy import stats

from calibration.study import Cell, Rate, Section, table
from evalsure.stats.labels import Labels
from evalsure.stats.metrics.evaluation import Options
from evalsure.stats.metrics.mean import mean_metrics
from evalsure.stats.planning import plan_power, plan_validation_size
from evalsure.stats.significance import Question, mcnemar_evidence, paired_t_test

POWER = 0.8
WIDTH_TOLERANCE = 1.05
PILOT = 500
GROUP_SIZE, CORRELATION = 10, 0.3

Draw = Callable[[np.random.Generator, int], np.ndarray]

# Each has mean 0 and standard deviation 1.
SHAPES: dict[str, Draw] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "squared normal": lambda rng, n: (rng.normal(size=n) ** 2 - 1) / math.sqrt(2),
    "lognormal": lambda rng, n: (rng.lognormal(size=n) - math.sqrt(math.e)) / math.sqrt(math.e**2 - math.e),
    "Laplace": lambda rng, n: rng.laplace(scale=math.sqrt(0.5), size=n),
}


@dataclass(frozen=True)
class WidthFinding:
    scenario: str
    n: int
    half_width: float
    longer_arm: float
    """Both are medians, over the planned half-width."""
    usual: tuple[int, float] | None = None
    """Another formula's n, and the longer arm that it delivers."""

    @property
    def holds(self) -> bool:
        return self.half_width <= WIDTH_TOLERANCE


@dataclass(frozen=True)
class PowerFinding:
    scenario: str
    n: int
    power: Rate
    usual: tuple[int, Rate]

    @property
    def holds(self) -> bool:
        return self.power.at_least(POWER)


Finding = WidthFinding | PowerFinding


def _arms(values: np.ndarray, groups: Labels | None = None) -> tuple[float, float]:
    found = mean_metrics(values, options=Options(groups=groups)).metrics["mean"]
    return found.value - found.lower, found.upper - found.value


def _medians(arms: Sequence[tuple[float, float]], planned: float) -> tuple[float, float]:
    relative = np.array(arms) / planned
    return float(np.median(relative.mean(axis=1))), float(np.median(relative.max(axis=1)))


def mean_width(shape: str, planned: float, rng: np.random.Generator, trials: int) -> list[Finding]:
    n = plan_validation_size(half_width=planned, std=1).n
    arms = [_arms(SHAPES[shape](rng, n)) for _ in range(trials)]
    return [WidthFinding(f"{shape}, ±{planned} SD", n, *_medians(arms, planned))]


def piloted_width(shape: str, planned: float, rng: np.random.Generator, trials: int) -> list[Finding]:
    """Each trial plans from a pilot of its own."""
    draw = partial(SHAPES[shape], rng)
    sizes = [plan_validation_size(half_width=planned, values=draw(PILOT)).n_with_skew for _ in range(trials)]
    arms = [_arms(draw(n)) for n in sizes]
    scenario = f"{shape}, ±{planned} SD, `n_with_skew` from a pilot of {PILOT}"
    return [WidthFinding(scenario, int(np.median(sizes)), *_medians(arms, planned))]


def grouped_width(planned: float, rng: np.random.Generator, trials: int) -> list[Finding]:
    def deliver(n: int) -> tuple[float, float]:
        codes = np.arange(n) // GROUP_SIZE
        shared = rng.normal(0, math.sqrt(CORRELATION), (trials, codes[-1] + 1))[:, codes]
        samples, groups = shared + rng.normal(0, math.sqrt(1 - CORRELATION), (trials, n)), Labels.of(codes)
        return _medians([_arms(values, groups) for values in samples], planned)

    plan = partial(plan_validation_size, half_width=planned, std=1)
    n, usual = plan(design_effect=1 + (GROUP_SIZE - 1) * CORRELATION).n, plan().n
    scenario = f"groups of {GROUP_SIZE}, correlation {CORRELATION}, ±{planned} SD"
    return [WidthFinding(scenario, n, *deliver(n), (usual, deliver(usual)[1]))]


def proportion_width(p: float, planned: float, rng: np.random.Generator, trials: int) -> list[Finding]:
    def deliver(n: int) -> tuple[float, float]:
        arms = cache(lambda right: _arms(1.0 * (np.arange(n) < right)))
        return _medians([arms(right) for right in rng.binomial(n, p, trials).tolist()], planned)

    plan = partial(plan_validation_size, half_width=planned, proportion=p)
    n, usual = plan().n, plan(method="normal").n
    return [WidthFinding(f"accuracy {p}, ±{planned}", n, *deliver(n), (usual, deliver(usual)[1]))]


def t_power(shape: str, shift: float, margin: float, rng: np.random.Generator, trials: int) -> list[Finding]:
    def deliver(n: int) -> Rate:
        found = (paired_t_test(shift + SHAPES[shape](rng, n), np.zeros(n)) for _ in range(trials))
        return Rate.of([test.difference.lower > -margin if margin else test.significant for test in found])

    n = plan_power(difference=shift, std=1, margin=margin, power=POWER).n
    usual = math.ceil(((stats.norm.isf(0.025) + stats.norm.ppf(POWER)) / (shift + margin)) ** 2)
    scenario = f"paired t, {shape}, difference {shift} SD" + f", margin {margin}" * bool(margin)
    return [PowerFinding(scenario, n, deliver(n), (usual, deliver(usual)))]


def mcnemar_power(
    lead: float, discordance: float, margin: float, rng: np.random.Generator, trials: int
) -> list[Finding]:
    @cache
    def concludes(only_a: int, only_b: int, n: int) -> bool:
        found = mcnemar_evidence(only_a, only_b, n, Question(), agree_about_zero=True)
        return found.difference.lower > -margin if margin else found.p_value <= 0.05

    def deliver(n: int) -> Rate:
        tables = rng.multinomial(n, [(discordance + lead) / 2, (discordance - lead) / 2, 0], trials)
        return Rate.of([concludes(only_a, only_b, n) for only_a, only_b, _ in tables.tolist()])

    n = plan_power(test="mcnemar", difference=lead, discordance=discordance, margin=margin, power=POWER).n
    shift = lead + margin
    spreads = np.sqrt([discordance, discordance - shift**2])
    usual = math.ceil((stats.norm.ppf([0.975, POWER]) @ spreads / shift) ** 2)
    scenario = f"McNemar, difference {lead}, discordance {discordance}" + f", margin {margin}" * bool(margin)
    return [PowerFinding(scenario, n, deliver(n), (usual, deliver(usual)))]


def describe(rows: Sequence[Finding]) -> str:
    def name(row: Finding) -> str:
        return row.scenario if row.holds else f"**{row.scenario} (short)**"

    widths = [
        [
            name(row),
            row.n,
            f"×{row.half_width:.2f}",
            f"×{row.longer_arm:.2f}",
            *((row.usual[0], f"×{row.usual[1]:.2f}") if row.usual else ("", "")),
        ]
        for row in rows
        if isinstance(row, WidthFinding)
    ]
    powers = [[name(row), row.n, row.power, *row.usual] for row in rows if isinstance(row, PowerFinding)]
    return "\n\n".join(
        [
            "## Planned width",
            "The default interval of `metrics/mean` on the planned rows: its median half-width and longer "
            f"arm, over the planned half-width. The target is a half-width of at most ×{WIDTH_TOLERANCE}. "
            "The usual n comes from the normal formula, ignoring groups. A plan from `std` alone can't "
            "allow for skew; one from a pilot does.",
            table(["Scenario", "Planned n", "Half-width", "Longer arm", "Usual n", "Its longer arm"], widths),
            "## Planned power",
            "How often the default test is significant, or its interval clears the margin, where "
            f"{POWER:.0%} was planned. The usual n is the normal formula's, which for McNemar is Connor's. "
            "The t-test's plan assumes normal differences, so skew moves its power either way.",
            table(["Scenario", "Planned n", "Power, %", "Usual n", "Its power, %"], powers),
        ]
    )


def _cells(simulate: Callable[..., list[Finding]], *scenarios: tuple) -> list[Cell[Finding]]:
    """The first scenario of each kind also runs in the tests."""
    return [
        Cell(f"{simulate.__name__} {scenario}", partial(simulate, *scenario), quick=index == 0)
        for index, scenario in enumerate(scenarios)
    ]


SECTION = Section(
    "Planning",
    [
        *_cells(mean_width, *((shape, h) for shape in list(SHAPES)[:3] for h in (0.25, 0.1, 0.03))),
        *_cells(piloted_width, *((shape, h) for shape in list(SHAPES)[:3] for h in (0.25, 0.1))),
        *_cells(grouped_width, (0.15,)),
        *_cells(proportion_width, (0.9, 0.03), (0.5, 0.1), (0.5, 0.02), (0.98, 0.04), (0.995, 0.005)),
        *_cells(
            t_power,
            ("normal", 0.8, 0),
            ("normal", 0.1, 0),
            ("Laplace", 0.3, 0),
            ("squared normal", 0.3, 0),
            ("squared normal", -0.3, 0),
            ("normal", -0.05, 0.25),
        ),
        *_cells(
            mcnemar_power,
            (0.1, 0.2, 0),
            (0.01, 0.015, 0),
            (0.02, 0.1, 0),
            (0.3, 0.9, 0),
            (0.001, 0.2, 0),
            (0, 0.1, 0.02),
            (0, 0.015, 0.01),
            (-0.005, 0.01, 0.02),
        ),
    ],
    describe,
)
