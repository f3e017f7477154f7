"""Requests and results of the assumption checks."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, StrictStr, model_validator

from evalsure.schemas.base import Estimate, Request, RequestPart, Result, ResultPart
from evalsure.schemas.columns import NameColumn, RowMatrix, TimeColumn, ValueColumn
from evalsure.schemas.scalars import Probability, ResultLabel
from evalsure.stats.errors import Fault, InvalidInputError


class TailsRequest(Request):
    values: ValueColumn = Field(description="One loss or score per example, in the order of collection.")
    confidence: Probability = Field(0.95, description="The level of the tail index's interval.")


class RunningMoments(ResultPart):
    """The first n rows' mean and spread, at up to 500 values of n that end at the last row."""

    n: list[int] = Field(description="How many rows each point takes in.")
    mean: list[float] = Field(description="Their mean.")
    std: list[float | None] = Field(description="Their standard deviation; null for one row.")


class HillPath(ResultPart):
    """The Hill plot, in up to 500 points. A power-law tail shows as a level stretch."""

    k: list[int] = Field(description="How many of the largest distances from the median are used.")
    tail_index: list[float] = Field(description="Hill's estimate from them.")


class TailsResult(Result):
    n: int = Field(description="The number of rows.")
    tail_index: Estimate = Field(description="The power at which the tail falls. Moments below it exist.")
    k: int | None = Field(description="How many of the largest distances from the median gave `tail_index`.")
    mean_exists: Literal["yes", "doubtful", "no"] = Field(description="Whether the mean is finite.")
    variance_exists: Literal["yes", "doubtful", "no"] = Field(description="Whether the variance is finite.")
    max_share: float | None = Field(
        description="The largest row's part of the squared deviations; null where all values are equal."
    )
    running: RunningMoments = Field(description="With a variance, the standard deviation settles.")
    hill: HillPath = Field(description="Empty where the values have no tail.")


class LeakageSide(RequestPart):
    """The rows on one side of a split. Send the same fields for both sides."""

    groups: NameColumn | None = Field(None, description="One label per row, such as a patient or a sender.")
    features: RowMatrix | None = Field(
        None, description="One array of numbers per row, to find exact duplicates."
    )
    times: TimeColumn | None = Field(None, description="One number or ISO 8601 time per row.")


class LeakageRequest(Request):
    train: LeakageSide = Field(description="The rows that the model was fitted on.")
    test: LeakageSide = Field(description="The rows that it is scored on.")

    @model_validator(mode="before")
    @classmethod
    def _offsets_on_both_sides_or_neither(cls, body: Any) -> Any:
        try:
            firsts = [datetime.fromisoformat(body[side]["times"][0]) for side in ("train", "test")]
        except (LookupError, TypeError, ValueError):
            return body
        if len({moment.tzinfo is None for moment in firsts}) > 1:
            message = "Only one side's times have a UTC offset. Give both sides, or neither, one."
            raise InvalidInputError(("test", "times"), message, Fault(("train", "times"), message))
        return body


class LeakageExample(ResultPart):
    """A test row, and the training row that it clashes with."""

    kind: str = Field(description="`shared_group`, `duplicate_row` or `not_after_train`.")
    test_row: int = Field(description="The row of `test`, from 0.")
    train_row: int = Field(description="The row of `train`: in the same group, equal, or the latest.")
    group: ResultLabel | None = Field(description="The shared group.")


class LeakageResult(Result):
    n_train: int = Field(description="The number of training rows.")
    n_test: int = Field(description="The number of test rows.")
    clean: bool = Field(description="Whether the checks that ran found nothing. One that didn't run is null.")
    shared_groups: int | None = Field(description="How many groups are on both sides.")
    rows_in_shared_groups: int | None = Field(description="How many test rows belong to them.")
    duplicate_rows: int | None = Field(
        description="How many test rows have exactly a training row's features."
    )
    rows_not_after_train: int | None = Field(
        description="How many test rows are no later than the last training row."
    )
    examples: list[LeakageExample] = Field(description="Up to ten of each kind.")


class ShiftSide(RequestPart):
    """A set of inputs to the model."""

    features: RowMatrix = Field(
        description="One array of numbers per row, with the same columns on both sides."
    )


class ShiftRequest(Request):
    reference: ShiftSide = Field(description="The rows that the model was validated on.")
    current: ShiftSide = Field(description="The rows that it is now asked about.")
    feature_names: Annotated[list[StrictStr], Field(fail_fast=True)] | None = Field(
        None, description="One name per column. By default `x0`, `x1` and so on."
    )
    alpha: Probability = Field(
        0.05, description="The accepted chance of a false `shifted`, and of a false warning."
    )


class FeatureShift(ResultPart):
    """One feature, compared between the sides."""

    name: str = Field(description="Its name.")
    low: float = Field(description="The smallest reference value.")
    high: float = Field(description="The largest reference value.")
    outside_fraction: float = Field(description="The share of current rows beyond those.")
    ks_statistic: float = Field(description="The largest gap between the two distribution functions.")
    p_value: float = Field(
        description="Kolmogorov–Smirnov, two-sided, not corrected for the number of features."
    )


class JointSample(ResultPart):
    """The rows behind `far_fraction`. Everything else uses all rows."""

    sampled: bool = Field(description="Whether rows were sampled, by `seed`, to keep the check quick.")
    reference_rows: int = Field(description="How many reference rows were used.")
    current_rows: int = Field(description="How many current rows were used.")


class ShiftResult(Result):
    n_reference: int = Field(description="The number of reference rows.")
    n_current: int = Field(description="The number of current rows.")
    shifted: bool = Field(description="Whether `p_value` is at most `alpha`.")
    p_value: float = Field(
        description="For no shift at all, corrected for the number of features and checks."
    )
    outside_rows: int = Field(
        description="How many current rows have a feature beyond the reference's range."
    )
    outside_fraction: float = Field(description="Their share of the current rows.")
    expected_outside_fraction: float = Field(description="The share that chance alone puts there.")
    far_fraction: float = Field(
        description="The share of current rows in range, yet far from all reference rows: 0.01 by chance."
    )
    joint: JointSample = Field(description="Whether `far_fraction` comes from a sample, and its size.")
    outside_examples: list[int] = Field(description="The first ten current rows, from 0, that are outside.")
    far_examples: list[int] = Field(description="Up to ten current rows that are far, the farthest first.")
    features: list[FeatureShift] = Field(description="In the order of the columns.")
