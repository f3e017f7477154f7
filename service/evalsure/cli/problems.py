"""A problem document, in the words of the command line."""

import re
from collections.abc import Collection

from evalsure.client import ProblemError

_MOST_LINES = 3
_NO_DIRECTION = "Say which way is better: --higher-is-better for a score, --lower-is-better for a loss."


def flag_for(field: str) -> str:
    return "--" + field.replace("_", "-")


def in_flag_terms(error: ProblemError, fields: Collection[str]) -> list[str]:
    if error.status == 401:
        return ["The server wants a valid API key. Set EVALSURE_API_KEY, or pass --api-key."]
    # A quoted name is the user's own, and a field without an underscore may be an ordinary word.
    mention = re.compile(rf"\B'[^']*'\B|\b({'|'.join(name for name in fields if '_' in name)})\b")
    flags_by_message: dict[str, list[str]] = {}
    for fault in error.errors:
        field = fault.pointer.removeprefix("/").partition("/")[0]
        message = mention.sub(lambda found: flag_for(found[1]) if found[1] else found[0], fault.message)
        if message.startswith("--higher-is-better is missing"):
            message = _NO_DIRECTION
        flags = flags_by_message.setdefault(message, [])
        if field in fields and flag_for(field) not in [*flags, *message.split()]:
            flags.append(flag_for(field))
    lines = [f"{', '.join(flags)}: {text}" if flags else text for text, flags in flags_by_message.items()]
    if len(lines) > _MOST_LINES + 1:
        return [*lines[:_MOST_LINES], f"And at least {len(lines) - _MOST_LINES} more."]
    return lines or [error.detail]
