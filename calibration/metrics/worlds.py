"""Populations for the metrics that the decisions' worlds don't have, and each metric by its reference."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special, stats
from sklearn import metrics as reference

from calibration.decisions.worlds import Arguments, Rows, _named
from evalsure.stats.arrays import Floats
from evalsure.stats.labels import Labels


def _curve(truth: Floats, scores: Floats) -> tuple[Floats, Floats]:
    return reference.roc_curve(truth, scores, drop_intermediate=False)[:2]


def _tpr_at_fpr(truth: Floats, scores: Floats, at: float) -> float:
    fpr, tpr = _curve(truth, scores)
    return tpr[fpr <= at].max()


def _fpr_at_tpr(truth: Floats, scores: Floats, at: float) -> float:
    fpr, tpr = _curve(truth, scores)
    return fpr[tpr >= at].min()


def _precision_at_recall(truth: Floats, scores: Floats, at: float) -> float:
    precision, recall, _ = reference.precision_recall_curve(truth, scores)
    return precision[recall >= at][-1]


REFERENCES: dict[str, Callable[[Floats, Floats, float], float]] = {
    "fbeta": lambda y, p, at: reference.fbeta_score(y, p, beta=at),
    "weighted_kappa": lambda y, p, _: reference.cohen_kappa_score(y, p, weights="quadratic"),
    "selection_rate": lambda _, p, __: p.mean(),
    "tpr_at_fpr": _tpr_at_fpr,
    "fpr_at_tpr": _fpr_at_tpr,
    "precision_at_recall": _precision_at_recall,
    "pinball": lambda y, p, at: reference.mean_pinball_loss(y, p, alpha=at),
    "wape": lambda y, p, _: np.abs(p - y).sum() / np.abs(y).sum(),
    "pearson": lambda y, p, _: stats.pearsonr(y, p).statistic,
    "spearman": lambda y, p, _: stats.spearmanr(y, p).statistic,
    "median": lambda _, values, __: np.median(values),
    "quantile": lambda _, values, at: np.quantile(values, at),
    "trimmed_mean": lambda _, values, at: stats.trim_mean(values, at),
    "ratio": lambda denominators, values, _: values.sum() / denominators.sum(),
}
"""From the column that the models share, one model's column, and `at`."""


@dataclass(frozen=True, kw_only=True)
class Raters(Rows):
    """Grades from 0 to 4. The handicap adds to the noise, and a share `blunders` is reversed."""

    noise: float
    blunders: float = 0.0
    cuts: tuple[float, ...] = (-1.3, -0.5, 0.3, 1.0)

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        quality = generator.standard_normal(luck.shape[1])
        grades = np.digitize(quality + (self.noise + handicaps) * luck, self.cuts)
        grades = np.where(generator.random(luck.shape) < self.blunders, len(self.cuts) - grades, grades)
        return {
            "y_true": Labels.of(np.digitize(quality, self.cuts)),
            "labels": Labels.of(np.arange(len(self.cuts) + 1)),
            "models": _named([Labels.of(one) for one in grades]),
        }


@dataclass(frozen=True, kw_only=True)
class Detectors(Rows):
    """Normal scores, whose classes lie `gap` apart less the handicap, rounded to a `step` if there is one."""

    gap: float
    prevalence: float = 0.5
    step: float = 0.0

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        truth = generator.random(luck.shape[1]) < self.prevalence
        # A row's luck, and so its group's, helps or harms it whatever its class.
        scores = np.where(truth, self.gap - handicaps + luck, -luck)
        return {
            "y_true": Labels.of(truth.astype(int)),
            "models": _named(np.round(scores / self.step) if self.step else scores),
        }


@dataclass(frozen=True, kw_only=True)
class Demand(Rows):
    """A normal or a lognormal truth, and noise in proportion to it. The handicap adds to the noise."""

    noise: float
    skew: float = 0.0
    blunders: float = 0.0
    """The share of predictions that are unrelated to their truth."""

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        truth = generator.standard_normal(luck.shape[1])
        guesses = truth + (self.noise + handicaps) * luck
        if self.blunders:
            guesses = np.where(generator.random(luck.shape) < self.blunders, luck, guesses)
        scale = (lambda z: np.exp(self.skew * z)) if self.skew else (lambda z: 10 + z)
        return {"y_true": scale(truth), "models": _named(scale(guesses))}


@dataclass(frozen=True, kw_only=True)
class Latencies(Rows):
    """Lognormal times. The handicap slows every row by that share, or with `stalls`, that share tenfold."""

    sigma: float = 0.5
    stalls: bool = False

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        slowed = 1 + (9 * (generator.random(luck.shape) < handicaps) if self.stalls else handicaps)
        return {"models": _named(100 * np.exp(self.sigma * luck) * slowed), "higher_is_better": False}


@dataclass(frozen=True, kw_only=True)
class Stars(Rows):
    """Ratings from 1 to 5, with these shares at or below each. The handicap comes off the luck."""

    shares: tuple[float, ...]

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        stars = 1.0 + np.digitize(luck - handicaps, special.ndtri(self.shares))
        return {"models": _named(stars), "higher_is_better": True}


@dataclass(frozen=True, kw_only=True)
class Transcripts(Rows):
    """Word errors in utterances of lognormal length. The handicap is the share by which errors grow."""

    rate: float
    sigma: float = 0.5

    def columns(self, generator: np.random.Generator, handicaps: Floats, luck: Floats) -> Arguments:
        words = np.ceil(generator.lognormal(2.5, self.sigma, luck.shape[1]))
        expected = words * self.rate * (1 + handicaps) * np.exp(self.sigma * luck)
        errors = np.floor(expected + generator.random(luck.shape[1]))
        return {"models": _named(errors), "denominators": words, "higher_is_better": False}
