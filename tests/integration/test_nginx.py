"""deploy/nginx.conf, with only its addresses and folders changed, before two real replicas."""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.servers import PATIENCE_SECONDS, wait_for

CONFIGURATION = Path(__file__).parents[2] / "deploy" / "nginx.conf"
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


def test_the_proxys_own_errors_are_problems(proxy, replicas):
    with socket.create_connection((proxy.base_url.host, proxy.base_url.port), PATIENCE_SECONDS) as connection:
        connection.sendall(f"POST {PAIRED_T} HTTP/1.0\r\ncontent-length: {2**30}\r\n\r\n".encode())
        connection.shutdown(socket.SHUT_WR)
        head, _, body = b"".join(iter(lambda: connection.recv(4096), b"")).partition(b"\r\n\r\n")
    assert b"application/problem+json" in head
    assert json.loads(body)["code"] == "too_large"

    for replica in replicas:
        replica.process.kill()
        replica.process.wait()
    response = proxy.post(PAIRED_T, content=BODIES[0])
    assert (response.status_code, response.json()["code"], response.headers["retry-after"]) == (
        503,
        "busy",
        "1",
    )
    assert response.headers["content-type"] == "application/problem+json"
