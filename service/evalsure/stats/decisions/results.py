"""What `compare` returns, and the terms on which it judges."""

from dataclasses import dataclass
from typing import Literal

from evalsure.stats.labels import Label
from evalsure.stats.results import Caveats, Estimate

Design = Literal["test_set", "resampling", "datasets"]
Verdict = Literal["better", "non_inferior", "worse", "inconclusive"]
Gate = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What is asked, fixed before the data is seen."""

    metric: str
    higher_is_better: bool
    design: Design = "test_set"
    alpha: float = 0.05
    margin: float = 0.0
    baseline: str | None = None
    worst_acceptable: float | None = None

    @property
    def sign(self) -> int:
        """Times a value of the metric, or a difference, it makes higher better."""
        return 1 if self.higher_is_better else -1

    def worst_and_best(self, estimate: Estimate) -> tuple[float, float] | None:
        """The interval's ends, signed so that higher is better."""
        if estimate.lower is None or estimate.upper is None:
            return None
        return (
            (estimate.lower, estimate.upper) if self.higher_is_better else (-estimate.upper, -estimate.lower)
        )


@dataclass(frozen=True)
class RankedModel:
    model: str
    estimate: Estimate
    in_best_set: bool
    mean_rank: float | None
    acceptable: bool | None


@dataclass(frozen=True)
class Comparison:
    model: str
    baseline: str
    difference: Estimate
    method: str
    p_value: float | None
    p_adjusted: float | None
    verdict: Verdict
    rows_needed: int | None


@dataclass(frozen=True)
class SliceComparisons:
    by: str
    slice: Label
    n: int
    comparisons: tuple[Comparison, ...]


@dataclass(frozen=True, kw_only=True)
class Findings(Terms):
    """What the data shows on those terms."""

    n: int
    n_groups: int | None
    ranking: tuple[RankedModel, ...]
    comparisons: tuple[Comparison, ...]
    slices: tuple[SliceComparisons, ...]
    warnings: Caveats
    doubts: frozenset[str]
    """The codes of the warnings that bear on the overall result, and not only on a slice."""

    @property
    def worse_in_slices(self) -> list[tuple[SliceComparisons, Comparison]]:
        return [(part, one) for part in self.slices for one in part.comparisons if one.verdict == "worse"]


@dataclass(frozen=True, kw_only=True)
class Decision(Findings):
    """The findings, and what follows from them."""

    summary: str
    gate: Gate | None
    gate_reasons: tuple[str, ...]
    critical_difference: float | None
    seed: int
    correction: str = "bonferroni"
