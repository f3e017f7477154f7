"""Large populations. Samples are drawn from one with replacement, so its metrics are the exact truth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special
from sklearn import metrics as reference

Columns = dict[str, np.ndarray]
Latent = Callable[[], np.ndarray]
"""Gives a fresh standard normal value for every row, correlated within groups."""

# Each turns a standard normal value into a loss, or into a regression error.
LOSSES = {
    "normal": lambda z: z,
    "squared normal": lambda z: special.ndtri(special.ndtr(-z) / 2) ** 2,
    "exponential": lambda z: -special.log_ndtr(-z),
    "rating": lambda z: np.digitize(z, [-2.0, -1.5, -1.0, -0.3]) + 1.0,
    "mostly zero": lambda z: np.maximum(z - 1.64, 0.0),
    "lognormal": np.exp,
    "lognormal(1.5)": lambda z: np.exp(1.5 * z),
    "Pareto(3)": lambda z: special.ndtr(-z) ** (-1 / 3),
    "Pareto(1.5)": lambda z: special.ndtr(-z) ** (-1 / 1.5),
}
ERRORS = {
    "normal": lambda z: z,
    "Laplace": lambda z: -np.sign(z) * np.log(2 * special.ndtr(-np.abs(z))) / 2**0.5,
    "t(5)": lambda z: special.stdtrit(5, special.ndtr(z)) * 0.6**0.5,
}


@dataclass(frozen=True)
class Model:
    """How a population's columns come about, and how to score them independently of evalsure."""

    route: str
    name: str
    columns: Callable[[Latent, np.ndarray], Columns]
    """From a source of latent values, and each row's difficulty."""
    truth: Callable[[Columns, np.ndarray], dict[str, float]]
    is_easy: bool


def classifier(n_classes: int, accuracy: float, rarest: float | None = None) -> Model:
    """Class sizes fall geometrically to the share `rarest`, and smaller classes are a little harder."""
    shares = np.full(n_classes, 1 / n_classes)
    if rarest:
        candidates = np.geomspace(1, 1e-4, 4000)[:, None] ** np.linspace(0, 1, n_classes)
        candidates /= candidates.sum(axis=1, keepdims=True)
        shares = candidates[np.abs(candidates[:, -1] - rarest).argmin()]
    hardness = shares**-0.25
    error_rates = np.minimum(0.95, (1 - accuracy) * hardness / (hardness @ shares))
    costs = [[0.0, 1.0], [10.0, 0.0]]

    def columns(latent: Latent, difficulty: np.ndarray) -> Columns:
        truth = np.searchsorted(np.cumsum(shares)[:-1], special.ndtr(latent()))
        other = (truth + 1 + (special.ndtr(latent()) * (n_classes - 1)).astype(int)) % n_classes
        return {
            "y_true": truth,
            "y_pred": np.where(special.ndtr(-difficulty) < error_rates[truth], other, truth),
        }

    def truth(rows: Columns, weights: np.ndarray) -> dict[str, float]:
        cells = reference.confusion_matrix(rows["y_true"], rows["y_pred"], sample_weight=weights)
        both, options = np.indices(cells.shape).reshape(2, -1), {"sample_weight": cells.ravel()}
        precision, recall, f1, _ = reference.precision_recall_fscore_support(
            *both, **options, zero_division=0
        )
        values = {
            "accuracy": reference.accuracy_score(*both, **options),
            "balanced_accuracy": recall.mean(),
            "macro_precision": precision.mean(),
            "macro_recall": recall.mean(),
            "macro_f1": f1.mean(),
            "weighted_f1": reference.f1_score(*both, average="weighted", **options),
            "mcc": reference.matthews_corrcoef(*both, **options),
            "kappa": reference.cohen_kappa_score(*both, **options),
        }
        if n_classes == 2:
            values |= {"precision": precision[1], "recall": recall[1], "f1": f1[1]}
            values["expected_cost"] = (cells * costs).sum() / cells.sum()
        return values

    name = f"{n_classes} classes, accuracy {accuracy}" + (f", rarest {rarest}" if rarest else "")
    return Model("classification", name, columns, truth, shares.min() >= 0.1 and accuracy <= 0.95)


