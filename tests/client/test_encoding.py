import json

import numpy as np
import pandas as pd
import pytest

from evalsure.client.encoding import json_body
from evalsure.library.values import plain


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        (np.arange(6).reshape(2, 3).T, [[0, 3], [1, 4], [2, 5]]),
        (np.array([1, 2], ">i4"), [1, 2]),
        (np.array([0.1], np.float32), [0.1]),
        (np.array([0.7], np.float16), [0.7]),
        (np.full((2, 6000), 0.7, ">f4"), [[0.7] * 6000] * 2),
        (pd.Series([0.7], dtype="Float32"), [0.7]),
        (np.ma.masked_equal(np.float32([0.7, 9]), 9), [0.7, None]),
        ([np.float32(0.1), np.int8(2)], [0.1, 2]),
        ([np.array([1, 2]), np.array([3, 4])], [[1, 2], [3, 4]]),
        (np.array([True, False]), [True, False]),
        (np.bool_(True), True),
        (np.str_("a"), "a"),
        (range(3), [0, 1, 2]),
        ({1: (1, 2)}, {"1": [1, 2]}),
        ([2**70], [2**70]),
        (pd.DataFrame({"a": [1, 2], "b": np.float32([0.7, 1.5])}), [[1, 0.7], [2, 1.5]]),
        (np.array(["2025-03-04"], "datetime64[D]"), ["2025-03-04"]),
        (pd.Series(pd.to_datetime(["2025-03-04T12:00+01:00"])), ["2025-03-04T12:00:00+01:00"]),
    ],
)
def test_values_arrive_as_they_print(value, sent):
    assert json.loads(json_body(plain({"field": value}))) == {"field": sent}


def test_what_has_no_order_is_refused():
    with pytest.raises(TypeError, match="set"):
        plain({"values": {1, 2}})
