"""Deadlines, callers that leave, workers that die, and signals."""

import signal

import psutil
import pytest

from tests.servers import wait_for


def wait_until_gone(*processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, processes)), "the processes to end")


def test_a_deadline_stops_the_work(bench, problem):
    tested = bench(deadline_seconds=1, max_resampled_rows=10**15)
    worker = tested.worker()
    minutes_of_work = {"models": {"a": [0, 1] * 50_000, "b": [1, 0] * 50_000}, "n_resamples": 10_000_000}
    response = tested.client.post("/v1/bounds/rademacher", json=minutes_of_work)
    assert "EVALSURE_DEADLINE_SECONDS" in problem(response, 504, "deadline")
    wait_until_gone(worker)
    tested.until("evalsure_worker_replacements_total", 1, cause="deadline")


def test_a_caller_that_leaves_stops_its_work_and_frees_its_place(bench):
    tested = bench()
    worker = tested.hold_worker()
    running = tested.start_post(tested.rows(20_000))
    tested.until("evalsure_workers_busy", 1)
    queued = tested.start_post(tested.rows(20_000))
    tested.until("evalsure_queue_requests", 1)

    queued.close()
    tested.until("evalsure_queue_requests", 0)
    assert worker.is_running()
    running.close()
    wait_until_gone(worker)
    assert tested.large().status_code == 200
    tested.until("evalsure_requests_total", 2, status="499")
    tested.until("evalsure_queue_bytes", 0)


def test_a_killed_worker_costs_only_its_own_request(bench, problem):
    tested = bench()
    worker, running = tested.occupy()
    queued = tested.in_background(tested.large)
    tested.until("evalsure_queue_requests", 1)
    worker.kill()
    problem(running.result(), 503, "busy")
    assert queued.result().status_code == 200

    wait_for(lambda: tested.worker() != worker, "the log to name the replacement")
    tested.worker().kill()
    tested.until("evalsure_worker_replacements_total", 2, cause="lost")
    assert tested.large().status_code == 200, "One that dies idle costs nothing."


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "SIGINT"])
def test_a_signal_turns_readiness_off_finishes_the_work_and_leaves_nothing(bench, problem, sent):
    tested = bench()
    server = tested.server
    worker, running = tested.occupy()
    queued = tested.in_background(tested.large)
    tested.until("evalsure_queue_requests", 1)
    body = tested.rows(20_000)
    arriving = tested.start_post(body[:-1], length=len(body))
    tested.until("evalsure_queue_bytes", 3 * len(body) - 1)
    children = server.workers()

    server.process.send_signal(sent)
    wait_for(lambda: server.events("stopping"), "the server to notice")
    problem(tested.client.get("/readyz"), 503, "busy")
    assert tested.client.get("/healthz").status_code == 200
    assert "shutting down" in problem(tested.large(), 503, "busy")

    worker.resume()
    assert [running.result().status_code, queued.result().status_code] == [200, 200]
    children += server.workers()
    arriving.sendall(body[-1:])
    assert tested.response_on(arriving).status_code == 200
    assert server.process.wait() == 0
    assert not [child for child in children if child.is_running()]
    assert not list(server.folder.iterdir())
    assert not [line for line in server.log.splitlines() if '"level":"info"' not in line]


def test_while_it_drains_a_server_is_not_ready_but_takes_work(bench):
    tested = bench(drain_seconds=600)
    tested.server.process.terminate()
    wait_for(lambda: tested.client.get("/readyz").status_code == 503, "readiness to turn off")
    assert tested.large().status_code == 200

    children = tested.server.workers()
    tested.server.process.send_signal(signal.SIGINT)
    tested.server.process.wait()
    wait_until_gone(*children)


def test_workers_do_not_outlive_a_killed_server(bench):
    tested = bench()
    assert tested.large().status_code == 200
    children = tested.server.workers()
    assert children
    tested.server.process.kill()
    wait_until_gone(*children)
