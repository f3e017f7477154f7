"""Clients generated from the OpenAPI document, unedited, against a real server that wants a key."""

import shutil
from pathlib import Path

import pytest

from evalsure.routers import OPERATIONS
from tests.servers import LiveServer

HERE = Path(__file__).parent
PREDICTIONS = HERE.parents[1] / "examples" / "breast_cancer.csv"
KEY = "client-key"


@pytest.fixture(scope="module")
def url():
    with LiveServer(workers=1, api_keys=KEY) as server:
        yield server.url


def test_python(run, url, openapi_file, tmp_path):
    options = ["--meta", "none", "--output-path", tmp_path / "generated", "--fail-on-warning"]
    run("openapi-python-client", "generate", "--path", openapi_file, *options)
    python = Path(shutil.which("openapi-python-client")).with_name("python")
    printed = run(
        python, shutil.copy(HERE / "python" / "calls.py", tmp_path), url, KEY, openapi_file, PREDICTIONS
    )
    assert printed.split() == list(OPERATIONS)


def test_typescript(run, url, openapi_file, tmp_path):
    for name in ("calls.ts", "package.json", "tsconfig.json"):
        shutil.copy(HERE / "typescript" / name, tmp_path)
    (tmp_path / "node_modules").symlink_to(HERE / "typescript" / "node_modules")
    tools = tmp_path / "node_modules" / ".bin"
    run(
        tools / "openapi-typescript",
        openapi_file,
        "--default-non-nullable=false",
        "-o",
        tmp_path / "evalsure.d.ts",
    )
    run(tools / "tsc", cwd=tmp_path)
    assert run("node", "calls.js", url, KEY, PREDICTIONS, cwd=tmp_path) == "done\n"
