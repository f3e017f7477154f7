"""Keys, CORS, and what the log and the metrics may hold."""

import json

import pytest

from evalsure.server.run import risks
from evalsure.server.settings import Settings
from tests.servers import LiveServer, wait_for

PAIRED_T = "/v1/tests/paired-t"
BODY = {"a": [1, 2, 4], "b": [1, 5, 2]}
ORIGIN = "https://app.example"
KEYED = {"authorization": "Bearer first-secret"}


@pytest.fixture(scope="module")
def keyed():
    with LiveServer(workers=1, api_keys="first-secret, second-secret", cors_origins=ORIGIN) as server:
        yield server


@pytest.mark.parametrize("offered", ["Bearer first-secret", "bearer second-secret"])
def test_each_key_works(keyed, offered):
    assert keyed.client.post(PAIRED_T, json=BODY, headers={"authorization": offered}).status_code == 200


@pytest.mark.parametrize(
    "offered",
    [b"", b"Bearer", b"Bearer first", b"Bearer first-secret2", b"Basic first-secret", b"Bearer \xe9"],
)
def test_a_wrong_key_is_refused(keyed, problem, offered):
    response = keyed.client.post(PAIRED_T, json=BODY, headers={"authorization": offered})
    problem(response, 401, "unauthorized")
    assert response.headers["www-authenticate"] == "Bearer"


def test_only_health_docs_and_the_page_are_open(keyed):
    for path in ("/", "/static/index.html", "/docs", "/docs/assets/swagger-ui.css", "/healthz", "/readyz"):
        assert keyed.client.get(path).status_code == 200, path
    for path, item in keyed.client.get("/openapi.json").json()["paths"].items():
        ((method, entry),) = item.items()
        assert keyed.client.request(method, path).status_code == (200 if entry.get("security") == [] else 401)
    assert keyed.client.get("/static/%2e%2e/v1/limits").status_code == 404


def test_cors_is_off_unless_configured(client, keyed):
    asking = {"origin": ORIGIN, "access-control-request-method": "POST"}
    assert "access-control-allow-origin" not in client.options(PAIRED_T, headers=asking).headers
    assert keyed.client.options(PAIRED_T, headers=asking).headers["access-control-allow-origin"] == ORIGIN
    refused = keyed.client.post(PAIRED_T, headers={"origin": ORIGIN})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (401, ORIGIN)
    other = keyed.client.post(PAIRED_T, json=BODY, headers=KEYED | {"origin": "https://other.example"})
    assert "access-control-allow-origin" not in other.headers


def test_a_refused_preflight_is_a_problem(keyed, problem):
    asking = {"origin": "https://other.example", "access-control-request-method": "POST"}
    refused = keyed.client.options(PAIRED_T, headers=asking)
    assert "EVALSURE_CORS_ORIGINS" in problem(refused, 403, "forbidden")
    assert "access-control-allow-origin" not in refused.headers


def test_a_wide_bind_with_no_key_counts_as_exposed():
    def is_exposed(addresses, settings):
        return "no_api_key" in dict(risks(addresses, settings))

    assert Settings().host == "127.0.0.1"
    assert is_exposed(["0.0.0.0"], Settings())
    assert is_exposed(["::1", "192.0.2.1"], Settings())
    assert not is_exposed(["127.0.0.1", "::1"], Settings())
    assert not is_exposed(["0.0.0.0"], Settings(api_keys="key"))


def test_logs_and_metrics_go_by_route_and_hold_no_data_or_key(keyed):
    send = keyed.client.post
    send(PAIRED_T, json={"a": ["secret-value"], "secret-field": 1}, headers=KEYED)
    send(f"{PAIRED_T}/upload", files={"file": ("secret-name.csv", b"a,b\nsecret-cell,1")}, headers=KEYED)
    send("/secret-path?key=secret-query", headers=KEYED)
    keyed.client.get("/static/secret-file")
    send("/v1/tests/welch", json=BODY, headers=KEYED | {"x-request-id": "last"})

    (line,) = wait_for(lambda: [e for e in keyed.events("request") if e["request_id"] == "last"], "the line")
    assert (line["method"], line["route"], line["status"]) == ("POST", "/v1/tests/welch", 200)
    assert all(json.loads(line)["time"] for line in keyed.log.split("\n")[:-1])
    metrics = keyed.client.get("/metrics", headers=KEYED).text
    assert "secret" not in keyed.log + metrics
    for series in (
        'evalsure_requests_total{method="POST",route="/v1/tests/welch",status="200"}',
        'evalsure_request_duration_seconds_count{route="/v1/tests/welch"}',
        'evalsure_refusals_total{code="not_found",route="unmatched"}',
        'evalsure_refusals_total{code="not_found",route="/static/{file}"}',
        f'evalsure_refusals_total{{code="invalid",route="{PAIRED_T}/upload"}}',
    ):
        assert series in metrics
