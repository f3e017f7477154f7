"""What is compared: the metric, the models' columns and the design of the rows."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, model_validator

from evalsure.schemas.base import Request
from evalsure.schemas.columns import (
    CountColumn,
    Kind,
    NameColumn,
    NumberColumn,
    PerRow,
    Slices,
    SmallMatrix,
)
from evalsure.schemas.scalars import (
    Label,
    Number,
    Positive,
)
from evalsure.stats.arrays import Floats
from evalsure.stats.errors import InvalidInputError
from evalsure.stats.labels import Labels

LabelMetric = Literal[
    "accuracy", "error", "balanced_accuracy", "macro_precision", "macro_recall", "macro_f1", "weighted_f1",
    "mcc", "kappa", "expected_cost", "tpr", "fnr", "tnr", "fpr", "precision", "recall", "npv", "f1",
]  # fmt: skip
ScoreMetric = Literal["roc_auc", "average_precision", "brier", "log_loss", "ece"]
RegressionMetric = Literal["mse", "rmse", "mae", "median_absolute_error", "mape", "r2"]
ComparedMetric = Literal["mean", LabelMetric, ScoreMetric, RegressionMetric]

Design = Literal["test_set", "resampling", "datasets"]
GROUPS = "One label per row. Rows of a group are dependent: one patient, one sender, one prompt."


def _truth_kind(fields: Mapping[str, Any]) -> Kind:
    return Kind.NUMBERS if fields.get("metric") in get_args(RegressionMetric) else Kind.CLASSES


def _prediction_kind(fields: Mapping[str, Any]) -> Kind:
    labelled = fields.get("metric") in get_args(LabelMetric) and fields.get("threshold") is None
    return Kind.CLASSES if labelled and fields.get("design") in (None, "test_set") else Kind.VALUES


class ComparedData(Request):
    metric: ComparedMetric | None = Field(
        None,
        description="What to compare. Every metric but `mean` needs `y_true`. Without `y_true` it is "
        "`mean`, of any per-row score or loss.",
    )
    threshold: Number | None = Field(
        None,
        description="For a classification metric: `models` are scores, and predict the positive class at "
        "or above this.",
    )
    design: Design = Field(
        "test_set",
        description="What a row is. `test_set`: an example. `resampling`: a split of one data set, as in "
        "cross-validation. `datasets`: a data set.",
    )
    y_true: Annotated[Labels | Floats, PerRow(_truth_kind)] | None = Field(
        None, description="The true class or number of each row."
    )
    models: Annotated[dict[str, Any], PerRow(_prediction_kind, "named")] = Field(
        description="Each model's predicted labels, scores or values, as the metric needs. Two or more "
        "models, or one with `worst_acceptable`."
    )
    slices: Slices | None = Field(
        None, description="Columns of labels. The comparison is repeated within each label of each."
    )
    pos_label: Label | None = Field(
        None, description="The positive class. It defaults to 1 or true only where the labels leave no doubt."
    )
    costs: SmallMatrix | None = Field(
        None, description="For `expected_cost`: the cost of each [true][predicted] pair, labels sorted."
    )
    groups: NameColumn | None = Field(None, description=GROUPS)
    counts: CountColumn | None = Field(None, description="How often each row occurred.")
    weights: NumberColumn | None = Field(None, description="Each row's importance; only ratios matter.")
    n_train: Positive | None = Field(None, description="For `resampling`: distinct training rows per split.")
    n_test: Positive | None = Field(None, description="For `resampling`: test rows per split.")

    @classmethod
    def needed_columns(cls, fields: Mapping[str, Any]) -> tuple[str, ...]:
        """The optional per-row fields that these other fields make necessary."""
        return () if fields.get("metric") in (None, "mean") else ("y_true",)

    @model_validator(mode="before")
    @classmethod
    def _truth_comes_with_a_metric(cls, body: Any) -> Any:
        # The metric decides how columns are read, so this goes ahead of any complaint about their entries.
        if isinstance(body, dict) and body.get("y_true") is not None and not cls.needed_columns(body):
            raise InvalidInputError(
                "metric",
                "With y_true, name a metric such as accuracy, roc_auc or mse. To compare the mean of "
                "per-row scores, leave y_true out.",
            )
        return body
