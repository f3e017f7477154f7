"""The winner's curse: the best of many scores is partly luck, which new rows won't repeat."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evalsure.stats.arrays import Floats, unit_scale
from evalsure.stats.intervals.bootstrap import Resamples, replicates
from evalsure.stats.results import Estimate
from evalsure.stats.samples import Sample


def selected_risk(
    losses: Mapping[str, Floats], best: str, risk: Estimate, sample: Sample, *, n_resamples: int, seed: int
) -> Estimate:
    """Choose on a bootstrap resample and score on the units that it left out (Tsamardinos et al., 2018).

    Each resample's choice is scored against `best` on the same units, which takes the noise of resampling
    out of the average: a winner that every resample picks keeps exactly its own `risk`. The truth lies
    between no luck and the estimated luck, so the interval keeps its lower end and raises its upper.
    """
    # In order of name, so that a tie in a resample doesn't go to the winner on all rows.
    names = sorted(losses)
    scale = max(unit_scale(column) for column in losses.values())
    excess = np.array([sample.unit_sums(losses[name] / scale - losses[best] / scale) for name in names])

    def regret(resamples: Resamples) -> Floats:
        chosen, left_out = np.argmin(resamples.masses @ excess.T, axis=1), resamples.masses == 0
        totals = np.vecdot(excess[chosen], left_out)
        return np.column_stack([totals, left_out @ sample.unit_mass])

    total, mass = replicates([regret], Sample(sample.n_units), n_resamples=n_resamples, seed=seed).sum(axis=0)
    highest = max(float(column.max()) for column in losses.values())
    value = risk.value or 0.0
    optimism = min(max(0.0, float(total / mass)) * scale, highest - value) if mass else 0.0
    upper = None if risk.upper is None else risk.upper + optimism
    if upper is not None and all(((column == 0) | (column == 1)).all() for column in losses.values()):
        upper = min(upper, 1.0)
    return replace(risk, value=value + optimism, upper=upper, method="out_of_bootstrap")
