"""What a section of the study declares, and the arithmetic that all of them share."""

import math
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import numpy as np

ROOT = Path(__file__).parent.parent
DATA_VARIABLE = "CALIBRATION_DATA"
TRIALS = 2000
# A target is missed when the measured rate is beyond it by more than this many Monte Carlo errors.
ALLOWANCE = 2.0


def data_folder() -> Path:
    """Where the real data is, whose licences keep it out of the repository."""
    return Path(os.environ.get(DATA_VARIABLE) or ROOT.parent / "shared" / "data")


class Finding(Protocol):
    @property
    def holds(self) -> bool:
        """Whether the target is met, allowing for Monte Carlo error."""


Row = TypeVar("Row", bound=Finding)


@dataclass(frozen=True)
class Cell(Generic[Row]):
    """One scenario with a known truth. `simulate(generator, trials)` gives its rows of the report."""

    name: str
    simulate: Callable[[np.random.Generator, int], Sequence[Row]]
    quick: bool = False
    """Whether the test suite runs it too, on fewer trials."""
    needs: Sequence[str] = ()
    """The files in `data_folder()` that `simulate` reads. Without them, its part is skipped."""

    def run(self, trials: int = TRIALS) -> Sequence[Row]:
        return self.simulate(np.random.default_rng(zlib.crc32(self.name.encode())), trials)


@dataclass(frozen=True)
class Section(Generic[Row]):
    """A part of the study. `describe` turns its cells' rows into its page, with headings from `##` down."""

    title: str
    cells: Sequence[Cell[Row]]
    describe: Callable[[Sequence[Row]], str]
    attachments: Callable[[Sequence[Row]], dict[str, bytes]] | None = None
    """Files that the text links to, by their name in docs/calibration/."""


@dataclass(frozen=True)
class Rate:
    """How often something happened. `trials` is 0 for a probability found by exact enumeration."""

    value: float
    trials: int

    @classmethod
    def of(cls, outcomes: Sequence[bool] | np.ndarray) -> "Rate":
        return cls(float(np.mean(outcomes)), len(outcomes))

    def error_at(self, rate: float) -> float:
        return math.sqrt(rate * (1 - rate) / self.trials) if self.trials else 0.0

    def at_least(self, target: float) -> bool:
        return self.value >= target - ALLOWANCE * self.error_at(target)

    def at_most(self, target: float) -> bool:
        return self.value <= target + ALLOWANCE * self.error_at(target)

    def __str__(self) -> str:
        error = f" ± {100 * self.error_at(self.value):.1f}" if self.trials else ""
        return f"{100 * self.value:.1f}{error}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
