"""What is known about a request's data before any of it is computed on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalsure.stats.results import Caveats


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str
    rows: int


@dataclass(frozen=True)
class Reading:
    """Where the rows came from, and what was noticed on the way. A gate can be held by any of it."""

    caveats: Caveats = ()
    files: Sequence[InputFile] | None = None
    columns: Mapping[str, Sequence[str]] | None = None
    where: Sequence[str] | None = None
    rows_used: int | None = None
    score_range: tuple[float, float] | None = None
    """What a score can be, where the files show it: a share of 0/1 attempts, or a grade of `value_map`."""
    checks: Sequence["Reading"] = ()
    """For several checks: each one's own reading, in their order."""


UNREAD = Reading()
"""Of data that came as arrays."""
