"""The shapes that every result shares."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Caveat:
    """A warning that travels with a result. The code is stable; the message says what to do."""

    code: str
    message: str


Caveats = tuple[Caveat, ...]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its interval. What is undefined is None, and a caveat beside it says why."""

    value: float | None
    lower: float | None
    upper: float | None
    confidence: float
    standard_error: float | None
    method: str


def distinct(caveats: Iterable[Caveat]) -> Caveats:
    return tuple(dict.fromkeys(caveats))
