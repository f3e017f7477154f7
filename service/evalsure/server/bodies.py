"""Reading a body within the limits on its size, on its pace, and on all bodies together."""

import asyncio

from starlette.types import Message, Receive, Scope

from evalsure.limits import MEGABYTE, Limits
from evalsure.server.refusal import CallerGoneError, RefusalError, busy

SMALL_BODY_BYTES = 256 * 1024
IS_BODY_COMPLETE = "evalsure.is_body_complete"
"""In the scope once all of the body has arrived, which then needs no timer."""

# A body may fall one stall timeout behind this pace, or a trickle could hold its share for ever.
_MIN_BYTES_PER_SECOND = 16 * 1024


class ByteBudget:
    """The bytes of large bodies and responses that are in the server's memory."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.held = limits, 0

    def check(self, size: int, own: int) -> None:
        """A request that is alone always fits, so that a 503 never means "never"."""
        others = self.held - own
        if others and size > SMALL_BODY_BYTES and others + size > self.limits.max_queue_mb * MEGABYTE:
            raise self._full()

    def is_overdrawn(self, own: int) -> bool:
        """A response's size is known only once it exists, so slow readers can overdraw the budget."""
        return self.held - own > self.limits.max_queue_mb * MEGABYTE

    def check_not_overdrawn(self, own: int) -> None:
        if self.is_overdrawn(own):
            raise self._full()

    def _full(self) -> RefusalError:
        return busy(f"The requests in progress reach {self.limits.describe('max_queue_mb')}.")


class Share:
    """One request's part of the budget: what has arrived, not what was announced."""

    def __init__(self, budget: ByteBudget) -> None:
        self.budget, self.size = budget, 0
        self.pieces: list[bytes] = []

    def add(self, piece: bytes) -> None:
        self.check(self.size + len(piece))
        self.pieces.append(piece)
        self.size += len(piece)
        self.budget.held += len(piece)

    def drop_body(self, *, holding: int = 0) -> None:
        """Emptying the list frees the body now, though an error's traceback may keep the list itself."""
        self.pieces.clear()
        self.budget.held += holding - self.size
        self.size = holding

    def check(self, size: int) -> None:
        limits = self.budget.limits
        if size > limits.max_body_bytes:
            cure = "Send only the columns in use, as Parquet, or each distinct row once, with counts."
            raise limits.exceeded("max_body_mb", "The body is too large", cure)
        self.budget.check(size, self.size)


async def read_body(scope: Scope, receive: Receive, share: Share) -> list[bytes]:
    """The body in the pieces in which it came: a large one is never joined in this process."""
    limits, loop = share.budget.limits, asyncio.get_running_loop()
    due = loop.time() + limits.stall_timeout_seconds
    while True:
        try:
            message = await (receive() if IS_BODY_COMPLETE in scope else _receive_by(due, receive))
        except TimeoutError:
            detail = f"The body stalled, past {limits.describe('stall_timeout_seconds')}. Send it again."
            raise RefusalError(408, "timeout", detail) from None
        if message["type"] == "http.disconnect":
            raise CallerGoneError
        share.add(piece := message.get("body", b""))
        due = min(due + len(piece) / _MIN_BYTES_PER_SECOND, loop.time() + limits.stall_timeout_seconds)
        if not message.get("more_body"):
            return share.pieces


async def _receive_by(due: float, receive: Receive) -> Message:
    async with asyncio.timeout_at(due):
        return await receive()
