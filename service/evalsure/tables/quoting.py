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
    BROKEN = auto()


def check_quoting(text: memoryview, delimiter: str) -> Quoting:
    whole = as_one_cell(text).view(pa.large_binary())
    if not pc.match_substring_regex(whole, '"')[0].as_py():
        return Quoting.NONE
    for quoting, padded in ((Quoting.REGULAR, False), (Quoting.PADDED, True)):
        cell, end = _grammar(delimiter, padded)
        if pc.match_substring_regex(whole, rf"\A{cell}(?:{end}{cell})*\z")[0].as_py():
            return quoting
    return Quoting.BROKEN


def first_broken_line(text: memoryview, delimiter: str) -> int:
    """The line, from 1, of the first cell whose quotes are wrong."""
    cell, end = _grammar(delimiter, padded=True)
    sound = re.match(f"(?:{cell}{end})*+".encode(), text)
    return len(re.findall(rb"\r\n?|\n", text[: sound.end() if sound else 0])) + 1


def _grammar(delimiter: str, padded: bool) -> tuple[str, str]:
    stops = rf"\x{ord(delimiter):02x}\r\n"
    spaces = "" if delimiter == " " else " *"
    quoted = rf'{spaces if padded else ""}"[^"]*(?:""[^"]*)*"{spaces}'
    return rf'(?:{quoted}|{spaces}(?:[^" {stops}][^{stops}]*)?)', f"[{stops}]"
