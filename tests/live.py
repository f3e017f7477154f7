"""Real servers on free loopback ports: a pytest plugin.

`live_server` is the URL of one shared server. `start_server(max_body_mb=1)` starts another for one test,
with those settings, and returns its `LiveServer`.
"""

import contextlib

import pytest

from tests.servers import LiveServer


@pytest.fixture(scope="session")
def live_server():
    with LiveServer(workers=1) as server:
        yield server.url


@pytest.fixture
def start_server():
    with contextlib.ExitStack() as servers:
        yield lambda **settings: servers.enter_context(LiveServer(**{"workers": 1} | settings))
