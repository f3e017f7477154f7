"""A text file's bytes as UTF-8, and as lines."""

import codecs
import io
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from evalsure.stats.errors import InvalidInputError, quote
from evalsure.tables.table import Source

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Python offers these as text encodings, but no file is saved in them, and some take quadratic time.
_NOT_FOR_FILES = {"idna", "punycode", "raw-unicode-escape", "undefined", "unicode-escape", "utf-7"}
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2[\x80-\x9f][\x80-\xbf]")
_NO_WESTERN_WORD = re.compile(rb"([\xa1-\xff])(?!\1)[\x80-\xff]{3}|(?:[\x81-\x83\x88-\x90][\x40-\xfc]){3}")


def as_utf8(data: memoryview, source: Source) -> memoryview:
    """Without a byte-order mark. A file that is UTF-8 already is not copied."""
    start = bytes(data[:4096])
    encoding = _checked(source.encoding) if source.encoding else _declared(start)
    if encoding is None and len(_CONTROLS.findall(start)) > 2 + len(start) // 20:
        raise source.unreadable(
            "holds binary data, not a table. Send CSV, TSV, JSON Lines, JSON records, Parquet or xlsx."
        )
    if encoding not in (None, "utf-8") or not _is_utf8(data):
        data = _recoded(data, encoding or _legacy(data, source), source)
    while bytes(data[:3]) == codecs.BOM_UTF8:
        data = data[3:]
    return data


def lines(text: memoryview) -> Iterator[str]:
    """With their endings, of whatever kind."""
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(text)), encoding="utf-8", newline="")


def as_one_cell(text: memoryview) -> pa.Array:
    """The whole text as an array of one string, without a copy, for Arrow's fast scans."""
    offsets = pa.py_buffer(np.array([0, len(text)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(text)])


def _checked(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        if name not in _NOT_FOR_FILES:
            "a".encode(name)
            return name.removesuffix("-sig")
    except (LookupError, ValueError):
        pass
    message = f"There is no text encoding {quote(encoding)}. Use one such as utf-8, utf-16, cp1252 or gbk."
    raise InvalidInputError("encoding", message)


def _declared(start: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    # In UTF-16, every other byte of a digit, a delimiter or a line ending is 0.
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) <= max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _is_utf8(data: memoryview) -> bool:
    try:
        as_one_cell(data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _legacy(data: memoryview, source: Source) -> str:
    if _UTF8_LETTER.search(data) or _NO_WESTERN_WORD.search(data):
        # Read as Windows-1252, one label could become two, or all of them gibberish.
        return "utf-8"
    return "cp1252"


def _recoded(data: memoryview, encoding: str, source: Source) -> memoryview:
    try:
        return memoryview(str(data, encoding).encode())
    except UnicodeError as error:
        good = data[: getattr(error, "start", 0)]
        line = len(re.findall(r"\r\n?|\n", str(good, encoding, "replace"))) + 1
        raise InvalidInputError(
            "encoding",
            f"At line {line}, {quote(source.name)} is not {encoding} text: it is in another encoding, mixes "
            "two, or is cut off. Save it as UTF-8, or set encoding, such as cp1252, cp1251 or shift_jis.",
        ) from None
