"""With every worker busy, small requests are still answered, and the queue has an end."""

from tests.servers import wait_for


def test_small_requests_pass_large_ones_and_the_queue_is_bounded_in_requests(bench, problem):
    tested = bench(max_queue_requests=2)
    worker, running = tested.occupy()
    queued = [tested.in_background(tested.large) for _ in range(2)]
    tested.until("evalsure_queue_requests", 2)

    assert "max_queue_requests" in problem(tested.large(), 503, "busy")
    # Few bytes but much work: it needs a worker, whatever its size.
    problem(tested.client.post("/v1/resample/kfold", json={"n": 2_000_000}), 503, "busy")
    problem(tested.client.post("/v1/resample/bootstrap", json={"n": 10**7}), 413, "too_large")
    assert tested.small().status_code == 200
    assert tested.client.get("/readyz").status_code == 200
    upload = tested.client.post("/v1/tests/paired-t/upload", files={"file": b"a,b\n1,2\n3,1\n5,5\n"})
    assert upload.json()["n"] == 3
    assert not running.done()

    worker.resume()
    assert [request.result().status_code for request in (running, *queued)] == [200] * 3
    assert tested.server.metric("evalsure_refusals_total", code="busy") == 2


def test_the_queue_is_bounded_in_bytes_and_in_time(bench, problem):
    tested = bench(max_queue_mb=2, queue_timeout_seconds=0.5)
    worker, running = tested.occupy()
    assert "max_queue_mb" in problem(tested.large(60_000), 503, "busy")
    streamed = tested.client.post("/v1/tests/paired-t", content=iter([tested.rows(60_000)]))
    assert "max_queue_mb" in problem(streamed, 503, "busy")
    assert "queue_timeout_seconds" in problem(tested.large(), 503, "busy")

    worker.resume()
    assert running.result().status_code == 200
    tested.until("evalsure_queue_bytes", 0)
    assert tested.large(100_000).status_code == 200, (
        "Alone, a body fits even if it is past the queue's bytes."
    )


def test_stalled_callers_are_let_go(bench, problem):
    tested = bench(stall_timeout_seconds=1)
    silent, half_a_head = tested.connect(), tested.connect(b"POST /v1/tests/paired-t HTTP/1.1\r\nhost")
    half_a_body = tested.start_post(b'{"a": [', length=1000)
    tested.start_post(b'{"n": 1000000}', path="/v1/resample/kfold")  # and never reads the response

    assert "stall_timeout_seconds" in problem(tested.response_on(half_a_body), 408, "timeout")
    assert [connection.recv(1) for connection in (silent, half_a_head, half_a_body)] == [b""] * 3
    tested.until("evalsure_requests_total", 1, route="/v1/resample/kfold", status="499")
    wait_for(lambda: tested.server.metric("evalsure_queue_bytes") == 0, "the response to be dropped")

    problem(tested.response_on(tested.connect(b"\x00 not HTTP\r\n\r\n")), 400, "malformed")
    endless_head = tested.connect(b"GET / HTTP/1.1\r\nx: ".ljust(2**16 + 1, b"x"))
    problem(tested.response_on(endless_head), 431, "too_large")
