"""A reply, onto the wire."""

import asyncio
import gzip
import re
from collections.abc import Iterable
from dataclasses import replace

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from evalsure.pipeline.jobs import Reply

PROBLEM_CODE = "evalsure.problem_code"
"""The key under which the scope tells telemetry why a request was refused."""
MIN_GZIP_BYTES = 16 * 1024

_PIECE_BYTES = 256 * 1024
_GZIP_ACCEPTED = re.compile(rb"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))", re.IGNORECASE)
_REPORT_POLICY = (
    b"default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
)
_HEADERS_BY_STATUS = {
    401: [(b"www-authenticate", b"Bearer")],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"1")],
}


def header(scope: Scope, name: bytes) -> bytes:
    for found, value in scope["headers"]:
        if found == name:
            return bytes(value)
    return b""


def accepts_gzip(scope: Scope) -> bool:
    return bool(_GZIP_ACCEPTED.search(header(scope, b"accept-encoding")))


def gzipped(reply: Reply) -> Reply:
    """Compressed if it is large, at the fastest level: higher ones cost more time than they save."""
    if len(reply.body) < MIN_GZIP_BYTES:
        return reply
    return replace(reply, body=gzip.compress(reply.body, compresslevel=1, mtime=0), is_gzipped=True)


class ReplyResponse(Response):
    def __init__(self, reply: Reply) -> None:
        self.reply, self.raw_headers, self.background = reply, [], None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send_reply(self.reply, scope, send, self.raw_headers)


async def send_reply(
    reply: Reply, scope: Scope, send: Send, headers: Iterable[tuple[bytes, bytes]] = ()
) -> None:
    if len(reply.body) >= MIN_GZIP_BYTES and not reply.is_gzipped and accepts_gzip(scope):
        reply = await asyncio.to_thread(gzipped, reply)
    scope[PROBLEM_CODE] = reply.code
    await send(
        {"type": "http.response.start", "status": reply.status, "headers": [*_headers(reply), *headers]}
    )
    body = reply.body
    if len(body) <= _PIECE_BYTES:
        await send({"type": "http.response.body", "body": body})
        return
    # In pieces, so that a slow reader costs no second copy and a fast one doesn't hold the event loop.
    for start in range(0, len(body), _PIECE_BYTES):
        end = start + _PIECE_BYTES
        piece = bytes(memoryview(body)[start:end])
        await send({"type": "http.response.body", "body": piece, "more_body": end < len(body)})
        await asyncio.sleep(0)


def _headers(reply: Reply) -> list[tuple[bytes, bytes]]:
    headers = [(b"content-type", reply.media_type.encode()), (b"content-length", b"%d" % len(reply.body))]
    if reply.is_gzipped:
        headers.append((b"content-encoding", b"gzip"))
    if reply.is_gzipped or len(reply.body) >= MIN_GZIP_BYTES:
        headers.append((b"vary", b"Accept-Encoding"))
    if reply.media_type.startswith("text/html"):
        headers.append((b"content-security-policy", _REPORT_POLICY))
    return headers + _HEADERS_BY_STATUS.get(reply.status, [])
