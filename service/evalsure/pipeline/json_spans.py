"""Where a JSON body's long arrays are, found without parsing them.

Nothing here judges the body: a wrong span fails to parse, and the whole body is then read the plain way.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import jiter
import numpy as np

_MIN_SPAN_BYTES = 4096
_MAX_MEMBERS = 10_000
_COUNTING_BLOCK = 2**18

_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_OPENING = re.compile(rb"\s*+\{")
_KEY = re.compile(rb"\s*+,?\s*+(" + _STRING + rb")\s*+:\s*+")
_CLOSING = re.compile(rb"\s*+\}")
_SCALAR = re.compile(_STRING + rb"|[\w.+-]++")
_FLAT_ARRAY = re.compile(rb'\[(?:[^"\[\]{}]++|' + _STRING + rb")*+\]")
_MATRIX_OPENING = re.compile(rb"\[\s*+\[")
_MATRIX_CLOSING = re.compile(rb"\]\s*+\]")


@dataclass(frozen=True)
class Span:
    """`body[start:end]` is the array at `path`, brackets included."""

    path: tuple[str, ...]
    start: int
    end: int


def long_arrays(body: bytes) -> Iterator[Span]:
    """Those under objects only, up to the first thing that no request holds."""
    if not (opening := _OPENING.match(body)):
        return
    at, parents = opening.end(), list[str]()
    # A body of many short members would take longer to walk than to parse.
    for _ in range(min(_MAX_MEMBERS, 64 + len(body) // _MIN_SPAN_BYTES)):
        if parents and (closing := _CLOSING.match(body, at)):
            at = closing.end()
            parents.pop()
            continue
        if not (key := _KEY.match(body, at)):
            return
        name, at = jiter.from_json(key[1]), key.end()
        if body.startswith(b"{", at):
            parents.append(name)
            at += 1
        elif scalar := _SCALAR.match(body, at):
            at = scalar.end()
        elif end := _end_of_array(body, at):
            if end - at >= _MIN_SPAN_BYTES:
                yield Span((*parents, name), at, end)
            at = end
        else:
            return


def _end_of_array(body: bytes, start: int) -> int | None:
    if not body.startswith(b"[", start):
        return None
    if _MATRIX_OPENING.match(body, start):
        closing = _MATRIX_CLOSING.search(body, start)
        return closing.end() if closing and not holds(body, b'"{', start, closing.end()) else None
    end = body.find(b"]", start) + 1
    if end and not holds(body, b"[{\\", start + 1, end) and count(body, b'"', start, end) % 2 == 0:
        return end
    flat = _FLAT_ARRAY.match(body, start)
    return flat.end() if flat else None


def holds(body: bytes, characters: bytes, start: int = 0, end: int | None = None) -> bool:
    return any(body.find(character, start, end) >= 0 for character in characters)


def count(body: bytes, character: bytes, start: int = 0, end: int | None = None) -> int:
    """As `bytes.count`, several times as fast."""
    if not holds(body, character, start, end):
        return 0
    codes = np.frombuffer(body, np.uint8)[start:end]
    blocks = (codes[at : at + _COUNTING_BLOCK] for at in range(0, len(codes), _COUNTING_BLOCK))
    return sum(int(np.count_nonzero(block == character[0])) for block in blocks)