def scorer(auc: float, prevalence: float, *, spread: float = 1.0, hidden: float = 0.0) -> Model:
    """Binormal scores. By default they are calibrated; a `hidden` share of positives scores as negatives."""
    distance = np.hypot(1, spread) * special.ndtri(auc)

    def columns(latent: Latent, difficulty: np.ndarray) -> Columns:
        positive = special.ndtr(latent()) < prevalence
        shows = positive & (special.ndtr(latent()) >= hidden) if hidden else positive
        x = np.where(shows, distance - spread * difficulty, difficulty)
        logit = max(distance, 0.3) * (x - distance / 2) + special.logit(prevalence)
        return {"y_true": positive.astype(int), "y_score": special.expit(np.clip(logit, -30, 30))}

    def truth(rows: Columns, weights: np.ndarray) -> dict[str, float]:
        functions = {
            "roc_auc": reference.roc_auc_score,
            "average_precision": reference.average_precision_score,
            "brier": reference.brier_score_loss,
            "log_loss": reference.log_loss,
        }
        return {
            name: f(rows["y_true"], rows["y_score"], sample_weight=weights) for name, f in functions.items()
        }

    name = f"AUC {auc}, prevalence {prevalence}" + (f", positives' spread {spread}" if spread != 1 else "")
    name += f", and {hidden} of positives hidden" if hidden else ""
    is_easy = prevalence >= 0.2 and auc <= 0.95 and spread == 1 and not hidden
    return Model("scores", name, columns, truth, is_easy)


def forecaster(n_classes: int, signal: float) -> Model:
    def columns(latent: Latent, difficulty: np.ndarray) -> Columns:
        truth = (special.ndtr(latent()) * n_classes).astype(int)
        logits = np.column_stack([latent() for _ in range(n_classes)])
        logits[np.arange(len(truth)), truth] = signal - difficulty
        return {"y_true": truth, "y_proba": special.softmax(signal * logits, axis=1)}

    def truth(rows: Columns, weights: np.ndarray) -> dict[str, float]:
        both, options = (rows["y_true"], rows["y_proba"]), {"sample_weight": weights}
        return {
            "log_loss": reference.log_loss(*both, **options),
            "brier": reference.brier_score_loss(*both, **options),
            "top_k_accuracy": reference.top_k_accuracy_score(*both, k=1, **options),
            "roc_auc": reference.roc_auc_score(*both, multi_class="ovr", **options),
        }

    return Model("probabilities", f"{n_classes} classes, signal {signal}", columns, truth, signal <= 2)


def regressor(errors: str, r2: float) -> Model:
    def columns(latent: Latent, difficulty: np.ndarray) -> Columns:
        predicted = 20 + r2**0.5 * latent()
        return {"y_true": predicted + (1 - r2) ** 0.5 * ERRORS[errors](difficulty), "y_pred": predicted}

    def truth(rows: Columns, weights: np.ndarray) -> dict[str, float]:
        functions = {
            "mse": reference.mean_squared_error,
            "mae": reference.mean_absolute_error,
            "median_absolute_error": reference.median_absolute_error,
            "mape": reference.mean_absolute_percentage_error,
            "r2": reference.r2_score,
        }
        values = {
            name: f(rows["y_true"], rows["y_pred"], sample_weight=weights) for name, f in functions.items()
        }
        return values | {"bias": np.average(rows["y_pred"] - rows["y_true"], weights=weights)}

    return Model("regression", f"{errors} errors, R² {r2}", columns, truth, errors == "normal")


def loss(name: str) -> Model:
    return Model(
        "mean",
        name,
        lambda _, difficulty: {"values": LOSSES[name](difficulty)},
        lambda rows, weights: {"mean": np.average(rows["values"], weights=weights)},
        name in ("normal", "squared normal", "exponential", "rating"),
    )
