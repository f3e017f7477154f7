"""One JSON object a line on standard error. No line holds a request's data or a key."""

import atexit
import contextlib
import logging
import os
import threading
import time
import traceback
from collections import deque
from datetime import UTC, datetime
from functools import cache
from typing import Any

import orjson

_STDERR = 2
_FLUSH_SECONDS = 0.1
# A reader that stops must not stop the server: past this many lines, the oldest are dropped.
_pending: deque[bytes] = deque(maxlen=50_000)


def log(level: str, event: str, **fields: object) -> None:
    line = {"time": datetime.now(UTC), "level": level, "event": event, **fields}
    _pending.append(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_UTC_Z))
    _start_writer()


def describe_error(error: BaseException) -> dict[str, Any]:
    """Its type and place. The message is left out, as it may quote the data."""
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "error": type(error).__qualname__,
        "traceback": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }


class LibraryLogHandler(logging.Handler):
    """Gives the records of uvicorn, asyncio and `warnings` the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage().strip().partition("\n")[0]
        log(record.levelname.lower(), record.name, message=message, **describe_error(error) if error else {})


@cache
def _start_writer() -> None:
    stopping = threading.Event()

    def write_until_stopped() -> None:
        while not stopping.wait(_FLUSH_SECONDS):
            _flush()
        _flush()

    def stop() -> None:
        stopping.set()
        writer.join(timeout=1)

    writer = threading.Thread(target=write_until_stopped, name="log", daemon=True)
    writer.start()
    atexit.register(stop)


def _flush() -> None:
    lines = memoryview(b"".join([_pending.popleft() for _ in range(len(_pending))]))
    with contextlib.suppress(OSError):
        while lines:
            try:
                lines = lines[os.write(_STDERR, lines) :]
            except BlockingIOError:
                time.sleep(_FLUSH_SECONDS)
