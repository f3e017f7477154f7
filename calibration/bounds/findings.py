"""One bound's record in one scenario."""

from dataclasses import dataclass

import numpy as np

from calibration.study import Rate

DELTA = 0.05


@dataclass(frozen=True)
class BoundFinding:
    part: str
    scenario: str
    method: str
    failed: Rate
    relative_width: float
    """The mean width, or reach of a one-sided bound, over Hoeffding's."""
    is_ours: bool = True

    @property
    def holds(self) -> bool:
        return not self.is_ours or self.failed.at_most(DELTA)


def misses(ends: np.ndarray, truth: float) -> Rate:
    """From one (lower, upper) per trial."""
    return Rate.of((truth < ends[:, 0]) | (truth > ends[:, 1]))


def mean_width(ends: np.ndarray) -> float:
    return float(np.diff(ends).mean())
