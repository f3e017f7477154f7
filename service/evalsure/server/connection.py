"""Limits on a connection outside any request's body, where the application can't see it."""

import asyncio
from typing import ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from evalsure import __version__
from evalsure.pipeline.problems import problem
from evalsure.schemas.problem import PROBLEM_MEDIA_TYPE
from evalsure.server.gateway import new_request_id

_MAX_HEAD_BYTES = 64 * 1024


class GuardedConnection(HttpToolsProtocol):
    """Ends a connection that stalls or whose headers never end, and answers bad HTTP with a problem."""

    stall_seconds: ClassVar[float] = 30

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # None while a body is arriving.
        self._head_bytes: int | None = 0
        self._closes_after_body = False
        self._last_progress = self.loop.time()
        self._watch = self.loop.call_later(self.stall_seconds, self._end_if_stalled)

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._head_bytes == 0:
            self._last_progress = self.loop.time()
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes and self._head_bytes > _MAX_HEAD_BYTES and not self.transport.is_closing():
            self._refuse(431, "too_large", f"The headers are past the limit of {_MAX_HEAD_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()
        # Closing on a caller that is still sending resets the connection, and it never reads the refusal.
        self._closes_after_body, self.cycle.keep_alive = not self.cycle.keep_alive, True

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()
        if self._closes_after_body:
            self.shutdown()

    def on_response_complete(self) -> None:
        self._last_progress = self.loop.time()
        super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(400, "malformed", "The request is not valid HTTP/1.1.")

    def _end_if_stalled(self) -> None:
        is_answering = self.cycle and not self.cycle.response_complete
        is_kept_alive = self.timeout_keep_alive_task is not None
        has_other_clock = (is_answering or is_kept_alive) and not self.transport.is_closing()
        if has_other_clock or self.loop.time() - self._last_progress < self.stall_seconds:
            self._watch = self.loop.call_later(self.stall_seconds / 2, self._end_if_stalled)
        else:
            self.transport.abort()

    def _refuse(self, status: int, code: str, detail: str) -> None:
        document = problem(status, code, detail)
        body = document.model_dump_json().encode()
        head = (
            f"HTTP/1.1 {status} {document.title}\r\ncontent-type: {PROBLEM_MEDIA_TYPE}\r\n"
            f"content-length: {len(body)}\r\nx-evalsure-version: {__version__}\r\n"
            f"x-request-id: {new_request_id()}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        self.transport.close()
