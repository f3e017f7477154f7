"""A JSON document, parsed a piece at a time: as Python objects it would take ten times its size.

A long array or object is kept as the places of its pieces, and a piece is parsed whenever it is read.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import chain
from typing import Any

import jiter

PIECE_BYTES = 2**20
_MAX_DEPTH = 48
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_KEY = re.compile(rb"\s*+(" + _STRING + rb")\s*+:")
_SPACE = re.compile(rb"[ \t\r\n]*+")
_ESCAPES = re.compile(rb"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_parse = partial(jiter.from_json, allow_inf_nan=True, catch_duplicate_keys=True, cache_mode="keys")


def parse(text: bytes) -> Any:
    try:
        return _parse(text)
    except ValueError:
        # A model's answer that was cut off in the middle of an emoji shouldn't cost the whole log.
        return _parse(_ESCAPES.sub(lambda found: found[1] or rb"\ufffd", text))


def _items(piece: memoryview) -> Any:
    return parse(b"".join([b"[", piece, b"]"]))


def _members(piece: memoryview) -> Any:
    return parse(b"".join([b"{", piece, b"}"]))


class LongArray:
    def __init__(self) -> None:
        self._pieces: list[memoryview] = []
        self._length = 0

    def add(self, piece: memoryview) -> None:
        if not (n_items := len(_items(piece))):
            raise ValueError("An item is missing.")
        self._pieces.append(piece)
        self._length += n_items

    def batches(self) -> Iterator[list[Any]]:
        return (_items(piece) for piece in self._pieces)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self.batches())

    def __len__(self) -> int:
        return self._length


class LongObject(Mapping[str, Any]):
    def __init__(self) -> None:
        self._members: dict[str, Any] = {}
        """Each key's piece, or its value if that is long itself."""
        self._last: tuple[memoryview | None, dict[str, Any]] = None, {}

    def add(self, piece: memoryview) -> None:
        self.update(dict.fromkeys(_members(piece), piece))

    def update(self, members: dict[str, Any]) -> None:
        if not members or not self._members.keys().isdisjoint(members):
            raise ValueError("A key is missing, or stands twice.")
        self._members |= members

    def __getitem__(self, key: str) -> Any:
        member = self._members[key]
        if not isinstance(member, memoryview):
            return member
        if self._last[0] is not member:
            self._last = member, _members(member)
        return self._last[1][key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


ARRAYS = (list, LongArray)


def load(text: memoryview) -> Any:
    """Raises ValueError, in the parser's words, for text that is not JSON."""
    if len(text) > PIECE_BYTES:
        try:
            document, end = _container(text, _skip_space(text, 0))
            if _skip_space(text, end) == len(text):
                return document
        except (ValueError, RecursionError):
            pass  # Parsed whole, the text gives an error with the right line and column.
    return parse(bytes(text))


def _container(text: memoryview, start: int) -> tuple[LongArray | LongObject, int]:
    """The array or object that begins at `start`, and where it ends."""
    closing = {b"[": b"]", b"{": b"}"}.get(bytes(text[start : start + 1]))
    if closing is None:
        raise ValueError("No array or object.")
    found = LongArray() if closing == b"]" else LongObject()
    one, several = _patterns()
    at = start + 1
    while True:
        # Each branch leaves `end` at the comma or the bracket that follows what it took.
        if run := several.match(text, at, at + PIECE_BYTES):
            found.add(text[at : (end := run.end() - 1)])
        elif isinstance(found, LongObject) and (key := _long_member(text, at)):
            value, end = _container(text, _skip_space(text, key.end()))
            found.update({parse(key[1]): value})
            end = _skip_space(text, end)
        elif item := one.match(text, at):
            found.add(text[at : (end := item.end() - 1)])
        else:
            raise ValueError("Cut off, or nested too deeply.")
        if (mark := bytes(text[end : end + 1])) == closing:
            return found, end + 1
        if mark != b",":
            raise ValueError("A comma is missing.")
        at = end + 1


def _long_member(text: memoryview, at: int) -> re.Match[bytes] | None:
    key = _KEY.match(text, at)
    is_container = key and bytes(text[_skip_space(text, key.end()) :][:1]) in (b"[", b"{")
    return key if is_container and not _patterns()[0].match(text, at, at + PIECE_BYTES) else None


def _skip_space(text: memoryview, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


@cache
def _patterns() -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """For one member with the mark after it, and for a run of members with their commas.

    They only pair brackets and quotes; the parser judges the rest.
    """
    between, nested = rb'[^"\[\]{}]*+', rb"(?!)"
    for _ in range(_MAX_DEPTH):
        nested = rb"[\[{]%b(?:(?:%b|%b)%b)*+[\]}]" % (between, _STRING, nested, between)
    member = rb'(?:[^"\[\]{},]++|%b|%b)*+' % (_STRING, nested)
    return re.compile(member + rb"[,\]}]"), re.compile(rb"(?:%b,)++" % member)
