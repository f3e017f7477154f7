"""Contrasts of metrics that aren't a mean of rows: leave each unit out of both models at once."""

import math
from dataclasses import replace

import numpy as np

from evalsure.stats.arrays import Flags
from evalsure.stats.decisions.contrast import Contrast, constant_contrast, sweep_p_value
from evalsure.stats.decisions.disagreements import count_units, differing_rows, few_disagreements, p_floor
from evalsure.stats.decisions.lineup import Entrant
from evalsure.stats.decisions.studentized import Studentized, evident_skewness, rare_step
from evalsure.stats.intervals.jackknife import Spread, spread_of
from evalsure.stats.metrics import Predictions, Residuals, Scores
from evalsure.stats.metrics.calibration_error import CalibrationError
from evalsure.stats.metrics.median import Median
from evalsure.stats.metrics.roc_auc import RocAuc, delong_standard_error
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.sample import Sample
from evalsure.stats.significance.evidence import IDENTICAL, Question
from evalsure.stats.significance.student import t_p_value

# Relative to a model's own error, a difference's error this small is rounding.
_ROUNDING = 1e-12
# With fewer rows than this in a class, DeLong's normal approximation overstates the evidence.
_FEW_FOR_DELONG = 40
_DELONG_DISCOUNTED = Caveat(
    "small_sample",
    f"A class has fewer than {_FEW_FOR_DELONG} rows, where DeLong's p-value is too small, so p_adjusted and "
    "the interval use Student's t. Collect more of that class.",
)


def jackknife_contrast(a: Entrant, b: Entrant, value: float, sample: Sample, alpha: float) -> Contrast:
    width, unit_step = max(a.width, b.width), max(a.unit_step, b.unit_step)
    spread = spread_of(a.influence - b.influence, sample)
    if abs(value) <= 4 * math.ulp(a.value or 0.0):
        value = 0.0
    if spread.standard_error <= _ROUNDING * a.statistic.spread.standard_error:
        spread = Spread(0.0, spread.df, 0.0, 0.0)
    n_differing = count_units(_differing_rows(a, b) & sample.has_mass, sample)
    error = _with_allowances(spread.standard_error, a, b) if n_differing else 0.0
    n_telling = min(_telling_units(a, sample), _telling_units(b, sample))
    if spread.df <= 0 or n_telling <= 1 or (error == 0 and (value or math.isinf(width))):
        return constant_contrast(value, min(n_telling, n_differing), alpha, width=width)

    # Scores differ on every row, but only the few that change the order say anything.
    n_events = min(n_differing, spread.evidence) if isinstance(a.data, Scores) else n_differing
    row_step = max(a.row_step, b.row_step) if isinstance(a.data, Predictions) else 0.0
    df = _satterthwaite_df(spread, n_telling)
    difference = Studentized(
        value=value,
        standard_error=error,
        df=df,
        alpha=alpha,
        n_rows=sample.n,
        step=max(row_step, rare_step(spread, unit_step, n_events, sample.n_units)),
        skewness=evident_skewness(spread.skewness, spread.df),
        width=width,
        p_floor=p_floor(n_differing, sample),
    )
    caveats = few_disagreements(n_differing, sample) if n_differing else (IDENTICAL,)
    if isinstance(a.statistic, RocAuc) and isinstance(b.statistic, RocAuc) and sample.is_simple:
        return _delong(a.statistic, b.statistic, difference, caveats)
    p_value = t_p_value(value / error, df, Question()) if error else 1.0
    return difference.contrast("paired_jackknife", max(p_value, difference.p_floor), caveats)


def _delong(a: RocAuc, b: RocAuc, difference: Studentized, caveats: Caveats) -> Contrast:
    error = delong_standard_error(a.placements - b.placements, a.ranking.positive, a.sample)
    if not error or not difference.standard_error:
        return difference.contrast("delong", 1.0, caveats or (IDENTICAL,))
    z, rarer = difference.value / error, min(a.ranking.totals)
    difference = replace(difference, standard_error=error, df=a.sample.n - 1.0, is_normal=True)
    if rarer < _FEW_FOR_DELONG:
        floor = max(difference.p_floor, t_p_value(z, rarer - 1, Question()), sweep_p_value(rarer))
        difference = replace(difference, df=rarer - 1, is_normal=False, p_floor=floor)
        caveats = (*caveats, _DELONG_DISCOUNTED)
    return difference.contrast("delong", Question().normal_p_value(z), caveats)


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


def _satterthwaite_df(spread: Spread, n_telling: float) -> float:
    """Fewer where a handful of units make most of the variance, which is then itself uncertain."""
    most = min(spread.df, n_telling - 1)
    slack = 1 - spread.evidence / (spread.df + 1)
    return min(most, 2 * spread.evidence / slack) if spread.evidence and slack > 0 else most


def _with_allowances(error: float, a: Entrant, b: Entrant) -> float:
    """The jackknife's error, plus what it can't see in a metric that isn't smooth."""
    match a.statistic, b.statistic:
        case CalibrationError() as first, CalibrationError() as second:
            # Each is biased upward by somewhere between nothing and its noise.
            return math.hypot(error, max(first.noise, second.noise) / 2)
        case Median() as first, Median() as second:
            return _median_error(error, first, second)
    return error


def _median_error(error: float, a: Median, b: Median) -> float:
    """Each median's error from its order statistics, combined by their correlation (Zou and Donner, 2008).

    That holds for values with coarse steps too, where a median jumps and has no derivative.
    """
    (own_a, jump_a), (own_b, jump_b) = _median_errors(a), _median_errors(b)
    correlation = 0.0
    if own_a and own_b:
        correlation = (own_a / own_b + own_b / own_a - (error / own_a) * (error / own_b)) / 2
    apart = math.sqrt(max(0.0, 2 - 2 * correlation) * jump_a) * math.sqrt(jump_b)
    # Even models that agree on which rows are above the median differ by about a gap between values.
    gap = 2 * max(jump_a, jump_b) / math.sqrt(a.sample.effective_units)
    return math.hypot(jump_a - jump_b, apart, gap)


def _median_errors(median: Median) -> tuple[float, float]:
    """The linearised error, and the one that the longer side of the exact interval implies."""
    for z in (2.0, 3.0):
        ends = median.default_interval(median.value, math.erfc(z / math.sqrt(2)) / 2)
        if ends.lower is None or ends.upper is None:
            return 0.0, max(median.value, 2 * median.spread.standard_error) if z == 2 else 0.0
        if reach := max(ends.upper - median.value, median.value - ends.lower):
            return median.spread.standard_error, reach / z
    return 0.0, 0.0
