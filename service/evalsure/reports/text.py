"""Users' names as harmless text, for every medium."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# Control codes, line separators, direction overrides, and what XML or UTF-8 can't hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# An underscore inside a word is never emphasis, so `ridge_10` stays readable in the source.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.|^[-+=#](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
# Forges find mentions, issue numbers, emoji and addresses after parsing, so a backslash doesn't stop them.
_FORGE_SYNTAX = re.compile(r"[@#](?=\S)|:(?=//|[\w+-]+:)|\bGH-(?=\d)", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "\u200b"
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", _ZERO_WIDTH_SPACE: "&#8203;"})


def visible(value: object) -> str:
    """The value on one line, with control codes spelled out (`\\n`, `\\x1b`)."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shortened(value: object, columns: int) -> str:
    """At most so many columns wide. The middle goes, since names often differ only at the end."""
    text = visible(value)
    if len(text) <= 2 * columns and display_width(text) <= columns:
        return text
    tail = _head(text[::-1], (columns - 1) // 2)[::-1]
    return f"{_head(text, columns - 1 - display_width(tail))}…{tail}"


def short_names(names: Iterable[str], columns: int) -> dict[str, str]:
    """Each name, shortened. Those that would then look alike show the stretch where they differ."""
    short = {name: shortened(name, columns) for name in names}
    alike = defaultdict(list)
    for name, text in short.items():
        alike[text].append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        start = max(_shared_length(group) - columns // 4, 0)
        shared_end = max(_shared_length([name[::-1] for name in group]) - columns // 4, 0)
        for name in group:
            stretch = "…" * bool(start) + name[start : len(name) - shared_end] + "…" * bool(shared_end)
            short[name] = shortened(stretch, columns)
    return short


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def markdown_text(value: object) -> str:
    """Markdown that shows the value as it is, in a paragraph or a table cell, and notifies nobody."""
    text = _FORGE_SYNTAX.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", visible(value).strip())
    text = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
    return _LIST_NUMBER.sub(r"\1\\\2", text).translate(_ENTITIES)


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def _shared_length(names: list[str]) -> int:
    """How many characters all of the names start with."""
    first, last = min(names), max(names)
    return next((at for at, character in enumerate(first) if character != last[at]), len(first))


def _head(text: str, columns: int) -> str:
    head = text[:columns]
    while display_width(head) > columns:
        head = head[:-1]
    return head
