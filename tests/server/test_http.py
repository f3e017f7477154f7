"""The conventions that hold on every route."""

import gzip
import json
import re

import pytest

from evalsure import __version__
from evalsure.routers import OPERATIONS

PAIRED_T = "/v1/tests/paired-t"
BODY = b'{"a": [1, 2, 4], "b": [1, 5, 2]}'


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_health_checks_answer_with_the_version(client, path):
    response = client.get(path)
    assert response.json() == {"status": "ok", "version": __version__}
    assert response.headers["x-evalsure-version"] == __version__
    assert client.head(path).status_code == 200


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_json_is_read_whatever_its_content_type(client, content_type):
    headers = {"content-type": content_type} if content_type else {}
    assert client.post(PAIRED_T, content=BODY, headers=headers).json()["n"] == 3


def test_a_request_id_is_kept_if_it_is_plain_and_replaced_if_not(client):
    def answered(offered):
        return client.get("/healthz", headers={"x-request-id": offered}).headers["x-request-id"]

    assert answered("job-17.a") == "job-17.a"
    replaced = {answered(offered) for offered in ("", '<b>"', "x" * 200)}
    assert len(replaced) == 3
    assert all(re.fullmatch("[0-9a-f]{32}", fresh) for fresh in replaced)


def test_routing_errors_are_problems(client, problem):
    assert PAIRED_T in problem(client.post("/v1/tests/paired_t"), 404, "not_found")
    problem(client.post(f"{PAIRED_T}/"), 404, "not_found")
    problem(client.get("/static/nothing.js"), 404, "not_found")
    problem(client.get("/static/%2e%2e/limits.py"), 404, "not_found")
    problem(client.get("/static/a%00b"), 404, "not_found")
    wrong_method = client.get(PAIRED_T)
    problem(wrong_method, 405, "method_not_allowed")
    assert wrong_method.headers["allow"] == "POST"


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"\xff\xfe{\x00}\x00",
        b'{"a": 1, "a": 2}',
        b'{"\\ud800": 1}',
        b'{"a": ["\\udc00"]}',
        b"\x1f\x8b\x08",
    ],
)
def test_what_is_not_json_is_malformed(client, problem, body):
    problem(client.post(PAIRED_T, content=body), 400, "malformed")


@pytest.mark.parametrize("rows", [2, 200_000])
@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999", "1" + "0" * 400])
def test_a_number_that_is_not_finite_gets_a_pointer(client, problem, number, rows):
    response = client.post(PAIRED_T, content=f'{{"a": [{"1, " * rows}{number}], "b": [1]}}')
    problem(response, 422, "invalid")
    assert [error["pointer"] for error in response.json()["errors"]] == [f"/a/{rows}"]


def test_a_bad_request_gets_a_short_answer(client):
    response = client.post(PAIRED_T, json={"a": ["x" * 1000] * 1000, "b": [1]})
    assert len(response.json()["errors"]) == 20
    assert "x" * 41 not in response.text


def test_a_form_sent_to_a_json_route_is_pointed_to_the_twin(client, problem):
    assert f"{PAIRED_T}/upload" in problem(
        client.post(PAIRED_T, files={"file": b"a,b\n1,2"}), 400, "malformed"
    )


def test_an_option_in_the_query_is_not_silently_ignored(client, problem):
    assert "'alpha'" in problem(client.post(f"{PAIRED_T}?alpha=0.01", content=BODY), 422, "invalid")
    assert "json" in problem(client.post(f"{PAIRED_T}?format=pdf", content=BODY), 422, "invalid")


def test_a_gzipped_body_gives_the_same_bytes(client, problem):
    packed = client.post(PAIRED_T, content=gzip.compress(BODY), headers={"content-encoding": "gzip"})
    assert packed.content == client.post(PAIRED_T, content=BODY).content
    problem(
        client.post(PAIRED_T, content=BODY, headers={"content-encoding": "br"}), 415, "unsupported_encoding"
    )


@pytest.mark.parametrize("rows", [3000, 300_000], ids=["at once", "from a worker"])
def test_a_large_response_is_gzipped_for_those_who_accept_it(client, rows):
    def fetch(accepted):
        return client.post("/v1/resample/kfold", json={"n": rows}, headers={"accept-encoding": accepted})

    packed, plain = fetch("br, gzip;q=0.5"), fetch("gzip;q=0, identity")
    assert packed.headers["content-encoding"] == "gzip"
    assert "content-encoding" not in plain.headers
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_a_worker_gives_the_bytes_that_the_server_gives(client, operation):
    body = json.dumps(operation.example).encode()
    at_once, in_worker = (client.post(operation.path, content=body + b" " * pad) for pad in (0, 300_000))
    assert at_once.status_code == 200, at_once.text
    assert at_once.content == in_worker.content


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_load_only_from_the_service_and_have_a_policy(client, path):
    page = client.get(path)
    policy = dict(rule.strip().split(" ", 1) for rule in page.headers["content-security-policy"].split(";"))
    assert policy["default-src"] == "'none'"
    assert "unsafe" not in policy["script-src"]
    assets = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page.text)
    assert assets
    for asset in assets:
        assert "//" not in asset
        assert client.get(asset).status_code == 200


def test_a_report_may_run_no_script(client):
    report = client.post("/v1/checks/tails?format=html", json=OPERATIONS["check_tails"].example)
    assert report.headers["content-type"] == "text/html; charset=utf-8"
    assert report.headers["content-security-policy"].startswith("default-src 'none'; style-src")
    assert "script" not in report.headers["content-security-policy"]


def test_a_rare_events_series_exists_before_it_happens(client):
    for cause in ("deadline", "disconnect", "lost", "memory"):
        assert f'evalsure_worker_replacements_total{{cause="{cause}"}} 0.0' in client.get("/metrics").text


def test_a_preview_names_the_columns(client):
    preview = client.post("/v1/preview", files={"file": ("t.csv", b"a;b\n1,5;x\n")}).json()
    assert [column["name"] for column in preview["columns"]] == ["a", "b"]
