"""Seeded predictions of any size."""

import numpy as np
from scipy import special


def labels(n_rows: int, n_classes: int, seed: int = 0) -> dict[str, np.ndarray]:
    truth = np.random.default_rng(0).integers(n_classes, size=n_rows)
    rng = np.random.default_rng(seed + 1)
    return {
        "y_true": truth,
        "y_pred": np.where(rng.random(n_rows) < 0.8, truth, rng.integers(n_classes, size=n_rows)),
    }


def scores(n_rows: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Balanced classes and an AUC of about 0.85, with every digit of a double."""
    truth = np.random.default_rng(0).integers(2, size=n_rows)
    noise = np.random.default_rng(seed + 1).normal(size=n_rows)
    return {"y_true": truth, "y_score": special.expit(1.5 * (1.5 * truth + noise - 0.75))}


def numbers(n_rows: int, seed: int = 0) -> dict[str, np.ndarray]:
    truth = np.random.default_rng(0).normal(10, 1, n_rows)
    return {"y_true": truth, "y_pred": truth + np.random.default_rng(seed + 1).normal(0, 0.5, n_rows)}


def probabilities(n_rows: int, n_classes: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    truth = rng.integers(n_classes, size=n_rows)
    logits = rng.normal(size=(n_rows, n_classes)) + 2 * np.eye(n_classes)[truth]
    return {
        "y_true": truth,
        "y_proba": special.softmax(logits, axis=1).round(6),
        "labels": np.arange(n_classes),
    }
