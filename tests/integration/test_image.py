"""The Dockerfile builds, and its image serves as an ordinary user. BASE names another base image."""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.integration.smoke import check_serves
from tests.servers import PATIENCE_SECONDS, wait_for

ROOT = Path(__file__).parents[2]
IMAGE = "evalsure"


@pytest.fixture
def engine(run, monkeypatch):
    # Buildah then needs no container runtime, and so works inside a container too.
    monkeypatch.setenv("BUILDAH_ISOLATION", "chroot")
    for name in [os.environ["ENGINE"]] if os.getenv("ENGINE") else ["docker", "podman", "buildah"]:
        if shutil.which(name) and subprocess.run([name, "info"], capture_output=True).returncode == 0:
            run(name, "build", *(["--build-arg=BASE"] if os.getenv("BASE") else []), "-t", IMAGE, ROOT)
            return name
    pytest.fail("There is no working docker, podman or buildah.")


@pytest.fixture
def container(run, engine):
    """A port, the command that serves on it, and the one that prints the image's user."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    if engine != "buildah":
        start = [engine, "run", "--rm", "--read-only", "--tmpfs=/tmp", "--env=EVALSURE_WORKERS=1"]
        yield (
            port,
            [*start, f"--publish=127.0.0.1:{port}:8000", IMAGE],
            [*start, "--entrypoint=id", IMAGE, "-u"],
        )
        return
    # Buildah shares the host's network, and doesn't use the entry point.
    start = ["buildah", "run", name := run("buildah", "from", "--pull-never", "--quiet", IMAGE).strip()]
    yield (
        port,
        [*start, "evalsure", "serve", "--host=127.0.0.1", f"--port={port}", "--workers=1"],
        [*start, "id", "-u"],
    )
    run("buildah", "rm", name)


def test_the_image_serves_as_an_ordinary_user(run, container):
    port, serve, print_user = container
    assert run(*print_user).split()[0] == "10001"
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False)

    def is_up():
        assert process.poll() is None, "The container stopped."
        with contextlib.suppress(httpx.TransportError):
            return client.get("/readyz").status_code == 200

    with client, subprocess.Popen(serve) as process:
        try:
            wait_for(is_up, "the container")
            check_serves(client)
        finally:
            process.terminate()
