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
from dataclasses import dataclass, field
from http.client import HTTPConnection
from itertools import cycle

import numpy as np
import psutil

from evalsure.limits import MEGABYTE
from tests.servers import LiveServer, wait_for

MAX_P99_MS = 100
# Workers keep scratch memory and are sampled in mid-request, so they get more room than the server.
MAX_GROWTH_MB = {"server": 30, "workers": 100}


@dataclass(frozen=True)
class Call:
    path: str
    body: bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def large_calls() -> list[Call]:
    rng = np.random.default_rng(0)
    truth, score = rng.integers(0, 2, 200_000).tolist(), rng.random(200_000).tolist()
    scores = {"y_true": truth, "y_score": score}
    table = "y_true,y_pred\n" + "".join(f"{a},{b}\n" for a, b in zip(truth, score, strict=True))
    part = 'Content-Disposition: form-data; name="file"; filename="t.csv"'
    form = f"--cut\r\n{part}\r\n\r\n{table}\r\n--cut--\r\n"
    multipart = {"content-type": "multipart/form-data; boundary=cut"}
    return [
        Call("/v1/metrics/scores", json.dumps(scores).encode()),
        Call("/v1/metrics/scores?format=html", gzip.compress(json.dumps(scores).encode(), 1)),
        Call("/v1/metrics/mean", json.dumps({"values": score, "interval": "bootstrap"}).encode()),
        Call("/v1/metrics/regression/upload", form.encode(), headers=multipart),
        Call("/v1/resample/kfold", b'{"n": 500000}', headers={"accept-encoding": "gzip"}),
        Call("/v1/metrics/mean", json.dumps({"values": [*score, None]}).encode(), 422),
    ]


def small_calls() -> list[Call]:
    return [
        Call("/v1/tests/paired-t", json.dumps({"a": list(range(30)), "b": [3, 9, 27] * 10}).encode()),
        Call("/v1/bounds/mean", b'{"n": 1000, "mean": 0.1}'),
        Call("/v1/tests/sign", b'{"wins": -1}', 422),
        Call("/v1/resample/bootstrap", b'{"n": 10000000}', 413),
    ]


class Soak:
    def __init__(self, server: LiveServer) -> None:
        self.server, self.stop, self.surprises = server, threading.Event(), Counter()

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
    large = large_calls()
    with LiveServer() as server:
        server.client.get("/readyz")
        soak, callers = Soak(server), 2 * int(server.metric("evalsure_workers")) + 1
        with ThreadPoolExecutor(callers + 2) as threads:
            heavy = [
                threads.submit(soak.repeat, large[at % 6 :] + large[: at % 6], 0) for at in range(callers)
            ]
            light, leaver = (
                threads.submit(soak.repeat, small_calls(), 0.005),
                threads.submit(soak.abandon, large[0]),
            )
            memory, saturated = [], []
            try:
                # Memory counts from when the workers have had time to meet every kind of request.
                wait_for(
                    lambda: server.metric("evalsure_queue_wait_seconds_count") > 8 * callers, "the warm-up"
                )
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
    print(f"{sum(len(caller.result()) for caller in heavy):,} large requests; ", end="")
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
