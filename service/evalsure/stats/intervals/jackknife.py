"""The jackknife over a sample's units: one standard error for rows, counts, weights and groups."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats, blocks, by_blocks, unit_scale
from evalsure.stats.sample import Sample

# Means that differ by this share of their size are equal but for rounding.
ROUNDING = 4e-15


@dataclass(frozen=True)
class Spread:
    """How a statistic varies from sample to sample."""

    standard_error: float
    df: float
    skewness: float
    """Of the statistic: for a mean, that of its rows over the root of their number."""
    evidence: float
    """How many units the variance really rests on: few, where a handful of them make most of it."""

    @property
    def cautious_df(self) -> float:
        """Satterthwaite's: as `df` for normal rows, and less where kurtosis makes the variance shaky."""
        shakiness = 1 / self.evidence - 1 / (self.df + 1) if self.evidence else 0.0
        return max(0.5, min(self.df, 2 / shakiness) if shakiness > 0 else self.df)


def ratio_influence(residual_sums: Floats, unit_mass: Floats, total_mass: float | Floats) -> Floats:
    """How far a ratio falls when each unit is left out; 0 for a unit that holds all of the mass."""
    rest = total_mass - unit_mass
    return np.divide(residual_sums, rest, out=np.zeros_like(rest), where=rest > 1e-12 * total_mass)


def mean_influence(values: Floats, mean: float, sample: Sample) -> Floats:
    """How far the mean falls when each unit is left out."""
    scale = unit_scale(values)
    if sample.is_simple:
        factor = scale / (sample.n - 1) if sample.n > 1 else 0.0
        return by_blocks(lambda part: (part / scale - mean / scale) * factor, values)
    residuals = sample.unit_sums(by_blocks(lambda part: part / scale - mean / scale, values))
    if sample.groups is not None and (np.abs(residuals) <= ROUNDING * sample.unit_mass).all():
        return np.zeros_like(residuals)
    total = sample.total_mass
    return by_blocks(
        lambda sums, mass: ratio_influence(sums, mass, total) * scale, residuals, sample.unit_mass
    )


def spread_of(influence: Floats, sample: Sample) -> Spread:
    """SE² = (G − 1) / G · Σ influence² over the G units, on G* − 1 degrees of freedom.

    For the mean of independent rows this is s² / n on n − 1. It needs two units.
    """
    counts, df = sample.unit_counts, sample.effective_units - 1
    if sample.counts is not None:
        influence = np.where(counts > 0, influence, 0.0)
    scale = unit_scale(influence)
    total = cubes = fourth_powers = 0.0
    for part, occurrences in blocks(influence, counts):
        scaled = part / scale
        squares = scaled * scaled
        counted = squares * occurrences
        total += float(counted.sum())
        cubes += float(counted @ scaled)
        fourth_powers += float(counted @ squares)
    if total == 0:
        return Spread(0.0, df, 0.0, 0.0)
    return Spread(
        standard_error=scale * math.sqrt(total * (sample.n_units - 1) / sample.n_units),
        df=df,
        skewness=cubes / total**1.5,
        evidence=total**2 / fourth_powers,
    )


def t_critical(df: float, tail: float) -> float:
    """The point of Student's t with probability `tail` above it."""
    if tail < 1e-50:
        # SciPy's inversion fails this far out on few degrees of freedom, where the tail is a power law.
        log_ratio = -(math.log(tail) + math.log(df) + special.betaln(df / 2, 0.5)) / df
        if log_ratio > 20:
            return math.sqrt(df) * math.exp(log_ratio)
    return -float(special.stdtrit(df, tail))


def corrected_standard_error(std: float, n_splits: int, *, n_train: float, n_test: float) -> float:
    """Nadeau and Bengio's error of a mean over resampling splits, whose training sets overlap."""
    return std * math.sqrt(1 / n_splits + n_test / n_train)
