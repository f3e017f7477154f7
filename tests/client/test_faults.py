"""A busy, absent or foreign server, played by a mock transport."""

import pickle
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

from evalsure import Client, ProblemError, ServerError, mean_metric
from evalsure.pipeline.problems import problem

ANSWER = mean_metric(values=[1, 2]).model_dump() | {"std": 1}


def busy(retry_after):
    return httpx.Response(
        503, json=problem(503, "busy", "Full.").model_dump(), headers={"Retry-After": retry_after}
    )


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr("time.sleep", waited.append)
    return waited


def client_getting(*responses, seen=None, **options):
    queue = list(responses)

    def respond(request):
        if seen is not None:
            seen.append(request)
        return queue.pop(0)

    return Client("http://server.test/prefix", transport=httpx.MockTransport(respond), **options)


def test_a_busy_server_gets_the_whole_file_again_after_the_wait_it_asks_for(waits, tmp_path):
    (tmp_path / "losses.csv").write_text("values\n1\n2\n")
    later, seen = format_datetime(datetime.now(UTC) + timedelta(seconds=50), usegmt=True), []
    client = client_getting(busy("2"), busy(later), busy("soon"), httpx.Response(200, json=ANSWER), seen=seen)
    assert client.mean_metric(file=tmp_path / "losses.csv").n == 2
    assert waits == [2, pytest.approx(40, abs=10), 2]
    assert [b"values\n1\n2\n" in request.content for request in seen] == [True] * 4
    assert seen[0].url.path == "/prefix/v1/metrics/mean/upload"


@pytest.mark.parametrize(("retry_after", "expected"), [("1", [1, 1]), ("3600", [])])
def test_retrying_ends(waits, retry_after, expected):
    with pytest.raises(ProblemError) as raised:
        client_getting(*(busy(retry_after) for _ in range(3)), retries=2).mean_metric(values=[1, 2])
    assert waits == expected
    assert pickle.loads(pickle.dumps(raised.value)).code == "busy"


def test_a_result_may_gain_fields():
    assert client_getting(httpx.Response(200, json=ANSWER | {"new": 1})).mean_metric(values=[1, 2]).std == 1


@pytest.mark.parametrize("status", [200, 302, 504])
def test_another_program_s_answer_is_a_server_error(status):
    with pytest.raises(ServerError, match=f"answered {status}"):
        client_getting(httpx.Response(status, html="<h1>Proxy</h1>")).mean_metric(values=[1, 2])


def test_no_answer_is_a_server_error():
    def refuse(request):
        raise httpx.ConnectError("refused")

    with pytest.raises(ServerError, match=r"No answer from server\.test: refused"):
        Client("http://server.test", transport=httpx.MockTransport(refuse)).mean_metric(values=[1, 2])


def test_a_bad_url_or_key_is_refused_without_quoting_the_key():
    with pytest.raises(ValueError, match="URL"):
        Client("ftp://server.test")
    with pytest.raises(ValueError, match="API key") as raised:
        Client(api_key="sec\nret")
    assert "sec" not in str(raised.value)


@pytest.mark.parametrize("status", [408, 429, 502])
def test_a_gateway_s_passing_trouble_is_tried_again(waits, status):
    trouble = [httpx.Response(status, html="<h1>Proxy</h1>") for _ in range(2)]
    assert client_getting(*trouble, httpx.Response(200, json=ANSWER)).mean_metric(values=[1, 2]).n == 2
    assert waits == [0.5, 1]


@pytest.mark.parametrize(
    ("host", "is_proxied"),
    [
        ("127.0.0.1", False),
        ("127.8.0.1", False),
        ("localhost", False),
        ("[::1]", False),
        ("server.test", True),
    ],
)
def test_a_loopback_call_never_goes_through_the_proxy(monkeypatch, host, is_proxied):
    pools = []

    def answer(transport, request):
        pools.append(type(transport._pool).__name__)
        return httpx.Response(200, json=ANSWER)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    monkeypatch.setenv("http_proxy", "http://proxy.test:3128")
    monkeypatch.setenv("no_proxy", "")
    Client(f"http://{host}:8000").mean_metric(values=[1, 2])
    assert pools == ["HTTPProxy" if is_proxied else "ConnectionPool"]
