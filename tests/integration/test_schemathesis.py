"""Generated requests, valid and not, get no 5xx and no response that the document doesn't describe."""

import os

import pytest

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
]
FORMS = "/(upload|preview)$"
RUNS = {
    "edge cases": {"phases": "examples,coverage"},
    "random JSON": {"phases": "fuzzing", "exclude-path-regex": FORMS},
    # Schemathesis 4.32 can itself fail while it draws an invalid form; the edge cases include invalid ones.
    "random forms": {"phases": "fuzzing", "include-path-regex": FORMS, "mode": "positive"},
}


@pytest.mark.parametrize("choice", RUNS.values(), ids=RUNS)
def test_every_operation(run, start_server, openapi_file, tmp_path, choice):
    """SCHEMATHESIS_SEED and SCHEMATHESIS_EXAMPLES widen the search."""
    # Low limits turn the largest requests that a schema allows into quick refusals.
    server = start_server(max_rows=100_000, max_indices=100_000, max_resampled_rows=200_000_000)
    options = {
        "url": server.url,
        "checks": ",".join(CHECKS),
        **choice,
        "seed": os.getenv("SCHEMATHESIS_SEED", "1"),
        "max-examples": os.getenv("SCHEMATHESIS_EXAMPLES", "20"),
        "generation-database": "none",
        "suppress-health-check": "all",
        "request-timeout": "120",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    print(run("schemathesis", "run", openapi_file, "--no-color", *flags, cwd=tmp_path))
    assert not server.events("failure")
    assert server.metric("evalsure_requests_total", method="POST") > 500
    # Random bytes are hardly ever a table, so random forms try only the refusals.
    if choice is not RUNS["random forms"]:
        assert server.metric("evalsure_requests_total", status="200") > 100
