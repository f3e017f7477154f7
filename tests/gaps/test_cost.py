"""Work that would run into the deadline is refused before it starts."""

import numpy as np
import pytest

from evalsure.limits import Limits
from evalsure.routers import OPERATIONS
from evalsure.stats.labels import Labels


@pytest.mark.parametrize(("metric", "is_allowed"), [("recall", True), ("kappa", False), ("macro_f1", False)])
def test_the_most_rows_in_twenty_slices_fit_a_rate_but_no_sum_over_classes(metric, is_allowed):
    rows, limits, operation = np.arange(100_000), Limits(), OPERATIONS["gaps"]
    body = {"y_true": Labels.of(rows % 2), "y_pred": Labels.of(rows % 3 % 2), "metric": metric}
    cost = operation.cost(operation.request.model_validate(body | {"slices": {"part": Labels.of(rows % 20)}}))
    assert (cost.resampled_rows * limits.max_rows / len(rows) <= limits.max_resampled_rows) == is_allowed
