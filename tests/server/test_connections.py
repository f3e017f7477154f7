"""HTTP as other clients speak it, and callers that send or read too slowly."""

import select
import sys

import pytest

from tests.servers import wait_for

SIGN, RECORD = "/v1/tests/sign", b'{"wins": 9, "losses": 1}'
HEALTH = b"GET /healthz HTTP/1.1\r\nhost: test\r\n\r\n"
UPGRADE = "connection: Upgrade, HTTP2-Settings\r\nupgrade: h2c\r\nhttp2-settings: AAMAAABk\r\n"


def test_an_offer_to_upgrade_is_passed_over(bench, problem):
    tested = bench()
    connection = tested.start_post(RECORD, path=SIGN, headers=UPGRADE)
    assert tested.response_on(connection).json()["p_value"] == pytest.approx(22 / 1024)
    connection.sendall(f"GET /healthz HTTP/1.1\r\nhost: test\r\n{UPGRADE}\r\n".encode())
    assert tested.response_on(connection).status_code == 200

    body = tested.rows(20_000)
    assert tested.response_on(tested.start_post(body, headers=UPGRADE)).content == tested.large().content
    problem(tested.response_on(tested.connect(b"CONNECT test:80 HTTP/1.1\r\n\r\n")), 400, "malformed")


def test_trailers_are_limited_as_headers_are(bench, problem):
    tested = bench()
    start = f"POST {SIGN} HTTP/1.1\r\nhost: test\r\ntransfer-encoding: chunked\r\n\r\n1\r\n{{\r\n0\r\n"
    connection = tested.connect(start.encode())
    tested.until("evalsure_queue_bytes", 1)
    connection.sendall(b"x: ".ljust(2**16 + 1, b"x"))
    problem(tested.response_on(connection), 431, "too_large")


def test_a_quick_start_buys_a_trickle_no_time(bench, problem):
    tested = bench(stall_timeout_seconds=1)
    connection = tested.start_post(b" " * 2**23, length=2**24)

    def trickle_until_answered():
        connection.sendall(b" ")
        return select.select([connection], [], [], 0.3)[0]

    wait_for(trickle_until_answered, "the refusal")
    problem(tested.response_on(connection), 408, "timeout")


def test_a_caller_that_never_reads_its_pipelined_answers_is_let_go(bench):
    tested, body = bench(stall_timeout_seconds=1), '{"n": 5000, "n_splits": 8}'
    request = f"POST /v1/resample/kfold HTTP/1.1\r\nhost: test\r\ncontent-length: {len(body)}\r\n\r\n{body}"
    tested.connect(request.encode() * 300)
    tested.until("evalsure_requests_total", 1, status="499")
    tested.until("evalsure_queue_bytes", 0)
    assert '"level":"error"' not in tested.server.log


def test_a_slow_reader_does_not_shut_out_small_uploads(bench):
    tested = bench(max_queue_mb=1)
    tested.start_post(b'{"n": 1000000}', path="/v1/resample/kfold")
    wait_for(lambda: tested.server.metric("evalsure_queue_bytes") > 2**20, "the response to be held")
    assert tested.client.post("/v1/metrics/mean/upload", files={"file": b"values\n1\n3\n"}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/docs/assets/favicon.png"])
def test_a_range_gets_the_whole_file(client, path):
    assert client.get(path, headers={"range": "bytes=x"}).content == client.get(path).content


def test_a_refusal_before_the_body_closes_the_connection_and_says_so(bench, problem):
    tested, expect = bench(max_body_mb=1), "expect: 100-continue\r\n"
    waiting = tested.start_post(b"", length=2**21, headers=expect)
    not_waiting = tested.start_post(b" " * 2**25, headers=expect)
    for connection in (waiting, not_waiting):
        problem(refusal := tested.response_on(connection), 413, "too_large")
        assert refusal.headers["connection"] == "close"
        assert connection.recv(1) == b""

    invited = tested.start_post(b"", length=len(RECORD), path=SIGN, headers=expect)
    assert invited.recv(100).startswith(b"HTTP/1.1 100")
    invited.sendall(RECORD)
    answer = tested.response_on(invited)
    assert (answer.status_code, answer.headers.get("connection")) == (200, None)


def limited(flags):
    """The command that serves under a limit on open files."""
    return ["sh", "-c", f'ulimit {flags} && exec "$0" -m evalsure serve', sys.executable]


def test_the_soft_limit_on_descriptors_is_raised(bench):
    tested = bench(command=limited("-S -n 128"))
    idle = [tested.connect() for _ in range(150)]
    tested.until("evalsure_connections", len(idle) + 1)
    assert tested.server.metric("evalsure_connections_shed_total") == 0


def test_at_the_hard_limit_the_longest_idle_connections_make_way(bench):
    tested = bench(command=limited("-n 128"))
    sending = tested.start_post(RECORD[:-1], length=len(RECORD), path=SIGN)
    tested.until("evalsure_queue_bytes", len(RECORD) - 1)
    idle = [tested.connect() for _ in range(150)]
    assert tested.response_on(tested.connect(HEALTH)).status_code == 200
    assert idle[0].recv(1) == b""
    idle[-1].sendall(HEALTH)
    sending.sendall(RECORD[-1:])
    assert [tested.response_on(kept).status_code for kept in (idle[-1], sending)] == [200, 200]
    assert tested.large().status_code == 200
    (line,) = wait_for(lambda: tested.server.events("connections_shed"), "the log")
    assert (line["level"], line["limit"]) == ("warning", 48)


def test_with_none_idle_a_connection_past_the_limit_is_refused(bench, problem):
    tested = bench(max_connections=2)
    for _ in range(2):
        sending = tested.start_post(b"", length=10, headers="expect: 100-continue\r\n")
        assert sending.recv(100).startswith(b"HTTP/1.1 100")
    assert "EVALSURE_MAX_CONNECTIONS" in problem(tested.response_on(tested.connect()), 503, "busy")
