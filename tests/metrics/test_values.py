"""Point values against scikit-learn and exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.weightstats import DescrStatsW

from tests.metrics.cases import DESIGNS, ask, assert_same, request, values, without

designs = pytest.mark.parametrize("design", ["", "counts", "weights", "counts weights groups"])
# More rows than one block of the blockwise sums, and enough for threads.
sizes = pytest.mark.parametrize(("design", "n"), [*((design, 31) for design in DESIGNS), ("", 50_000)])


def mass(body):
    return body.get("counts", 1) * body.get("weights", np.ones(len(body.get("y_true", body.get("values")))))


def correlation(first, second, weights):
    return DescrStatsW(np.column_stack([first, second]), weights).corrcoef[0, 1]


def mean_ranks(column, weights):
    if (weights == 1).all():
        return stats.rankdata(column)
    return np.sign(column[:, None] - column) @ weights


def calibration_error(probabilities, happened, weights):
    bins = np.minimum((probabilities * 10 + 1e-9).astype(int), 9)
    gaps = weights * (happened - probabilities)
    return sum(abs(gaps[bins == b].sum()) for b in range(10)) / weights.sum()


@designs
def test_classification(api, rng, design):
    body = request("classification", rng, 200, design)
    y, p, w = body["y_true"], body["y_pred"], {"sample_weight": mass(body)}
    result = ask(api, "classification", body)
    (tn, fp), (fn, tp) = sk.confusion_matrix(y == 1, p == 1, **w)
    expected = {
        "error": sk.zero_one_loss(y, p, **w),
        "accuracy": sk.accuracy_score(y, p, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, p, **w),
        "macro_precision": sk.precision_score(y, p, average="macro", **w),
        "macro_recall": sk.recall_score(y, p, average="macro", **w),
        "macro_f1": sk.f1_score(y, p, average="macro", **w),
        "weighted_f1": sk.f1_score(y, p, average="weighted", **w),
        "mcc": sk.matthews_corrcoef(y, p, **w),
        "kappa": sk.cohen_kappa_score(y, p, **w),
        "expected_cost": np.average(np.array(body["costs"])[y, p], weights=mass(body)),
        "tpr": tp / (tp + fn),
        "fnr": fn / (tp + fn),
        "tnr": tn / (tn + fp),
        "fpr": fp / (tn + fp),
        "precision": sk.precision_score(y == 1, p == 1, **w),
        "recall": sk.recall_score(y == 1, p == 1, **w),
        "npv": tn / (tn + fn),
        "f1": sk.f1_score(y == 1, p == 1, **w),
        "fbeta": sk.fbeta_score(y == 1, p == 1, beta=body["at"], **w),
        "weighted_kappa": sk.cohen_kappa_score(y, p, weights="quadratic", **w),
        "selection_rate": np.average(p == 1, weights=mass(body)),
    }
    assert_same(values(result), expected)
    assert_same(result["confusion_matrix"], sk.confusion_matrix(y, p, **w).tolist())
    assert_same(result["binary"], {"tp": tp, "fp": fp, "tn": tn, "fn": fn})
    by_class = [
        [*(row[name]["value"] for name in ("precision", "recall", "f1")), row["support"]]
        for row in result["per_class"]
    ]
    assert_same(by_class, np.transpose(sk.precision_recall_fscore_support(y, p, **w)).tolist())


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("n_classes", [6, 30])
def test_macro_averages_over_sparse_and_weightless_classes(api, rng, n_classes):
    for _ in range(8):
        y, p = rng.integers(n_classes, size=(2, 14))
        p[:6], weights = y[:6], np.r_[1, 2, rng.integers(0, 3, 12)]
        result = api.ok("metrics/classification", y_true=y, y_pred=p, weights=weights, labels=range(40))
        macro = sk.precision_recall_fscore_support(
            y, p, average="macro", sample_weight=weights, zero_division=0
        )
        found = values(result)
        assert [found[f"macro_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(macro[:3])
        assert found["balanced_accuracy"] == pytest.approx(
            sk.balanced_accuracy_score(y, p, sample_weight=weights)
        )
        assert (
            result["confusion_matrix"]
            == sk.confusion_matrix(y, p, labels=range(40), sample_weight=weights).tolist()
        )


@pytest.mark.parametrize(
    "matrix", [[[2**52, 3], [5, 7]], [[2**51, 2**50], [2**49, 2**51]], [[1, 10**7], [9, 2]]]
)
def test_mcc_and_kappa_keep_their_digits_on_huge_counts(api, matrix):
    (a, b), (c, d) = matrix
    found = values(api.ok("metrics/classification", confusion_matrix=matrix))
    mcc = (a * d - b * c) / math.sqrt((a + b) * (c + d) * (a + c) * (b + d))
    kappa = Fraction(2 * (a * d - b * c), (a + b) * (b + d) + (a + c) * (c + d))
    assert [found["mcc"], found["kappa"]] == pytest.approx([mcc, float(kappa)], rel=1e-9, abs=1e-14)


@sizes
def test_scores(api, rng, design, n):
    body = request("scores", rng, n, design)
    y, s, w = body["y_true"], body["y_score"], {"sample_weight": mass(body)}
    fpr, tpr, _ = sk.roc_curve(y, s, drop_intermediate=False, **w)
    precision, recall, _ = sk.precision_recall_curve(y, s, **w)
    expected = {
        "tpr_at_fpr": tpr[fpr <= body["at"]].max(),
        "fpr_at_tpr": fpr[tpr >= body["at"]].min(),
        "precision_at_recall": precision[recall >= body["at"]][-1],
        "roc_auc": sk.roc_auc_score(y, s, **w),
        "average_precision": sk.average_precision_score(y, s, **w),
        "brier": sk.brier_score_loss(y, s, **w),
        "log_loss": sk.log_loss(y, s, **w),
        "ece": calibration_error(s, y, mass(body)),
    }
    assert_same(values(ask(api, "scores", body)), expected)


@designs
def test_probabilities(api, rng, design):
    body = request("probabilities", rng, 80, design)
    body["y_proba"][:20] = [0.25, 0.5, 0.25]
    y, p, w = body["y_true"], body["y_proba"], {"sample_weight": mass(body)}
    expected = {
        "log_loss": sk.log_loss(y, p, **w),
        "brier": sk.brier_score_loss(y, p, **w),
        "top_k_accuracy": sk.top_k_accuracy_score(y, p, k=2, **w),
        "roc_auc": sk.roc_auc_score(y, p, multi_class="ovr", **w),
        "ece": calibration_error(p.max(axis=1), p.argmax(axis=1) == y, mass(body)),
    }
    assert_same(values(ask(api, "probabilities", body, top_k=2)), expected)


@sizes
def test_regression(api, rng, design, n):
    body = request("regression", rng, n, design)
    y, p, w = body["y_true"], body["y_pred"], {"sample_weight": mass(body)}
    expected = {
        "mse": sk.mean_squared_error(y, p, **w),
        "rmse": sk.root_mean_squared_error(y, p, **w),
        "mae": sk.mean_absolute_error(y, p, **w),
        "median_absolute_error": sk.median_absolute_error(y, p, **w),
        "mape": sk.mean_absolute_percentage_error(y, p, **w),
        "r2": sk.r2_score(y, p, **w),
        "pinball": sk.mean_pinball_loss(y, p, alpha=body["at"], **w),
        "wape": sk.mean_absolute_error(y, p, **w) / sk.mean_absolute_error(y, 0 * y, **w),
        "pearson": correlation(y, p, mass(body)),
        "spearman": correlation(mean_ranks(y, mass(body)), mean_ranks(p, mass(body)), mass(body)),
        "bias": np.average(p - y, weights=mass(body)),
    }
    assert_same(values(ask(api, "regression", body)), expected)


@pytest.mark.parametrize("design", ["", "counts", "weights"])
def test_mean_and_std(api, rng, design):
    body = request("mean", rng, design=design)
    result = ask(api, "mean", body)
    variance = np.cov(body["values"], fweights=body.get("counts"), aweights=body.get("weights"))
    assert values(result)["mean"] == pytest.approx(np.average(body["values"], weights=mass(body)))
    assert result["std"] == pytest.approx(math.sqrt(variance))


@pytest.mark.parametrize("interval", ["auto", "t", "bootstrap"])
@pytest.mark.parametrize("factor", [1e-180, 1e180])
def test_scaling_the_data_scales_the_result(api, rng, factor, interval):
    for route in ("regression", "mean"):
        body = request(route, rng) | {"interval": interval, "n_resamples": 200}
        columns = {name: body[name] * factor for name in ("y_true", "y_pred", "values") if name in body}
        plain, scaled = ask(api, route, body), ask(api, route, body | columns)
        for name, estimate in scaled["metrics"].items():
            if name == "mse":
                assert estimate["value"] is None
                continue
            for part in ("value", "lower", "upper", "standard_error"):
                unit = 1 if name in ("mape", "r2", "wape", "pearson", "spearman") else factor
                assert estimate[part] / unit == pytest.approx(plain["metrics"][name][part]), name


def test_shifting_the_data_changes_nothing_beyond_its_rounding(api, rng):
    body = without(request("regression", rng), "at")
    names = ["mse", "rmse", "mae", "median_absolute_error", "r2", "bias"]
    shifted = ask(
        api, "regression", body | {name: body[name] + 1e9 for name in ("y_true", "y_pred")}, metrics=names
    )
    assert_same(shifted, ask(api, "regression", body, metrics=names), rel=1e-4)
    plain, moved = (api.ok("metrics/mean", values=body["y_true"] + shift) for shift in (0, 1e9))
    assert moved["std"] == pytest.approx(plain["std"], rel=1e-6)
    assert moved["metrics"]["mean"]["upper"] - 1e9 == pytest.approx(
        plain["metrics"]["mean"]["upper"], abs=1e-5
    )
