"""The request and the result of `metrics/ranking`."""

from pydantic import Field

from evalsure.schemas.columns import NameColumn, NullableColumn, ValueColumn
from evalsure.schemas.designs import QUERIES, at_field
from evalsure.schemas.metrics import MetricsRequest, MetricsResult, metric_names
from evalsure.schemas.scalars import Number
from evalsure.stats.metrics.registry import METRICS


class RankingRequest(MetricsRequest):
    queries: NameColumn = Field(description=QUERIES)
    y_true: ValueColumn = Field(description="Each document's relevance, 0 or more. Above 0 is relevant.")
    y_score: NullableColumn = Field(
        description="Each document's score, higher for an earlier rank. Null: judged, but not retrieved."
    )
    metrics: list[str] | None = metric_names("ranking")
    at: Number | None = at_field(METRICS["ranking"].values())


class RankingResult(MetricsResult):
    n: int = Field(description="Queries.")
    depths: dict[str, int | None] = Field(description="Each metric's k. Null for the whole list.")
    n_without_relevant: int = Field(description="Queries with no relevant row. Each scores 0.")
