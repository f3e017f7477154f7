"""deploy/nginx.conf, with only its addresses and folders changed, before two real replicas."""

import contextlib
import json
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse
from pathlib import Path

import httpx
import pytest
import yaml

from evalsure.pipeline.problems import problem
from evalsure.schemas.problem import Problem
from tests.servers import PATIENCE_SECONDS, wait_for

CONFIGURATION = Path(__file__).parents[2] / "deploy" / "nginx.conf"
COMPOSE = Path(__file__).parents[2] / "docker-compose.yml"
PAIRED_T = "/v1/tests/paired-t"
BODIES = [json.dumps({"a": list(range(n)), "b": [i % 7 for i in range(n)]}) for n in (30, 200_000)]


def local_configuration(replicas, port, folder):
    def servers(match):
        return " ".join(f"server {replica.url.removeprefix('http://')}{match[1]};" for replica in replicas)

    text = CONFIGURATION.read_text().replace("/tmp/", f"{folder}/").replace("/dev/stdout", f"{folder}/log")
    text, listeners = re.subn("listen 8080;", f"listen 127.0.0.1:{port};", text)
    text, upstreams = re.subn("server evalsure:8000(.*);", servers, text)
    assert listeners == upstreams == 1
    return text


@pytest.fixture
def replicas(start_server):
    return [start_server(), start_server()]


@pytest.fixture
def proxy(replicas):
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False)

    def is_up():
        assert process.poll() is None, "nginx didn't start."
        with contextlib.suppress(httpx.ConnectError):
            return client.get("/readyz").status_code == 200

    with tempfile.TemporaryDirectory() as folder, client:
        # Started by root, nginx's workers run as nobody.
        Path(folder).chmod(0o755)
        file = Path(folder, "nginx.conf")
        file.write_text(local_configuration(replicas, port, folder))
        with subprocess.Popen(
            [nginx, "-e", "stderr", "-p", folder, "-c", file, "-g", "daemon off;"]
        ) as process:
            try:
                wait_for(is_up, "nginx")
                client.process = process
                yield client
            finally:
                process.terminate()


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_no_request_is_lost_when_a_replica_goes_under_load(proxy, replicas, ending):
    expected = [replicas[0].client.post(PAIRED_T, content=body).content for body in BODIES]
    stop, right, wrong = threading.Event(), [], []

    def call(size):
        while not stop.is_set():
            response = proxy.post(PAIRED_T, content=BODIES[size])
            (right if response.content == expected[size] else wrong).append(response.status_code)

    victim = replicas[1]
    with ThreadPoolExecutor(8) as threads:
        callers = [threads.submit(call, caller % 2) for caller in range(8)]
        try:
            wait_for(lambda: victim.metric("evalsure_requests_total", route=PAIRED_T) > 50, "load")
            wait_for(lambda: victim.metric("evalsure_workers_busy"), "a request in its worker")
            getattr(victim.process, ending)()
            victim.process.wait(PATIENCE_SECONDS)
            answered = len(right)
            wait_for(lambda: wrong or len(right) > answered + 200, "more answers")
        finally:
            stop.set()
    assert [caller.exception() for caller in callers] == [None] * 8
    assert wrong == []


POST = f"POST {PAIRED_T} HTTP/1.1\r\nhost: test\r\n"
REFUSED = [
    (f"{POST}content-length: {2**30}\r\n\r\n", 413, "too_large"),
    (f"{POST}cookie: {'c' * 40_000}\r\n\r\n", 431, "too_large"),
    (f"{POST}content-length: many\r\n\r\n", 400, "malformed"),
    (f"{POST}transfer-encoding: zip\r\n\r\n", 400, "malformed"),
    (f"{POST}transfer-encoding: chunked\r\n\r\nnot a size\r\n", 400, "malformed"),
    (f"GET /{'a' * 40_000} HTTP/1.1\r\nhost: test\r\n\r\n", 400, "malformed"),
    ("GET / HTTP/1.1\r\n\r\n", 400, "malformed"),
    ("GET / HTTP/3.0\r\n\r\n", 400, "malformed"),
    ("not HTTP\r\n\r\n", 400, "malformed"),
    ("TRACE / HTTP/1.1\r\nhost: test\r\n\r\n", 405, "method_not_allowed"),
    ("GET /.problem/busy HTTP/1.1\r\nhost: test\r\n\r\n", 404, "not_found"),
]


def test_the_proxys_own_errors_are_problems_that_a_page_can_read(proxy, replicas):
    def check(request, status, code):
        with socket.create_connection((proxy.base_url.host, proxy.base_url.port), PATIENCE_SECONDS) as caller:
            caller.sendall(request.encode())
            with HTTPResponse(caller) as response:
                response.begin()
                assert response.headers["content-type"] == "application/problem+json", request[:80]
                found = Problem.model_validate_json(response.read())
        assert (response.status, found.status, found.code) == (status, status, code), request[:80]
        assert found.title == problem(status, code, "").title
        assert response.headers["access-control-allow-origin"] == "*"
        assert response.headers["retry-after"] == ("1" if status == 503 else None)

    assert proxy.get("/healthz", headers={"cookie": "c" * 9_000}).status_code == 200
    for refused in REFUSED:
        check(*refused)
    for replica in replicas:
        replica.process.kill()
        replica.process.wait()
    check(f"{POST}\r\n", 503, "busy")


def test_on_composes_stop_signal_a_request_in_progress_is_finished(proxy, replicas):
    stop_signal = yaml.safe_load(COMPOSE.read_text())["services"]["nginx"]["stop_signal"]
    workers = [worker for replica in replicas for worker in wait_for(replica.workers, "a worker")]
    for worker in workers:
        worker.suspend()
    with ThreadPoolExecutor(1) as threads:
        try:
            running = threads.submit(proxy.post, PAIRED_T, content=BODIES[1])
            wait_for(lambda: any(replica.metric("evalsure_workers_busy") for replica in replicas), "the work")
            proxy.process.send_signal(signal.Signals[stop_signal])
            wait_for(lambda: not is_listening(proxy.base_url), "nginx to stop listening")
        finally:
            for worker in workers:
                worker.resume()
        assert running.result().status_code == 200


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex((url.host, url.port)) == 0
