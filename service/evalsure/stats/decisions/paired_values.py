"""Contrasts of one value per row: each is the test that the matching `tests/` route gives by default."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from evalsure.stats.arrays import Floats
from evalsure.stats.decisions.contrast import POWER, Contrast, Limits, constant_contrast
from evalsure.stats.decisions.disagreements import count_units, differing_rows, few_disagreements, p_floor
from evalsure.stats.decisions.studentized import Studentized, evident_skewness, rare_step
from evalsure.stats.intervals.jackknife import mean_influence, spread_of
from evalsure.stats.planning import mcnemar_rows
from evalsure.stats.results import Caveat
from evalsure.stats.sample import Sample
from evalsure.stats.significance import (
    Evidence,
    Question,
    corrected_t_evidence,
    mcnemar_evidence,
    paired_t_evidence,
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
    *,
    n_rows: int,
    width: float,
    row_step: float,
    unit_step: float,
    split_sizes: tuple[float, float] | None = None,
) -> Contrast:
    """The paired, clustered or corrected t-test, where every row has mass.

    `row_step` is how far one disagreement moves the mean, where each is a whole row's worth.
    """
    if split_sizes and sample.n > 1:
        evidence = corrected_t_evidence(a, b, Question(alpha), n_train=split_sizes[0], n_test=split_sizes[1])
    else:
        evidence = paired_t_evidence(a, b, sample, Question(alpha))
    value, error = evidence.difference.value or 0.0, evidence.difference.standard_error
    if evidence.p_value is None or not evidence.df or error is None:
        return constant_contrast(value, sample.n_units if error == 0 else 1, alpha, width=width)
    if error == 0 and np.isinf(width):
        return _as_found(evidence)
    n_differing = count_units(differing_rows(a, b), sample) if error else 0.0
    step, skewness = row_step, 0.0 if split_sizes else evident_skewness(evidence.skewness, evidence.df)
    if 2 * n_differing < sample.n_units:
        spread = spread_of(mean_influence(a - b, value, sample), sample)
        # Overlapping splits count as fewer, larger units.
        overlap = (error / spread.standard_error) ** 2 if split_sizes and spread.standard_error else 1.0
        step = max(step, overlap * rare_step(spread, unit_step, n_differing, sample.n_units))
    difference = Studentized(
        value=value,
        standard_error=error,
        df=evidence.df,
        alpha=alpha,
        n_rows=n_rows,
        step=step,
        skewness=skewness,
        width=width,
        p_floor=p_floor(n_differing, sample),
    )
    caveats = (*evidence.warnings, *few_disagreements(n_differing, sample))
    return difference.contrast(evidence.method, evidence.p_value, caveats)
