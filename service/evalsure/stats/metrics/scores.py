"""Metrics of a two-class score, which is higher for the positive class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evalsure.stats.arrays import Flags, Floats, Ints
from evalsure.stats.labels import Label, Labels
from evalsure.stats.metrics.average import BoundedAverage
from evalsure.stats.metrics.average_precision import AveragePrecision
from evalsure.stats.metrics.calibration_error import CalibrationError
from evalsure.stats.metrics.classes import Classes
from evalsure.stats.metrics.curves import Curves, curves_of
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.evaluation import DEFAULTS, Evaluation, Options, evaluate, without_idle_rows
from evalsure.stats.metrics.log_loss import DEFAULT_EPS, log_loss
from evalsure.stats.metrics.ranking import Ranking
from evalsure.stats.metrics.roc_auc import RocAuc
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample


@dataclass(frozen=True, eq=False)
class Scores:
    positive: Flags
    scores: Floats
    sample: Sample
    pos_label: Label
    are_probabilities: bool
    n_bins: int = 10
    eps: float = DEFAULT_EPS

    @classmethod
    def of(
        cls,
        y_true: Labels,
        y_score: Floats,
        sample: Sample,
        *,
        pos_label: Label | None = None,
        n_bins: int = 10,
        eps: float = DEFAULT_EPS,
    ) -> "Scores":
        pos_label = Classes(y_true.names).binary_positive(pos_label)
        positive = np.array([name == pos_label for name in y_true.names])[y_true.codes]
        scores = np.asarray(y_score, np.float64)
        occurring = scores if sample.counts is None else scores[sample.counts > 0]
        are_probabilities = bool(occurring.min() >= 0 and occurring.max() <= 1)
        return cls(positive, scores, sample, pos_label, are_probabilities, n_bins, eps)

    def take(self, rows: Ints) -> "Scores":
        return replace(
            self, positive=self.positive[rows], scores=self.scores[rows], sample=self.sample.take(rows)
        )

    def condensed(self) -> "Scores":
        """The rows by falling score, so that later passes read memory in order."""
        if not self.sample.is_simple or self.sample.counts is not None:
            data = without_idle_rows(self)
            return data.take(np.argsort(data.scores)[::-1])
        # Sorting values and merging the two sorted runs is much faster than one indirect sort.
        positives = np.sort(-self.scores[self.positive])
        runs = np.concatenate([positives, np.sort(-self.scores[~self.positive])])
        order = np.argsort(runs, kind="stable")
        return replace(self, positive=order < len(positives), scores=-runs[order])

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.positive, self.scores, self.sample)


def _brier(data: Scores) -> Statistic:
    scores = data.sample.with_mass(data.scores)
    surest = max(float(scores.max()), 1 - float(scores.min()))
    losses = (data.scores - data.positive) ** 2
    return BoundedAverage(losses, data.sample, (0.0, 1.0), ((1 - surest) ** 2, surest**2))


def _of_probabilities(name: str, statistic: Callable[[Scores], Statistic], high: float) -> Metric[Scores]:
    needs = "probabilities: send scores from 0 to 1"
    return Metric(name, statistic, False, 0.0, high, lambda data: data.are_probabilities, needs)


SCORE_METRICS: tuple[Metric[Scores], ...] = (
    Metric("roc_auc", lambda data: RocAuc(data.ranking), True, 0.0, 1.0),
    Metric("average_precision", lambda data: AveragePrecision(data.ranking), True, 0.0, 1.0),
    _of_probabilities("brier", _brier, 1.0),
    _of_probabilities(
        "log_loss", lambda d: log_loss(np.where(d.positive, d.scores, 1 - d.scores), d.eps, d.sample), np.inf
    ),
    _of_probabilities("ece", lambda d: CalibrationError(d.scores, d.positive, d.n_bins, d.sample), 1.0),
)


@dataclass(frozen=True)
class ScoreEvaluation(Evaluation):
    pos_label: Label
    curves: Curves | None


def score_metrics(
    y_true: Labels,
    y_score: Floats,
    *,
    pos_label: Label | None = None,
    n_bins: int = 10,
    eps: float = DEFAULT_EPS,
    curves: bool = False,
    options: Options = DEFAULTS,
) -> ScoreEvaluation:
    """AUC and average precision, and for probabilities the Brier score, log loss and calibration error.

    Takes O(n log n) time. Rows (or groups) are assumed independent; scores tie only when they are equal.
    """
    sample = options.sample_of(y_true=y_true, y_score=y_score)
    data = Scores.of(y_true, y_score, sample, pos_label=pos_label, n_bins=n_bins, eps=eps)
    ordered = data.condensed()
    evaluation = evaluate(data, SCORE_METRICS, options, condensed=ordered)
    evaluation = evaluation.with_warnings(*Classes(y_true.names).caveats())
    drawn = None
    if curves:
        drawn = curves_of(ordered.ranking, n_bins if data.are_probabilities else None, options.tail)
        if drawn.roc is None:
            reason = Caveat("undefined", f"curves: one is undefined, because {RocAuc.undefined_because}")
            evaluation = evaluation.with_warnings(reason)
    return ScoreEvaluation(**vars(evaluation), pos_label=data.pos_label, curves=drawn)
