import json
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import httpx
import psutil
import pytest

from tests.servers import PATIENCE_SECONDS, wait_for

PAIRED_T = "/v1/tests/paired-t"
TITLES = {400: "Bad Request", 413: "Content Too Large", 422: "Unprocessable Content"}


class Bench:
    """A server with one worker, and ways to keep that worker busy for exactly as long as a test needs."""

    def __init__(self, server, threads):
        self.server, self.client, self._threads, self._held = server, server.client, threads, []
        self._sockets = []

    @staticmethod
    def rows(n):
        return json.dumps({"a": [i % 97 / 7 for i in range(n)], "b": [i % 89 / 7 for i in range(n)]}).encode()

    def small(self):
        return self.client.post(PAIRED_T, content=self.rows(30))

    def large(self, n=20_000):
        return self.client.post(PAIRED_T, content=self.rows(n))

    def in_background(self, call, *arguments):
        return self._threads.submit(call, *arguments)

    def worker(self):
        def newest():
            started = [line["pid"] for line in self.server.events("worker_started") if line["pool"] == "main"]
            gone = [line["pid"] for line in self.server.events("worker_replaced")]
            return started and started[-1] not in gone and started[-1]

        return psutil.Process(wait_for(newest, "a worker"))

    def hold_worker(self):
        """Suspended, it takes a request and doesn't answer until it is resumed."""
        assert self.large().status_code == 200
        self._held.append(worker := self.worker())
        worker.suspend()
        return worker

    def occupy(self):
        worker = self.hold_worker()
        running = self.in_background(self.large)
        self.until("evalsure_workers_busy", 1)
        return worker, running

    def until(self, metric, value, **labels):
        wait_for(lambda: self.server.metric(metric, **labels) == value, f"{metric} to be {value}")

    def connect(self, sending=b""):
        url = httpx.URL(self.server.url)
        self._sockets.append(connection := socket.create_connection((url.host, url.port), PATIENCE_SECONDS))
        connection.sendall(sending)
        return connection

    def start_post(self, body, *, length=None, path=PAIRED_T, headers=""):
        head = f"POST {path} HTTP/1.1\r\nhost: test\r\n{headers}content-length: {length or len(body)}\r\n\r\n"
        return self.connect(head.encode() + body)

    @staticmethod
    def response_on(connection):
        with HTTPResponse(connection) as raw:
            raw.begin()
            return httpx.Response(raw.status, headers=raw.getheaders(), content=raw.read())

    def close(self):
        for connection in self._sockets:
            connection.close()
        for worker in self._held:
            if worker.is_running():
                worker.resume()


@pytest.fixture
def bench(start_server):
    benches = []

    def start(**settings):
        benches.append(Bench(start_server(**settings), threads))
        return benches[-1]

    with ThreadPoolExecutor(16) as threads:
        yield start
        for started in benches:
            started.close()


@pytest.fixture(scope="session")
def client(live_server):
    with httpx.Client(base_url=live_server, timeout=PATIENCE_SECONDS, trust_env=False) as shared:
        yield shared


@pytest.fixture(scope="session")
def problem():
    """Checks that a response is a whole problem document, and gives its `detail`."""

    def check(response, status, code):
        assert response.status_code == status, response.text
        assert response.headers["content-type"] == "application/problem+json"
        assert response.headers["x-request-id"]
        assert response.headers["x-evalsure-version"]
        assert ("retry-after" in response.headers) == (status == 503)
        document = response.json()
        assert document.keys() == {"type", "title", "status", "detail", "code", "errors"}
        assert (document["status"], document["code"]) == (status, code)
        assert document["title"] == TITLES.get(status, document["title"])
        return document["detail"]

    return check
