"""Which test fits a pair of models, and which models survive all of their pairings."""

import numpy as np

from evalsure.stats.arrays import Flags, Floats
from evalsure.stats.metrics import Values
from evalsure.stats.metrics.average import Average
from evalsure.stats.metrics.proportion import Proportion
from evalsure.stats.paired.contrast import UNDEFINED, Contrast
from evalsure.stats.paired.entrant import Entrant
from evalsure.stats.paired.paired_jackknife import jackknife_contrast
from evalsure.stats.paired.paired_values import mcnemar_contrast, t_contrast, wilcoxon_contrast


def contrast_of(a: Entrant, b: Entrant, alpha: float, *, by_ranks: bool) -> Contrast:
    """The first model less the second."""
    if a.value is None or b.value is None:
        return UNDEFINED
    sample = a.data.sample
    averaged = _averaged_values(a, b)
    if averaged is None:
        return jackknife_contrast(a, b, a.value - b.value, sample, alpha)
    first, second, counted = averaged
    if by_ranks:
        return wilcoxon_contrast(first, second, alpha)
    if not counted.all():
        rows = np.flatnonzero(counted)
        first, second, sample = first[rows], second[rows], sample.take(rows)
    is_binary = isinstance(a.statistic, Proportion) and isinstance(b.statistic, Proportion)
    if is_binary and sample.is_simple:
        return mcnemar_contrast(first, second, sample, alpha, n_rows=a.data.sample.n)
    return t_contrast(first, second, sample, alpha, (a, b))


def _averaged_values(a: Entrant, b: Entrant) -> tuple[Floats, Floats, Flags] | None:
    """Each model's value on each row, and the rows that count, where the metric is their mean."""
    counted = a.data.sample.has_mass
    if isinstance(a.data, Values) and isinstance(b.data, Values):
        return a.data.values, b.data.values, counted
    match a.statistic, b.statistic:
        case Average() as first, Average() as second:
            return first.values, second.values, counted
        case Proportion() as first, Proportion() as second if first.has_fixed_trials:
            return first.hits.astype(np.float64), second.hits.astype(np.float64), counted & first.trials
    return None
