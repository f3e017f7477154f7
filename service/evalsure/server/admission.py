"""A bound on the number of connections, so that the process never runs out of descriptors."""

import asyncio
import contextlib
import math
import resource
from logging import WARNING
from time import monotonic

from evalsure.server.logs import log
from evalsure.server.telemetry import Telemetry

_LOG_SECONDS = 10


class Admission:
    def __init__(self, max_connections: int, workers: int, telemetry: Telemetry) -> None:
        # For workers' sockets, those of their replacements, static files and imports.
        reserve = 64 + 8 * (workers + 1)
        self.limit = max(1, _allow_descriptors(max_connections + reserve) - reserve)
        self.open = 0
        self.idle: dict[asyncio.Transport, None] = {}
        """Those with no request in progress, the longest idle first."""
        self._shed, self._logged_at = telemetry.shed_connections, -math.inf
        telemetry.gauge("connections", "Open connections.", lambda: self.open)

    def admit(self, transport: asyncio.Transport) -> bool:
        """At the limit it takes an idle connection's place, and is refused only if there is none."""
        self.open += 1
        if self.open > self.limit:
            self._count("idle" if self.idle else "new")
            if not self.idle:
                return False
            oldest = next(iter(self.idle))
            del self.idle[oldest]
            oldest.abort()
        self.idle[transport] = None
        return True

    def release(self, transport: asyncio.Transport) -> None:
        self.open -= 1
        self.idle.pop(transport, None)

    def _count(self, kind: str) -> None:
        self._shed.labels(kind).inc()
        if monotonic() > self._logged_at + _LOG_SECONDS:
            self._logged_at = monotonic()
            message = (
                f"Closing {kind} connections. Raise EVALSURE_MAX_CONNECTIONS and the limit on open files."
            )
            log(WARNING, "connections_shed", limit=self.limit, message=message)


def _allow_descriptors(wanted: int) -> int:
    """Raise the soft limit, as far as the hard one lets it go."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    possible = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft == resource.RLIM_INFINITY or soft >= possible:
        return possible
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (possible, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
