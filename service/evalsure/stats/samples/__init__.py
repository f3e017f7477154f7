"""What is independent of what. Each kind of dependence is one subclass of `Sample`."""

from evalsure.stats.samples.rows import Sample, check_counts
from evalsure.stats.samples.sampling import Sampling
from evalsure.stats.samples.spread import Spread

__all__ = ["Sample", "Sampling", "Spread", "check_counts"]
