"""How many independent units two models disagree on. A comparison rests on those, not on all the rows."""

import numpy as np

from evalsure.stats.arrays import Flags, Floats
from evalsure.stats.paired.contrast import sweep_p_value
from evalsure.stats.results import Caveat, Caveats
from evalsure.stats.sample import Sample

# A difference this much smaller than the largest has no say in a standard error.
_NEGLIGIBLE = 1e-6
_FEW = 10


def differing_rows(a: Floats, b: Floats) -> Flags:
    sizes = np.abs(a - b)
    return np.asarray(sizes > _NEGLIGIBLE * sizes.max(), bool)


def count_units(rows: Flags, sample: Sample) -> float:
    """The units that hold one of these rows."""
    if sample.is_simple and sample.counts is None:
        return float(np.count_nonzero(rows))
    return float(sample.unit_counts @ (sample.unit_sums(rows) > 0))


def p_floor(n_differing: float, sample: Sample) -> float:
    """Where most units tie, the rest are far from normal, and can show no more than their signs do."""
    return sweep_p_value(n_differing) if 2 * n_differing < sample.n_units else 0.0


def few_disagreements(n_differing: float, sample: Sample) -> Caveats:
    if not 0 < n_differing < min(_FEW, sample.n_units / 2):
        return ()
    message = (
        f"The models differ on only {n_differing:.0f} of {sample.n_units:,} "
        f"{'rows' if sample.groups is None else 'groups'}, so the p-value may be too small. The interval "
        "and the verdict allow for disagreements not yet seen. Collect more."
    )
    return (Caveat("small_sample", message),)
