"""Requests and results of `compare` and `select`."""

from typing import Annotated, Literal

from pydantic import Field, Strict

from evalsure.schemas.base import Estimate, Request, Result, ResultPart
from evalsure.schemas.columns import (
    Models,
    NameColumn,
)
from evalsure.schemas.compared import ComparedData, Design
from evalsure.schemas.designs import GROUPS
from evalsure.schemas.scalars import (
    Flag,
    NonNegative,
    Number,
    Probability,
    Resamples,
    ResultLabel,
)

Verdict = Literal["better", "non_inferior", "worse", "inconclusive"]
Gate = Literal["pass", "fail", "inconclusive"]


class CompareRequest(ComparedData):
    """Several models' predictions, or their scores, on the same rows."""

    higher_is_better: Flag | None = Field(
        None, description="Required for `mean`: true for a score, false for a loss. Other metrics know it."
    )
    baseline: Annotated[str, Strict()] | None = Field(
        None, description="Compare each model with this one. Without it every pair is compared."
    )
    margin: NonNegative = Field(0, description="How much worse is acceptable, in the metric's units.")
    worst_acceptable: Number | None = Field(None, description="The worst value of the metric that may ship.")
    alpha: Probability = Field(
        0.05, description="The accepted chance of any false finding among all of the comparisons."
    )
    n_resamples: Resamples = Field(
        2000, description="Accepted for any metric. Every test here has a closed form, so none is drawn."
    )


class RankedModel(ResultPart):
    """One model's own value of the metric."""

    model: str = Field(description="The model's name.")
    estimate: Estimate = Field(description="The metric, with an interval at 1 − alpha.")
    in_best_set: bool = Field(description="Not shown to be worse than any other model.")
    mean_rank: float | None = Field(description="For `datasets`: the mean rank, 1 being the best.")
    acceptable: bool | None = Field(
        description="Whether the interval lies wholly on the good (true) or the bad (false) side of "
        "`worst_acceptable`. Null where it straddles that, or the model isn't judged against one."
    )


class Comparison(ResultPart):
    """One model against another."""

    model: str = Field(description="The model that is judged.")
    baseline: str = Field(description="The model that it is judged against.")
    difference: Estimate = Field(
        description="Model minus baseline. The intervals of a family of comparisons hold simultaneously."
    )
    method: str = Field(description="The test. An open string.")
    p_value: float | None = Field(description="Two-sided, for no difference. Null where it is undefined.")
    p_adjusted: float | None = Field(
        description="Corrected for the family: at most alpha exactly when the interval excludes 0."
    )
    verdict: Verdict = Field(description="Where the interval lies against 0 and the margin.")
    rows_needed: int | None = Field(
        description="For an inconclusive comparison on a test set: the rows in all that give an 80% chance "
        "of a verdict if the observed difference is real. Null where more rows wouldn't help."
    )


class SliceComparisons(ResultPart):
    """The comparisons within one label of one slicing column."""

    by: str = Field(description="The slicing column.")
    slice: ResultLabel = Field(description="The label.")
    n: int = Field(description="Rows in the slice, with counts expanded.")
    comparisons: list[Comparison] = Field(description="All slices' comparisons are one family.")


class CompareResult(Result):
    """A ranking, a verdict for each comparison, and the release gate."""

    summary: str = Field(description="The finding, in two or three plain sentences.")
    gate: Gate | None = Field(description="Given `baseline` or `worst_acceptable`: may the models ship?")
    gate_reasons: list[str] = Field(description="Why the gate came out as it did, a sentence each.")
    metric: str = Field(description="What was compared.")
    design: Design = Field(description="What a row is.")
    n: int = Field(description="Rows, with counts expanded.")
    n_groups: int | None = Field(description="Groups, where they were given.")
    higher_is_better: bool = Field(description="The metric's direction.")
    alpha: float = Field(description="As requested.")
    margin: float = Field(description="As requested.")
    baseline: str | None = Field(description="As requested.")
    worst_acceptable: float | None = Field(description="As requested.")
    seed: int = Field(description="As requested.")
    correction: str = Field(description="How p-values and intervals allow for their number. An open string.")
    critical_difference: float | None = Field(
        description="For `datasets`: Nemenyi's least gap in mean rank, for drawing. Verdicts don't use it."
    )
    ranking: list[RankedModel] = Field(description="Best first; by mean rank for `datasets`.")
    comparisons: list[Comparison] = Field(description="Each model against the baseline, or every pair.")
    slices: list[SliceComparisons] = Field(description="The comparisons again, within each slice.")


class SelectRequest(Request):
    """Fitted candidates' losses on the same validation rows."""

    models: Models = Field(description="Each candidate's loss per validation row. Lower is better.")
    complexity: dict[str, Number] | None = Field(
        None, description="A number for every candidate, such as its parameter count. Lower is simpler."
    )
    train_risk: dict[str, Number] | None = Field(
        None, description="The mean training loss of some or all of the candidates."
    )
    groups: NameColumn | None = Field(None, description=GROUPS)
    confidence: Probability = Field(0.95, description="The level of the intervals and of `best_set`.")
    n_resamples: Resamples = Field(2000, description="Bootstrap resamples behind `selected_risk`.")


class Candidate(ResultPart):
    """One candidate's validation loss."""

    model: str = Field(description="The candidate's name.")
    risk: Estimate = Field(description="The mean validation loss.")
    gap: float | None = Field(description="Validation minus training loss, given `train_risk`.")
    train_risk: float | None = Field(description="As requested.")
    complexity: float | None = Field(description="As requested.")
    in_best_set: bool = Field(description="Not shown to be worse than any other candidate.")


class SelectResult(Result):
    """The choice, and what to expect of it."""

    summary: str = Field(description="The finding, in two or three plain sentences.")
    best: str = Field(description="The candidate with the lowest mean loss.")
    best_set: list[str] = Field(description="Those not shown to be worse than any other, best first.")
    one_standard_error: str | None = Field(
        description="Given `complexity`: the simplest candidate within the best's standard error of it."
    )
    selected_risk: Estimate = Field(description="The winner's risk, without the optimism of choosing it.")
    candidates: list[Candidate] = Field(description="Best first.")
    n: int = Field(description="Validation rows.")
    seed: int = Field(description="As requested.")
