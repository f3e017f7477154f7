"""Requests and results of the assumption checks."""

from typing import Literal

from pydantic import Field

from evalsure.schemas.base import Estimate, Request, Result, ResultPart
from evalsure.schemas.columns import ValueColumn
from evalsure.schemas.scalars import Probability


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
