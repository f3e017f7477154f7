import json

import numpy as np
import pandas as pd
import pytest

from evalsure.client.encoding import json_body


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        (np.arange(6).reshape(2, 3).T, [[0, 3], [1, 4], [2, 5]]),
        (np.array([1, 2], ">i4"), [1, 2]),
        (np.array([0.1], np.float32), [float(np.float32(0.1))]),
        ([np.float32(0.1), np.int8(2)], [float(np.float32(0.1)), 2]),
        ([np.array([1, 2]), np.array([3, 4])], [[1, 2], [3, 4]]),
        (np.array([True, False]), [True, False]),
        (np.bool_(True), True),
        (range(3), [0, 1, 2]),
        ([2**70], [2**70]),
        (pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]}), [[1, 0.5], [2, 1.5]]),
        (np.array(["2025-03-04"], "datetime64[D]"), ["2025-03-04"]),
        (pd.Series(pd.to_datetime(["2025-03-04T12:00+01:00"])), ["2025-03-04T12:00:00+01:00"]),
    ],
)
def test_values_arrive_exactly(value, sent):
    assert json.loads(json_body({"field": value})) == {"field": sent}


def test_a_named_column_is_a_slice():
    body = json_body({"slices": pd.Series(["a", "b"], name="site"), "models": {1: (1, 2)}})
    assert json.loads(body) == {"slices": {"site": ["a", "b"]}, "models": {"1": [1, 2]}}


def test_a_column_in_another_order_is_refused():
    truth = pd.Series([3, 1, 2])
    with pytest.raises(ValueError, match="different orders"):
        json_body({"y_true": truth, "models": {"new": truth.sort_values()}})


def test_a_model_is_never_lost_to_its_namesake():
    with pytest.raises(ValueError, match="twice"):
        json_body({"models": pd.DataFrame([[1, 2]], columns=["a", "a"])})
    with pytest.raises(ValueError, match="same as text"):
        json_body({"models": {1: [1], "1": [2]}})


def test_what_has_no_order_is_refused():
    with pytest.raises(TypeError, match="set"):
        json_body({"values": {1, 2}})
