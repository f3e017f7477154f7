"""Mixed load on a real server, with every worker busy: small requests must stay quick, and memory flat."""

import argparse
import contextlib
import gzip
import json
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection
from itertools import cycle

import httpx
import numpy as np
import psutil

from benchmarks.variants import Body, with_rows
from evalsure import reports
from evalsure.limits import MEGABYTE
from evalsure.operation import Operation
from evalsure.routers import OPERATIONS
from evalsure.uploads import has_twin
from evalsure.uploads.example import example_form
from tests.servers import LiveServer, wait_for

MAX_P99_MS = 100
# Workers keep scratch memory and are sampled in mid-request, so they get more room than the server.
MAX_GROWTH_MB = {"server": 30, "workers": 100}
_LARGE_ROWS = (100_000, 10_000, 1_000)


@dataclass(frozen=True)
class Call:
    path: str
    body: bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def _json(path: str, fields: object, status: int = 200) -> Call:
    return Call(path, json.dumps(fields).encode(), status)


def _upload(operation: Operation, fields: Body) -> Call:
    form = example_form(replace(operation, upload_example=fields))
    files = {name: (file.name, file.content) for name, file in form.files.items()}
    request = httpx.Request("POST", "/", data=form.fields, files=files)
    return Call(
        f"{operation.path}/upload", request.read(), headers={"content-type": request.headers["content-type"]}
    )


def large_calls(client: httpx.Client) -> list[Call]:
    """Every operation that takes many rows: as JSON, as an upload, and gzipped for a report."""
    calls = []
    for operation in OPERATIONS.values():
        for n_rows in _LARGE_ROWS:
            fields = with_rows(operation, n_rows)
            call = _json(operation.path, fields)
            response = client.post(call.path, content=call.body)
            # A route that is slower than this on so many rows would crowd the others out of the mix.
            if response.is_success and response.elapsed.total_seconds() < 1:
                calls += [call, *([_upload(operation, fields)] if has_twin(operation) else [])]
                if reports.formats(operation.result):
                    calls.append(Call(f"{call.path}?format=html", gzip.compress(call.body, 1)))
                break
        else:
            calls.append(_json(operation.path, operation.example))
    values = np.random.default_rng(0).random(200_000).tolist()
    return [
        _json("/v1/metrics/mean", {"values": [*values, None]}, 422),
        _json("/v1/metrics/mean", {"values": values, "interval": "bootstrap"}),
        Call("/v1/resample/kfold", b'{"n": 500000}', headers={"accept-encoding": "gzip"}),
        *calls,
    ]


def small_calls() -> list[Call]:
    return [
        *(_json(operation.path, operation.example) for operation in OPERATIONS.values()),
        Call("/v1/tests/sign", b'{"wins": -1}', 422),
        Call("/v1/resample/bootstrap", b'{"n": 10000000}', 413),
    ]


class Soak:
    def __init__(self, server: LiveServer) -> None:
        self.server, self.stop, self.surprises = server, threading.Event(), Counter()
        self.answered = 0
        """Of the large requests, which are sent without a pause."""

    def connection(self) -> contextlib.closing[HTTPConnection]:
        return contextlib.closing(HTTPConnection(self.server.url.removeprefix("http://"), timeout=300))

    def repeat(self, calls: list[Call], pause: float) -> list[float]:
        milliseconds, upcoming = [], cycle(calls)
        with self.connection() as connection:
            while not self.stop.wait(pause):
                call, started = next(upcoming), time.perf_counter()
                connection.request("POST", call.path, call.body, call.headers)
                response = connection.getresponse()
                response.read()
                milliseconds.append((time.perf_counter() - started) * 1000)
                self.answered += not pause
                if response.status != call.status:
                    self.surprises[call.path, response.status] += 1
        return milliseconds

    def abandon(self, call: Call) -> None:
        """Callers that give up: in the middle of the body, and in the queue."""
        lengths = cycle([len(call.body) // 2, len(call.body)])
        while not self.stop.wait(1):
            with self.connection() as connection:
                headers = {"content-length": str(len(call.body))}
                connection.request("POST", call.path, call.body[: next(lengths)], headers)
                time.sleep(0.02)

    def megabytes(self) -> dict[str, float]:
        workers = 0
        for worker in self.server.workers():
            with contextlib.suppress(psutil.NoSuchProcess):
                workers += worker.memory_info().rss
        server = psutil.Process(self.server.process.pid).memory_info().rss
        return {"server": server / MEGABYTE, "workers": workers / MEGABYTE}


def run(seconds: float) -> bool:
    with LiveServer() as server:
        server.client.get("/readyz")
        large = large_calls(server.client)
        soak, callers = Soak(server), 2 * int(server.metric("evalsure_workers")) + 1
        with ThreadPoolExecutor(callers + 2) as threads:
            starts = range(0, len(large), -(-len(large) // callers))
            heavy = [threads.submit(soak.repeat, large[at:] + large[:at], 0) for at in starts]
            light, leaver = (
                threads.submit(soak.repeat, small_calls(), 0.005),
                threads.submit(soak.abandon, large[0]),
            )
            memory, saturated = [], []
            try:
                # Memory counts from when the workers have had time to meet every kind of request.
                wait_for(lambda: soak.answered > 2 * len(large), "the warm-up")
                due = time.monotonic() + seconds
                while time.monotonic() < due:
                    time.sleep(0.25)
                    memory.append(soak.megabytes())
                    saturated.append(server.metric("evalsure_queue_requests") > 0)
            finally:
                soak.stop.set()
        leaver.result()
        lost = server.metric("evalsure_worker_replacements_total", cause="lost")

    p50, p99 = np.percentile(light.result(), [50, 99])
    print(f"{sum(len(caller.result()) for caller in heavy):,} large requests of {len(large)} kinds; ", end="")
    print(f"every worker busy {np.mean(saturated):.0%} of the time; {lost:.0f} workers lost")
    print(f"{len(light.result()):,} small requests: median {p50:.1f} ms, p99 {p99:.1f} ms")
    print(f"unexpected statuses: {dict(soak.surprises) or 'none'}")
    holds = p99 < MAX_P99_MS and not soak.surprises and not lost
    for name, allowed in MAX_GROWTH_MB.items():
        _, early, _, late = map(np.median, np.array_split([sample[name] for sample in memory], 4))
        print(f"{name}: {early:.0f} MB in the second quarter, {late:.0f} MB in the last")
        holds = holds and late - early < allowed
    print("holds" if holds else "FAILS")
    return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    sys.exit(not run(parser.parse_args().seconds))
