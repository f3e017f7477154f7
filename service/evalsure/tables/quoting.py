"""Checking a delimited file's quotes. Readers take a stray one as a cell that swallows the next rows."""

import re
from enum import Enum, auto

import pyarrow as pa
import pyarrow.compute as pc

from evalsure.tables.encoding import as_one_cell


class Quoting(Enum):
    NONE = auto()
    """No cell is quoted; a quotation mark is text."""
    REGULAR = auto()
    PADDED = auto()
    """Spaces stand before some opening quotes."""
    ESCAPED = auto()
    """A quotation mark inside a cell follows a backslash, as Spark and R write it."""
    BROKEN = auto()


def check_quoting(text: memoryview, delimiter: str) -> Quoting:
    whole = as_one_cell(text).view(pa.large_binary())
    if not pc.match_substring_regex(whole, '"')[0].as_py():
        return Quoting.NONE
    candidates = (Quoting.REGULAR, Quoting.PADDED, Quoting.ESCAPED)
    return next((kind for kind in candidates if _fits(whole, *_grammar(delimiter, kind))), Quoting.BROKEN)


def quotes_close_on_their_line(text: memoryview, delimiter: str) -> bool:
    cell, end = _grammar(delimiter, Quoting.PADDED)
    return _fits(as_one_cell(text).view(pa.large_binary()), cell.replace('[^"]', r'[^"\r\n]'), end)


def first_broken_line(text: memoryview, delimiter: str) -> int:
    """The line, from 1, of the first cell whose quotes are wrong."""
    cell, end = _grammar(delimiter, Quoting.PADDED)
    sound = re.match(f"(?:{cell}{end})*+".encode(), text)
    return len(re.findall(rb"\r\n?|\n", text[: sound.end() if sound else 0])) + 1


def _fits(whole: pa.Array, cell: str, end: str) -> bool:
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:{end}{cell})*\z")[0].as_py())


def _grammar(delimiter: str, quoting: Quoting) -> tuple[str, str]:
    """Patterns for a cell, and for what ends one."""
    stops = rf"\x{ord(delimiter):02x}\r\n"
    if quoting is Quoting.ESCAPED:
        return rf'(?:"(?:[^"\\]|\\["\\])*"|[^"\\{stops}]*)', f"[{stops}]"
    spaces = "" if delimiter == " " else " *"
    quoted = rf'{spaces if quoting is Quoting.PADDED else ""}"[^"]*(?:""[^"]*)*"{spaces}'
    return rf'(?:{quoted}|{spaces}(?:[^" {stops}][^{stops}]*)?)', f"[{stops}]"
