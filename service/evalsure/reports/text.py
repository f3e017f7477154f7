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
_WORD = re.compile(r"[^\s_/,-]+")
_GAP = re.compile(r"[\s_/,-]?…[\s_/,…-]*")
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
    """Each name, shortened, and no two alike: they keep where they differ, or get a number."""
    short = {name: shortened(name, columns) for name in names}
    cut = [name for name in short if short[name] != visible(name)]
    short |= {name: shortened(text, columns) for name, text in _own_words(cut).items()}
    alike = [name for group in _alike(short) for name in group]
    short |= {name: shortened(text, columns) for name, text in _own_words(alike).items()}
    for group in _alike(short):
        stretches = {name: shortened(text, columns) for name, text in _stretches(group, columns // 4).items()}
        short |= stretches if {*stretches.values()}.isdisjoint(short.values()) else {}
    for number, name in enumerate((name for group in _alike(short) for name in group), 1):
        short[name] = f"{shortened(name, columns - len(str(number)) - 1)}#{number}"
    return short


def short_among(name: str, names: Iterable[str], columns: int) -> str:
    """One name, shortened so that it can't be taken for another of the names."""
    return short_names([name, *names], columns)[name]


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _own_words(names: list[str]) -> dict[str, str]:
    """Each without the words that all of them have, so that a setting such as `lr0.001` stays whole."""
    words = [{*_WORD.findall(name)} for name in names]
    if len(names) < 2 or not (shared := set.intersection(*words)) or shared in words:
        return {}
    marked = {name: _WORD.sub(lambda word: "…" if word[0] in shared else word[0], name) for name in names}
    return {name: _GAP.sub("…", text) for name, text in marked.items()}


def _stretches(names: list[str], context: int) -> dict[str, str]:
    """Each from where they begin to differ to where they stop."""
    start = max(_shared_length(names) - context, 0)
    end = max(_shared_length([name[::-1] for name in names]) - context, 0)
    return {name: "…" * bool(start) + name[start : len(name) - end] + "…" * bool(end) for name in names}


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
