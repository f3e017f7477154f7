"""Contrasts of metrics that aren't a mean of rows: leave each unit out of both models at once."""

import math
from dataclasses import replace

import numpy as np

from evalsure.stats.arrays import Flags
from evalsure.stats.intervals.jackknife import Spread, spread_of
from evalsure.stats.metrics import Predictions, Residuals, Scores
from evalsure.stats.metrics.calibration_error import CalibrationError
from evalsure.stats.metrics.median import Median
from evalsure.stats.metrics.roc_auc import RocAuc
from evalsure.stats.paired.contrast import Contrast, constant_contrast, sweep_p_value
from evalsure.stats.paired.disagreements import count_units, differing_rows, few_disagreements, p_floor
from evalsure.stats.paired.entrant import Entrant
from evalsure.stats.paired.medians import median_difference_error
from evalsure.stats.paired.studentized import Studentized, rare_step, slight_step
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample
from evalsure.stats.significance import delong_evidence, shape_caveats
from evalsure.stats.significance.evidence import IDENTICAL, Question
from evalsure.stats.significance.student import t_p_value

# Relative to a model's own error or to the difference itself, a difference's error this small is rounding.
_ROUNDING = 1e-12
# On fewer degrees of freedom than this, DeLong's normal approximation overstates the evidence.
_FEW_FOR_DELONG = 40
_DELONG_DISCOUNTED = Caveat(
    "small_sample",
    "A class has so few rows that DeLong's p-value is too small. The interval and the verdict use "
    "Student's t instead. Collect more of that class.",
)


def jackknife_contrast(a: Entrant, b: Entrant, value: float, sample: Sample, alpha: float) -> Contrast:
    width, unit_step = max(a.width, b.width), max(a.unit_step, b.unit_step)
    spread = spread_of(a.influence - b.influence, sample)
    if abs(value) <= 4 * math.ulp(a.value or 0.0):
        value = 0.0
    if spread.standard_error <= _ROUNDING * max(a.spread.standard_error, abs(value)):
        spread = Spread(0.0, spread.df, 0.0, 0.0)
    n_differing = count_units(_differing_rows(a, b) & sample.has_mass, sample)
    error = _with_allowances(spread.standard_error, a, b) if n_differing else 0.0
    n_telling = min(_telling_units(a, sample), _telling_units(b, sample))
    if spread.df <= 0 or n_telling <= 1 or (error == 0 and (value or math.isinf(width))):
        return constant_contrast(value, min(n_telling, n_differing), alpha, width=width, n_rows=sample.n)

    # Scores differ on every row, but only the few that change the order say anything.
    n_events = min(n_differing, spread.evidence) if isinstance(a.data, Scores) else n_differing
    row_step = max(a.row_step, b.row_step)
    step = max(
        row_step if isinstance(a.data, Predictions) else 0.0,
        rare_step(spread, unit_step, n_events, sample.n_units),
        slight_step(value, spread, unit_step, row_step),
    )
    df = min(spread.cautious_df, n_telling - 1)
    # Over an estimated denominator a larger difference would vary more, as in Fieller's interval.
    fieller = 2 * a.denominator_error**2 * value / error if error else 0.0
    difference = Studentized(
        value=value,
        standard_error=error,
        df=df,
        alpha=alpha,
        n_rows=sample.n,
        step=step,
        skewness=spread.skewness + fieller,
        own_spreads=(a.spread, b.spread),
        n_units=sample.effective_units,
        width=width,
        p_floor=p_floor(n_differing, sample),
    )
    if isinstance(a.statistic, RocAuc) and isinstance(b.statistic, RocAuc) and sample.is_simple:
        return _delong(a.statistic, b.statistic, difference)
    caveats = few_disagreements(n_differing, sample) if n_differing else (IDENTICAL,)
    if math.isinf(width) and not isinstance(a.statistic, Median):
        caveats += shape_caveats(spread.skewness, sample.effective_units, Question(alpha))
    p_value = t_p_value(value / error, df, Question()) if error else 1.0
    return difference.contrast("paired_jackknife", max(p_value, difference.p_floor), caveats)


def _delong(a: RocAuc, b: RocAuc, difference: Studentized) -> Contrast:
    evidence, sizes = delong_evidence(a, b, Question(difference.alpha)), a.ranking.totals
    # Welch's, were the two classes' rows to vary alike: near the rarer one's size, or their sum if equal.
    df = sum(1 / n for n in sizes) ** 2 / sum(1 / (n * n * (n - 1)) for n in sizes)
    z, error, caveats = evidence.statistic, evidence.difference.standard_error or 0.0, evidence.warnings
    difference = replace(difference, standard_error=error, is_normal=df >= _FEW_FOR_DELONG, df=df)
    if z and not difference.is_normal:
        floor = max(difference.p_floor, t_p_value(z, df, Question()), sweep_p_value(min(sizes)))
        difference, caveats = replace(difference, p_floor=floor), (_DELONG_DISCOUNTED, *caveats)
    return difference.contrast("delong", 1.0 if evidence.p_value is None else evidence.p_value, caveats)


def _differing_rows(a: Entrant, b: Entrant) -> Flags:
    match a.data, b.data:
        case Predictions() as first, Predictions() as second:
            is_binary = a.metric.needs == "pos_label"
            return np.asarray(
                first.binary[1] != second.binary[1] if is_binary else first.predicted != second.predicted
            )
        case Residuals() as first, Residuals() as second:
            return differing_rows(np.abs(first.errors), np.abs(second.errors))
        case Scores() as first, Scores() as second:
            return np.asarray(first.scores != second.scores)
    raise TypeError("The models of one lineup hold one kind of data.")


def _telling_units(entrant: Entrant, sample: Sample) -> float:
    """How many units the metric really rests on: for a ranking, those of the rarer class."""
    if isinstance(entrant.data, Scores) and not isinstance(entrant.statistic, CalibrationError):
        positives, negatives = entrant.data.ranking.effective_units
        return min(positives, negatives) if isinstance(entrant.statistic, RocAuc) else positives
    return sample.effective_units


def _with_allowances(error: float, a: Entrant, b: Entrant) -> float:
    """The jackknife's error, plus what it can't see in a metric that isn't smooth."""
    match a.statistic, b.statistic:
        case CalibrationError() as first, CalibrationError() as second:
            # Each is biased upward by somewhere between nothing and its noise.
            return math.hypot(error, max(first.noise, second.noise) / 2)
        case Median(), Median():
            return median_difference_error(error, a, b)
    return error
