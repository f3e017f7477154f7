import numpy as np
import pytest

SCORES = {"models": {"new": [1, 2, 3], "old": [2, 3, 5]}, "higher_is_better": True}
LABELS = {"models": {"new": ["a", "b"], "old": ["b", "b"]}, "y_true": ["a", "b"], "metric": "accuracy"}
PROBABILITIES = {"models": {"new": [0.2, 0.9], "old": [0.1, 0.7]}, "y_true": [0, 1], "metric": "brier"}


@pytest.mark.parametrize(
    ("body", "pointer", "says"),
    [
        (SCORES | {"higher_is_better": None}, "/higher_is_better", "missing"),
        (SCORES | {"baseline": "prod"}, "/baseline", "'old'"),
        (SCORES | {"models": {}}, "/models", "two or more"),
        (SCORES | {"models": {"a": [1]}, "baseline": "a", "worst_acceptable": 0}, "/models", "two or more"),
        (SCORES | {"models": {"a": [1, 2], "b": [1]}}, "/models/b", "has 2"),
        (SCORES | {"models": {"a": [1e308, 0], "b": [-1e308, 1]}}, "/models", "Rescale"),
        (SCORES | {"slices": {"part": [1]}}, "/slices/part", "has 3"),
        (SCORES | {"y_true": [1, 2, 3]}, "/metric", "y_true"),
        (SCORES | {"metric": "mse"}, "/y_true", "missing"),
        (SCORES | {"design": "resampling", "n_train": 9}, "/n_test", "needs"),
        (SCORES | {"n_train": 9, "n_test": 1}, "/design", "resampling"),
        (SCORES | {"design": "datasets", "weights": [1, 2, 3]}, "/weights", "datasets"),
        (SCORES | {"threshold": 0.5}, "/threshold", "doesn't use"),
        (SCORES | {"alpha": 1e-300}, "/alpha", "too small"),
        (LABELS | {"higher_is_better": False}, "/higher_is_better", "higher is better"),
        (LABELS | {"metric": "f1"}, "/pos_label", "one of 'a', 'b'"),
        (
            SCORES | {"models": {"a": [0.9], "b": [0.8]}, "metric": "f1", "design": "datasets"},
            "/design",
            "no metric",
        ),
        (LABELS | {"metric": "expected_cost"}, "/costs", "needs"),
        (LABELS | {"models": {"new": ["0.2", "0.9"], "old": ["b", "b"]}}, "/models/new", "threshold"),
        (LABELS | {"y_true": [0, 1]}, "/models/new", "one type"),
        (LABELS | {"margin": 2}, "/margin", "percent"),
        (LABELS | {"worst_acceptable": 95}, "/worst_acceptable", "percent"),
        (PROBABILITIES | {"models": {"new": [0.2, 3], "old": [0.1, 0.7]}}, "/models/new", "0 to 1"),
    ],
)
def test_an_ill_posed_comparison_names_the_field_and_the_cure(api, body, pointer, says):
    assert says in api.refused("compare", **body)[pointer]


def test_a_small_request_for_millions_of_comparisons_is_too_large(api):
    models = {f"m{index}": [0.5] * 100 for index in range(300)}
    body = {"models": models, "slices": {"row": np.arange(100)}, "higher_is_better": True}
    assert "max_" in api.refused("compare", status=413, **body)["detail"]
