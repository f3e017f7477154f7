"""Warnings from many models, pairs and slices, merged into one for each kind of trouble."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from evalsure.stats import results
from evalsure.stats.decisions.wording import joined
from evalsure.stats.results import Caveat, Caveats

_MAX_SUBJECTS = 3


@dataclass
class _Entry:
    """The first case in full, and everything that has a case."""

    message: str
    subjects: dict[str, None] = field(default_factory=dict)


class CaveatBook:
    """One entry for each code within each scope, such as models, pairs or slices."""

    def __init__(self, row_noun: str = "row") -> None:
        self._row_noun = row_noun
        self._entries: dict[tuple[str, str], _Entry] = {}

    def note(self, scope: str, subject: str, caveats: Iterable[Caveat], *, about: str = "") -> None:
        for caveat in caveats:
            if (scope, caveat.code) not in self._entries:
                (worded,) = results.about(self._row_noun, [caveat])
                opening = f"For {about} in {subject}: " if about else f"For {subject}: " if subject else ""
                self._entries[scope, caveat.code] = _Entry(opening + worded.message)
            self._entries[scope, caveat.code].subjects[subject] = None

    def codes(self, *scopes: str) -> frozenset[str]:
        return frozenset(code for scope, code in self._entries if scope in scopes)

    def codes_about(self, subject: str) -> frozenset[str]:
        return frozenset(code for (_, code), entry in self._entries.items() if subject in entry.subjects)

    def merged(self) -> Caveats:
        warnings = []
        for (_, code), entry in self._entries.items():
            _, *others = entry.subjects
            likewise = f" Likewise for {joined(others, _MAX_SUBJECTS)}." if others else ""
            warnings.append(Caveat(code, entry.message + likewise))
        return tuple(warnings)
