"""The request and the result of `metrics/judged`."""

from pydantic import Field

from evalsure.schemas.columns import NullableColumn, ValueColumn
from evalsure.schemas.designs import HIGH, LOW
from evalsure.schemas.metrics import MetricsRequest, MetricsResult, metric_names
from evalsure.schemas.scalars import Number


class JudgedRequest(MetricsRequest):
    judge: ValueColumn = Field(description="A cheap score on every row, such as a model's grade.")
    human: NullableColumn = Field(
        description="The true score on a random sample of the rows, on the judge's scale. Null elsewhere."
    )
    low: Number | None = Field(None, description=LOW)
    high: Number | None = Field(None, description=HIGH)
    metrics: list[str] | None = metric_names("judged")


class JudgedResult(MetricsResult):
    n_labelled: int = Field(description="Rows with a human label.")
    effective_labels: float | None = Field(
        description="How many such labels alone would give `mean` as small a standard error."
    )
    judge_weight: float = Field(description="λ: from 0, where the judge is ignored, to 1.")
