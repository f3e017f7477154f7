"""Who may call: bearer keys, and the origins of other sites' pages."""

import hashlib
import hmac
import os
from collections.abc import Iterable, Sequence

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from evalsure.server.pages import ASSET_FOLDERS
from evalsure.server.refusal import RefusalError
from evalsure.server.responses import ReplyResponse, header, send_reply

OPEN_PATHS = frozenset({"/", "/docs", "/openapi.json", "/healthz", "/readyz"})

_UNAUTHORIZED = RefusalError(
    401, "unauthorized", "The API key is missing or wrong. Send the header `Authorization: Bearer KEY`."
)


class AllowOrigins(CORSMiddleware):
    def __init__(self, app: ASGIApp, origins: Sequence[str]) -> None:
        exposed = ["Retry-After", "X-Evalsure-Version", "X-Request-ID"]
        super().__init__(
            app, origins, allow_methods=["GET", "POST"], allow_headers=["*"], expose_headers=exposed
        )

    def preflight_response(self, request_headers: Headers) -> Response:
        response = super().preflight_response(request_headers)
        if response.status_code == 200:
            return response
        detail = "Pages may send GET and POST, from the origins that EVALSURE_CORS_ORIGINS lists."
        return ReplyResponse(RefusalError(403, "forbidden", detail).reply)


class RequireKey:
    """For everything but the health checks, the docs and the static page."""

    def __init__(self, app: ASGIApp, keys: Iterable[SecretStr]) -> None:
        self.app = app
        # Digests have one length, so the comparison doesn't give a key's length away either.
        self._digests = [hashlib.sha256(os.fsencode(key.get_secret_value())).digest() for key in keys]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_open(scope["path"]) or self._has_key(scope):
            await self.app(scope, receive, send)
        else:
            await send_reply(_UNAUTHORIZED.reply, scope, send)

    def _has_key(self, scope: Scope) -> bool:
        scheme, _, key = header(scope, b"authorization").partition(b" ")
        offered = hashlib.sha256(key.strip()).digest()
        matches = sum(hmac.compare_digest(offered, digest) for digest in self._digests)
        return matches > 0 and scheme.lower() == b"bearer"


def _is_open(path: str) -> bool:
    return path in OPEN_PATHS or path.startswith(ASSET_FOLDERS)
