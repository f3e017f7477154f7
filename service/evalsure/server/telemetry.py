"""Prometheus metrics. Labels come from a fixed set, never from what a caller sent."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)


class Telemetry:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Counter(
            "evalsure_requests", "Requests answered.", ["route", "method", "status"], registry=registry
        )
        latency = Histogram(
            "evalsure_request_duration_seconds",
            "From a request's headers to its response's last byte.",
            ["route"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._refusals = Counter(
            "evalsure_refusals", "Problem documents sent, by code.", ["route", "code"], registry=registry
        )
        self.replacements = Counter(
            "evalsure_worker_replacements", "Workers replaced, by cause.", ["cause"], registry=registry
        )
        self.shed_connections = Counter(
            "evalsure_connections_shed", "Connections closed at the limit.", ["kind"], registry=registry
        )
        # A series that first appears as 1 shows no increase.
        for cause in ("deadline", "disconnect", "lost", "memory"):
            self.replacements.labels(cause)
        for kind in ("idle", "new"):
            self.shed_connections.labels(kind)
        self.queue_wait = Histogram(
            "evalsure_queue_wait_seconds", "Time waited for a worker.", buckets=_BUCKETS, registry=registry
        )
        # Looking a series up costs more than adding to it.
        self._requests, self._latency = cache(requests.labels), cache(latency.labels)

    def gauge(self, name: str, description: str, read: Callable[[], float]) -> None:
        Gauge(f"evalsure_{name}", description, registry=self.registry).set_function(read)

    def count_request(self, route: str, method: str, status: int, code: str | None, seconds: float) -> None:
        self._requests(route, method, status).inc()
        self._latency(route).observe(seconds)
        if code:
            self._refusals.labels(route, code).inc()
