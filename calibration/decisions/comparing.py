"""How often `compare` names a false winner or passes a model that is exactly `margin` worse."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.decisions.worlds import World
from calibration.study import Rate, table
from evalsure.stats.decisions import compare
from evalsure.stats.decisions.results import Comparison
from evalsure.stats.results import Estimate

ALPHA, MOST_FALSE_WINNERS, MOST_FALSE_PASSES, LEAST_COVERAGE = 0.05, 0.06, 0.035, 0.935
_Z = 1.959964
_DOUBTS = {"small_sample", "few_groups", "heavy_tails", "not_normal", "rare_class"}


@dataclass(frozen=True)
class Errors:
    scenario: str
    is_easy: bool
    n_models: int
    margin: float
    false_winner: Rate
    usual_false_winner: Rate
    false_winner_in_slices: Rate | None
    false_pass: Rate
    usual_false_pass: Rate
    coverage: Rate
    warned: Rate
    finds_difference: Rate
    passes_equal: Rate

    @property
    def holds(self) -> bool:
        winners = filter(None, (self.false_winner, self.false_winner_in_slices))
        return (
            all(rate.at_most(MOST_FALSE_WINNERS) for rate in winners)
            and self.false_pass.at_most(MOST_FALSE_PASSES)
            and (self.coverage.at_least(LEAST_COVERAGE) or self.warned.at_least(0.9))
            and (not self.is_easy or (self.coverage.at_most(0.98) and self.warned.at_most(0.1)))
        )


def covers(estimate: Estimate, truth: float) -> bool:
    """No interval makes no claim, and so no false one."""
    return estimate.lower is None or estimate.upper is None or estimate.lower <= truth <= estimate.upper


def _is_found(comparison: Comparison) -> bool:
    return comparison.p_adjusted is not None and comparison.p_adjusted <= ALPHA


def _usual_worst_case(comparison: Comparison, sign: int) -> float:
    """The bad end of the plain normal interval. Wilcoxon's has no standard error, and stands as it is."""
    found = comparison.difference
    if found.value is not None and found.standard_error is not None:
        return sign * found.value - _Z * found.standard_error
    end = found.lower if sign > 0 else found.upper
    return -np.inf if end is None else sign * end


def simulate(
    scenario: str,
    world: World,
    n_models: int,
    handicap: float,
    is_easy: bool,
    generator: np.random.Generator,
    trials: int,
) -> list[Errors]:
    truth = world.difference(generator, handicap)
    margin, outcomes = abs(truth), []
    for _ in range(trials):
        equals = compare(**world.draw(generator, np.zeros(n_models), world.n), margin=margin)
        unequal = world.draw(generator, np.array([0.0, handicap]), world.n)
        gated = compare(**unequal | {"slices": None}, baseline="m0", margin=margin)
        (judged,) = gated.comparisons
        # The two first models, whichever of them happened to rank higher.
        pair = next(one for one in equals.comparisons if {one.model, one.baseline} == {"m0", "m1"})
        worst, best = equals.worst_and_best(pair.difference) or (-np.inf, np.inf)
        outcomes.append(
            (
                any(map(_is_found, equals.comparisons)),
                any(one.p_value is not None and one.p_value <= ALPHA for one in equals.comparisons),
                any(_is_found(one) for part in equals.slices for one in part.comparisons),
                gated.gate == "pass",
                _usual_worst_case(judged, gated.sign) > -margin,
                covers(judged.difference, truth),
                any(caveat.code in _DOUBTS for caveat in gated.warnings),
                _is_found(judged) and (judged.difference.value or 0.0) * truth > 0,
                worst < best and (worst if pair.model == "m1" else -best) > -margin,
            )
        )
    winner, usual_winner, in_slices, *others = map(Rate.of, np.array(outcomes).T)
    sliced = in_slices if equals.slices else None
    return [Errors(scenario, is_easy, n_models, margin, winner, usual_winner, sliced, *others)]


def describe(rows: Sequence[Errors]) -> str:
    header = [
        "Scenario", "Models", "False winner", "(usual)", "False pass", "(usual)", "Coverage", "Warned",
        "Margin", "Finds it", "Passes an equal", "Holds",
    ]  # fmt: skip
    lines = (
        [
            row.scenario + (" (easy)" if row.is_easy else ""),
            row.n_models,
            f"{row.false_winner}"
            + (f"; slices {row.false_winner_in_slices}" if row.false_winner_in_slices else ""),
            row.usual_false_winner,
            row.false_pass,
            row.usual_false_pass,
            row.coverage,
            f"{100 * row.warned.value:.0f}",
            f"{row.margin:.2g}",
            f"{100 * row.finds_difference.value:.0f}",
            f"{100 * row.passes_equal.value:.0f}",
            "yes" if row.holds else "**no**",
        ]
        for row in rows
    )
    return f"""## `compare`

Rates are percentages. Each trial makes two calls.

- Among *Models* that are equally good, a *false winner* is any significant pair. The target is at most
  {MOST_FALSE_WINNERS:.0%}, and the slices are a family of their own. *Usual* leaves the p-values uncorrected.
  *Passes an equal* is the gate's power: how often one of them is shown to be within the margin of another.
- Of two models, one is exactly *Margin* worse. A *false pass* is a gate that lets it through; the target is
  at most {MOST_FALSE_PASSES:.1%}. *Usual* is the difference ± 1.96 standard errors. *Coverage* is that of
  the difference's interval, *Warned* the share of responses that cast doubt on it, and *Finds it* the test's
  power.

An easy scenario must also cover at most 98% and warn at most 10% of the time. True differences are exact for
cross-validation and data sets, and otherwise taken on 500,000 rows.

{table(header, lines)}"""
