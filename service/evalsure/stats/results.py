"""The shapes that every result shares."""

import re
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


def about(noun: str, caveats: Iterable[Caveat]) -> Caveats:
    """The caveats, with each "row" called what it is: a split or a data set. Anything else is left alone."""
    if noun not in ("split", "data set"):
        return tuple(caveats)
    rows = re.compile(r"\brow(s?)\b(?: or groups?\b)?")
    return tuple(Caveat(caveat.code, rows.sub(rf"{noun}\1", caveat.message)) for caveat in caveats)


def distinct(caveats: Iterable[Caveat]) -> Caveats:
    return tuple(dict.fromkeys(caveats))
