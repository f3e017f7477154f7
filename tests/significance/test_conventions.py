"""What all of the tests have in common."""

import numpy as np
import pytest

from evalsure.routers.significance import router
from evalsure.stats.significance.conclusion import describe_p

PAIRED = {
    "sign": {},
    "paired-t": {},
    "wilcoxon": {},
    "permutation": {},
    "corrected-t": {"n_train": 90, "n_test": 10},
    "5x2cv": {},
}
ON_VALUES = PAIRED | {"welch": {}}
A = np.array([0.84, 0.83, 0.89, 0.85, 0.93, 0.83, 0.90, 0.86, 0.88, 0.91])
B = np.array([0.79, 0.78, 0.82, 0.80, 0.87, 0.79, 0.84, 0.80, 0.81, 0.87])


@pytest.mark.parametrize("operation", router.operations, ids=lambda operation: operation.id)
def test_the_example_is_answered(api, operation):
    assert api.ok(operation.path.removeprefix("/v1/"), **operation.example)["n"] > 0


@pytest.mark.parametrize("route", ON_VALUES)
def test_the_better_model_follows_the_direction(api, route):
    def better(a, b, **more):
        return api.ok(f"tests/{route}", a=a, b=b, **ON_VALUES[route], **more)["better"]

    assert better(A, B) is None
    assert better(A, B, higher_is_better=True) == better(B, A, higher_is_better=False) == "a"
    assert better(B, A, higher_is_better=True) == better(A, B, higher_is_better=False) == "b"


@pytest.mark.parametrize("route", ON_VALUES)
@pytest.mark.parametrize(("scale", "shift"), [(1e180, 0), (1e-180, 0), (1e300, 0), (1e-300, 0), (1, 1e9)])
def test_scale_and_shift_change_nothing(api, route, scale, shift):
    b = (B + 0.05).round(2)
    plain = api.ok(f"tests/{route}", a=A, b=b, **ON_VALUES[route])
    moved = api.ok(f"tests/{route}", a=A * scale + shift, b=b * scale + shift, **ON_VALUES[route])
    assert moved["p_value"] == pytest.approx(plain["p_value"], rel=1e-4)
    if route != "sign":
        assert moved["difference"]["upper"] / scale == pytest.approx(plain["difference"]["upper"], rel=1e-4)


@pytest.mark.parametrize("route", PAIRED)
def test_a_model_against_itself(api, route):
    result = api.ok(f"tests/{route}", a=A, b=A, higher_is_better=True, **PAIRED[route])
    assert (result["p_value"], result["significant"], result["better"]) == (1, False, None)
    assert "identical" in api.warnings(result)


@pytest.mark.parametrize("route", ["paired-t", "corrected-t", "5x2cv"])
def test_a_constant_difference_goes_to_the_sign_test(api, route):
    result = api.ok(f"tests/{route}", a=A, b=(A - 0.1).round(2), **PAIRED[route])
    assert (result["statistic"], result["p_value"], result["significant"]) == (None, None, False)
    assert result["difference"]["value"] == pytest.approx(0.1)
    (warning,) = result["warnings"]
    assert warning["code"] == "zero_variance"
    assert "sign test" in warning["message"]


@pytest.mark.parametrize("route", ON_VALUES)
def test_the_smallest_alpha_is_answered(api, route):
    assert not api.ok(f"tests/{route}", a=A, b=B, alpha=5e-324, **ON_VALUES[route])["significant"]


def test_a_known_direction_is_kept_and_says_so(api):
    result = api.ok("tests/sign", wins=20, losses=2, higher_is_better=False)
    assert (result["better"], api.warnings(result)) == ("a", {"direction_ignored"})


def test_a_summary_never_rounds_across_alpha():
    assert [describe_p(p, 0.05) for p in (0.05004, 0.0312, 0.0)] == ["p = 0.05004", "p = 0.031", "p < 1e-300"]


@pytest.mark.parametrize(
    ("route", "body", "pointer"),
    [
        ("paired-t", {"a": [1], "b": [2]}, "/a"),
        ("paired-t", {"a": A, "b": B[1:]}, "/b"),
        ("paired-t", {"a": A, "b": B, "groups": ["x"] * 10}, "/groups"),
        ("paired-t", {"a": A, "b": B, "alpha": 0.95, "alternative": "less"}, "/alpha"),
        ("paired-t", {"a": [1, 1e308], "b": [0, -1e308]}, "/a/1"),
        ("welch", {"a": A, "b": [1]}, "/b"),
        ("sign", {"wins": 0, "losses": 0}, "/wins"),
        ("sign", {"wins": 2**53, "losses": 1}, "/wins"),
        ("mcnemar", {"a": ["cat"], "b": ["dog"]}, "/a"),
        ("mcnemar", {"a": [1, 2], "b": [0, 1]}, "/a/1"),
        ("mcnemar", {"y_true": [1, 0], "a": [1, 0], "b": ["1", "0"]}, "/b"),
        ("mcnemar", {"table": [[1, 2, 3], [4, 5, 6]]}, "/table"),
        ("mcnemar", {"table": [[1, 2.5], [4, 5]]}, "/table/0/1"),
        ("mcnemar", {"table": [[1, 2], [4, 5]], "method": "chi2", "alternative": "less"}, "/alternative"),
        ("delong", {"y_true": [1, 1], "a": [1, 2], "b": [2, 1]}, "/y_true"),
        ("5x2cv", {"a": A[1:], "b": B[1:]}, "/a"),
        ("5x2cv", {"a": A, "b": B, "alternative": "less"}, "/alternative"),
        ("friedman", {"models": {"a": A, "b": B}, "higher_is_better": True}, "/models"),
        ("friedman", {"models": {"a": A, "b": B, "c": B[1:]}, "higher_is_better": True}, "/models/c"),
        ("adjust", {"p_values": [0.1, 5]}, "/p_values/1"),
    ],
)
def test_bad_input_is_pointed_at(api, route, body, pointer):
    assert pointer in api.refused(f"tests/{route}", **body)


@pytest.mark.parametrize(
    ("route", "options"), [("wilcoxon", {"method": "exact"}), ("permutation", {"n_resamples": 10**7})]
)
def test_huge_work_is_refused_before_it_starts(api, route, options):
    refusal = api.refused(f"tests/{route}", status=413, a=np.ones(50_000), b=np.zeros(50_000), **options)
    assert "max_resampled_rows" in refusal["detail"]


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("mcnemar", {"table": [[5, 2], [3, 4]], "method": "chi2"}, "/method"),
        ("5x2cv", {"a": list(range(10)), "b": [0] * 10}, "/method"),
        ("sign", {"wins": 3, "losses": 1, "alpha": 0.95}, "/alpha"),
    ],
)
def test_a_conflict_with_one_side_points_to_both_fields(api, route, body, field):
    assert {"/alternative", field} <= api.refused(f"tests/{route}", **body, alternative="less").keys()
