import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from evalsure.stats.checks import check_shift


def shift(api, reference, current, **options):
    return api.ok("checks/shift", reference={"features": reference}, current={"features": current}, **options)


def along_a_line(rng, n, width, *, flipped=False):
    signs = np.where(np.arange(width) % 2 & flipped, -1, 1)
    return rng.uniform(-1, 1, (n, 1)) * signs + rng.normal(0, 0.03, (n, width))


@pytest.mark.parametrize(("n", "m"), [(8, 5), (60, 60), (211, 340), (12_000, 30), (30_000, 25_000)])
def test_each_feature_agrees_with_scipy(rng, n, m):
    reference, current = rng.normal(size=(n, 3)), rng.normal([0, 0.02, 0], 1, (m, 3))
    reference[:, 2], current[:, 2] = reference[:, 2].round(1), current[:, 2].round(1)
    for feature, ours, theirs in zip(
        check_shift(reference, current).features, reference.T, current.T, strict=True
    ):
        expected = stats.ks_2samp(ours, theirs)
        assert (feature.ks_statistic, feature.p_value) == pytest.approx(
            (expected.statistic, expected.pvalue), rel=1e-3
        )
        assert (feature.low, feature.high) == (ours.min(), ours.max())
        assert feature.outside_fraction == np.mean((theirs < ours.min()) | (theirs > ours.max()))


@pytest.mark.parametrize(("n", "offset"), [(5, 0.5), (7, 0.5), (60, 1.5), (135, 2.5)])
def test_interleaved_sides_are_as_alike_as_can_be(n, offset):
    reference = np.arange(float(n))[:, None]
    assert check_shift(reference, reference + offset).features[0].p_value == 1


def test_chance_is_what_leaving_one_reference_row_out_gives(api, rng):
    reference = rng.integers(0, 60, (40, 6))
    others = (np.delete(reference, row, axis=0) for row in range(40))
    outside = sum(
        ((row < o.min(0)) | (row > o.max(0))).any() for row, o in zip(reference, others, strict=True)
    )
    assert shift(api, reference, reference)["expected_outside_fraction"] == pytest.approx(outside / 41)


def test_many_rows_outside_by_chance_raise_no_alarm(api, rng):
    result = shift(api, rng.normal(size=(100, 50)), rng.normal(size=(400, 50)))
    assert result["outside_fraction"] > 0.5
    assert (result["shifted"], result["warnings"]) == (False, [])


def test_one_feature_out_of_range_is_named_among_many(api, rng):
    current = rng.normal(size=(100, 50))
    current[:25, 7] += 10
    result = shift(api, rng.normal(size=(100, 50)), current)
    assert result["shifted"]
    assert "'x7'" in result["warnings"][0]["message"]


def test_a_shift_within_the_range_is_not_extrapolation(api, rng):
    result = shift(api, rng.uniform(size=(300, 2)), rng.uniform(0.5, 0.9, (300, 2)), feature_names=["a", "b"])
    assert (result["shifted"], result["warnings"], result["features"][1]["name"]) == (True, [], "b")


@pytest.mark.parametrize("width", [2, 12])
def test_new_combinations_are_far_though_each_feature_is_unchanged(api, rng, width):
    reference, current = along_a_line(rng, 600, width), along_a_line(rng, 300, width, flipped=True)
    result = shift(api, reference, current)
    inside = current[((current >= reference.min(0)) & (current <= reference.max(0))).all(axis=1)]
    variances = np.vstack([reference, inside]).var(axis=0)
    usual = np.sort(cdist(reference, reference, "seuclidean", V=variances))[:, 1]
    found = cdist(inside, reference, "seuclidean", V=variances).min(axis=1)
    assert (
        result["far_fraction"] == np.sum(found > np.quantile(usual, 0.99, method="inverted_cdf")) / 300 > 0.8
    )
    assert (result["shifted"], api.warnings(result)) == (True, {"extrapolation"})


def test_units_change_nothing(rng):
    reference, current = along_a_line(rng, 200, 2), along_a_line(rng, 200, 2, flipped=True)
    units = np.array([1e-300, 1e300])
    plain, scaled = check_shift(reference, current), check_shift(reference * units, current * units)
    assert (scaled.far_fraction, scaled.p_value) == (plain.far_fraction, plain.p_value)


def test_sampling_is_reported(rng):
    joint = check_shift(rng.normal(size=(10_500, 7)), rng.normal(size=(50, 7))).joint
    assert (joint.sampled, joint.reference_rows, joint.current_rows) == (True, 5000, 50)


@pytest.mark.parametrize(
    ("reference", "current"), [([[1]], [[2]]), ([[1, 1]] * 3, [[1, 1]]), ([[0.0]], [[-0.0]])]
)
def test_degenerate_sides_get_an_answer_and_a_warning(api, reference, current):
    result = shift(api, reference, current)
    assert (result["shifted"], result["far_fraction"], api.warnings(result)) == (False, 0, {"small_sample"})


@pytest.mark.parametrize(
    ("current", "names", "pointer"),
    [
        ([[1]], None, "/current/features"),
        ([[1, 2]], ["a"], "/feature_names"),
        ([[1, 2]], ["a", "a"], "/feature_names"),
    ],
)
def test_columns_that_do_not_match(api, current, names, pointer):
    sides = {"reference": {"features": [[1, 2]]}, "current": {"features": current}}
    assert pointer in api.refused("checks/shift", **sides, feature_names=names)
