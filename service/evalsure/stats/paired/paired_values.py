"""Contrasts of one value per row: each is the test that the matching `tests/` route gives by default."""

import math
from dataclasses import replace
from functools import lru_cache, partial

from evalsure.stats.arrays import Floats
from evalsure.stats.checks.tails import heavy_tail_caveats
from evalsure.stats.intervals.jackknife import mean_influence, spread_of
from evalsure.stats.metrics import Scores, Values
from evalsure.stats.paired.contrast import POWER, Contrast, Limits, constant_contrast
from evalsure.stats.paired.disagreements import count_units, differing_rows, few_disagreements, p_floor
from evalsure.stats.paired.entrant import Entrant
from evalsure.stats.paired.studentized import Studentized, is_evident, rare_step, slight_step
from evalsure.stats.planning import mcnemar_rows
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample
from evalsure.stats.significance import (
    Evidence,
    Question,
    corrected_t_evidence,
    mcnemar_evidence,
    paired_t_evidence,
    shape_caveats,
    wilcoxon_evidence,
)
from evalsure.stats.significance.differences import Differences

_MOSTLY_TIES = Caveat(
    "many_ties",
    "The models tie on so many data sets that the typical difference is 0. Like the test, the difference "
    "shown describes only those where they differ.",
)


def _as_found(evidence: Evidence) -> Contrast:
    found = evidence.difference
    limits: Limits | None = None if found.lower is None or found.upper is None else (found.lower, found.upper)
    return Contrast(
        value=found.value,
        test=evidence.method,
        p_value=evidence.p_value,
        limits=limits,
        interval=found.method,
        standard_error=found.standard_error,
        caveats=evidence.warnings,
    )


def mcnemar_contrast(a: Floats, b: Floats, sample: Sample, alpha: float, *, n_rows: int) -> Contrast:
    """For independent 0/1 trials, which are some or all of `n_rows`."""
    only_a, only_b = int(count_units(a > b, sample)), int(count_units(b > a, sample))
    evidence = mcnemar_evidence(only_a, only_b, sample.n, Question(alpha), agree_about_zero=True)
    return replace(_as_found(evidence), rows_needed=partial(_rows, only_a, only_b, sample.n, n_rows, alpha))


@lru_cache(maxsize=1024)
def _rows(only_a: int, only_b: int, trials: int, n_rows: int, alpha: float, threshold: float) -> float | None:
    lead = (only_b - only_a if threshold > 0 else only_a - only_b) / trials
    discordance = (only_a + only_b) / trials
    needed = mcnemar_rows(lead, discordance, power=POWER, alpha=alpha, margin=abs(threshold))
    return None if needed is None else needed * n_rows / trials


def wilcoxon_contrast(a: Floats, b: Floats, alpha: float) -> Contrast:
    contrast = _as_found(wilcoxon_evidence(a, b, Question(alpha)))
    if any(caveat.code == _MOSTLY_TIES.code for caveat in contrast.caveats):
        differs = Differences(a, b).without_noise()[0] != 0
        untied = _as_found(wilcoxon_evidence(a[differs], b[differs], Question(alpha)))
        return replace(untied, p_value=contrast.p_value, caveats=(_MOSTLY_TIES,))
    return contrast


def t_contrast(
    a: Floats,
    b: Floats,
    sample: Sample,
    alpha: float,
    models: tuple[Entrant, Entrant],
) -> Contrast:
    """The paired, clustered or corrected t-test, on the rows of the `models` that count."""
    data, width = models[0].data, max(model.width for model in models)
    split_sizes = data.split_sizes if isinstance(data, Values) else None
    if split_sizes and sample.n > 1:
        evidence = corrected_t_evidence(a, b, Question(alpha), n_train=split_sizes[0], n_test=split_sizes[1])
    else:
        evidence = paired_t_evidence(a, b, sample, Question(alpha))
    value, error = evidence.difference.value or 0.0, evidence.difference.standard_error
    if evidence.p_value is None or not evidence.df or error is None:
        n_signs = sample.n_units if error == 0 else 1
        return constant_contrast(value, n_signs, alpha, width=width, n_rows=data.sample.n)
    if error == 0 and math.isinf(width):
        return _as_found(evidence)
    n_differing = count_units(differing_rows(a, b), sample) if error else 0.0
    n_units = sample.effective_units
    row_step = width * sample.typical_weight / sample.total_mass if math.isfinite(width) else 0.0
    # Between labels, or 0/1 values, every disagreement is a whole row's worth.
    step = 0.0 if isinstance(data, Scores) else row_step
    is_skewed = not split_sizes and (
        is_evident(evidence.skewness, n_units) or any(one.is_skewed for one in models)
    )
    if 2 * n_differing < sample.n_units or max(abs(value), error) < row_step:
        spread = spread_of(mean_influence(a - b, value, sample), sample)
        unit_step = width / n_units if math.isfinite(width) else max(model.unit_step for model in models)
        # Overlapping splits count as fewer, larger units.
        overlap = (error / spread.standard_error) ** 2 if split_sizes and spread.standard_error else 1.0
        rare = rare_step(spread, unit_step, n_differing, sample.n_units)
        step = max(step, overlap * rare, slight_step(value, spread, unit_step, row_step))
    difference = Studentized(
        value=value,
        standard_error=error,
        df=evidence.df,
        alpha=alpha,
        n_rows=data.sample.n,
        step=step,
        n_units=n_units,
        skewness=evidence.skewness,
        own_spreads=(models[0].spread, models[1].spread) if is_skewed else None,
        width=width,
        p_floor=p_floor(n_differing, sample),
    )
    caveats = (*evidence.warnings, *few_disagreements(n_differing, sample))
    if math.isinf(width):
        caveats += heavy_tail_caveats(a - b, counts=sample.counts, subject="differences")
        if not split_sizes:
            caveats += shape_caveats(evidence.skewness, n_units, Question(alpha))
    return difference.contrast(evidence.method, evidence.p_value, caveats)
