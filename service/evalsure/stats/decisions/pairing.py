"""Which test fits a pair of models, and which models survive all of their pairings."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from evalsure.stats.arrays import Flags, Floats
from evalsure.stats.decisions.contrast import UNDEFINED, Contrast
from evalsure.stats.decisions.family import Family
from evalsure.stats.decisions.lineup import Entrant, Lineup
from evalsure.stats.decisions.paired_jackknife import jackknife_contrast
from evalsure.stats.decisions.paired_values import mcnemar_contrast, t_contrast, wilcoxon_contrast
from evalsure.stats.decisions.results import Terms
from evalsure.stats.metrics import Values
from evalsure.stats.metrics.average import Average
from evalsure.stats.metrics.proportion import Proportion

Pair = tuple[str, str]


def contrast_of(lineup: Lineup, pair: Pair, family: Family) -> Contrast:
    """The first model less the second."""
    a, b = (lineup.entrants[name] for name in pair)
    if a.value is None or b.value is None:
        return UNDEFINED
    sample, alpha = lineup.sample, family.alpha_each
    averaged = _averaged_values(a, b)
    if averaged is None:
        return jackknife_contrast(a, b, a.value - b.value, sample, alpha)
    first, second, counted = averaged
    if family.terms.design == "datasets":
        return wilcoxon_contrast(first, second, alpha)
    if not counted.all():
        rows = np.flatnonzero(counted)
        first, second, sample = first[rows], second[rows], sample.take(rows)
    is_binary = isinstance(a.statistic, Proportion) and isinstance(b.statistic, Proportion)
    if is_binary and sample.is_simple:
        return mcnemar_contrast(first, second, sample, alpha, n_rows=lineup.sample.n)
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


def best_set(lineup: Lineup, ranked: Sequence[str], terms: Terms, known: Mapping[Pair, Contrast]) -> set[str]:
    """The models that no other is shown to beat, with all pairs as one family."""
    family = Family(terms, max(1, len(ranked) * (len(ranked) - 1) // 2))
    unbeaten = {name for name in ranked if lineup.entrants[name].value is not None}
    for pair in combinations(ranked, 2):
        # Only a rank test can find against the model with the better value.
        at_stake = pair if terms.design == "datasets" else pair[1:]
        if unbeaten.isdisjoint(at_stake):
            continue
        if pair not in known and pair[::-1] in known:
            pair = pair[1], pair[0]
        contrast = known.get(pair) or contrast_of(lineup, pair, family)
        if contrast.value and family.is_significant(contrast):
            unbeaten.discard(pair[1] if terms.sign * contrast.value > 0 else pair[0])
    return unbeaten
