"""Clients generated from the OpenAPI document, unedited, against a real server that wants a key."""

import json
import os
import shutil
from pathlib import Path

import httpx
import pytest

from evalsure.routers import OPERATIONS, ROUTERS
from tests.docs.manual import blocks
from tests.servers import LiveServer

HERE = Path(__file__).parent
PREDICTIONS = HERE.parents[1] / "examples" / "breast_cancer.csv"
KEY = "client-key"
# Runs this short spend less time in the JVM's first compiler than its second would save.
JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
ONLY_CODE = "apiDocs=false,apiTests=false,modelDocs=false,modelTests=false"
DEBIAN_JARS = [f"/usr/share/java/{name}.jar" for name in ("jakarta-annotation-api", "httpcore", "httpmime")]


@pytest.fixture(scope="module")
def url():
    with LiveServer(workers=1, api_keys=KEY) as server:
        yield server.url


# The manual's sign test of nine wins and a loss: 2 × (1 + 10) / 2¹⁰.
MANUAL_P_VALUE = pytest.approx(22 / 1024)


@pytest.fixture
def manual(live_server):
    """The manual's example in a language."""

    def code(language):
        (block,) = blocks("docs/generated-clients.md", language)
        return block.code.replace("http://localhost:8000", live_server)

    return code


def test_python(run, manual, url, openapi_file, tmp_path):
    options = ["--meta", "none", "--output-path", tmp_path / "generated", "--fail-on-warning"]
    run("openapi-python-client", "generate", "--path", openapi_file, *options)
    python = Path(shutil.which("openapi-python-client")).with_name("python")
    printed = run(
        python, shutil.copy(HERE / "python" / "calls.py", tmp_path), url, KEY, openapi_file, PREDICTIONS
    )
    assert printed.split() == list(OPERATIONS)
    assert float(run(python, "-c", manual("python"), cwd=tmp_path)) == MANUAL_P_VALUE


def test_typescript(run, manual, url, openapi_file, tmp_path):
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
    (tmp_path / "manual.ts").write_text(manual("ts"))
    run(tools / "tsc", cwd=tmp_path)
    assert float(run("node", "manual.js", cwd=tmp_path)) == MANUAL_P_VALUE
    assert run("node", "calls.js", url, KEY, PREDICTIONS, cwd=tmp_path) == "done\n"


def test_redocly_finds_nothing(run, openapi_file):
    quiet = os.environ | {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}
    redocly = HERE / "typescript" / "node_modules" / ".bin" / "redocly"
    printed = run(redocly, "lint", "--format=json", openapi_file, env=quiet)
    report, _ = json.JSONDecoder().raw_decode(printed)
    assert report["problems"] == []


@pytest.fixture(scope="module")
def generator():
    """openapi-generator's jar, which comes in a Python package."""
    environment = Path(shutil.which("openapi-generator-cli")).parents[1]
    (jar,) = environment.glob("lib/*/site-packages/openapi_generator_cli/*.jar")
    return jar


@pytest.fixture
def generate(run, generator, openapi_file):
    return lambda *options: run("java", *JVM, "-jar", generator, "generate", "-i", openapi_file, *options)


@pytest.fixture
def check_calls(run, url, tmp_path):
    """Runs a program, which prints every example's result once it has been through the generated types."""
    examples = [
        {"id": found.id, "tag": router.name.title(), "request": found.request.__name__, "body": found.example}
        for router in ROUTERS
        for found in router.operations
    ]
    (file := tmp_path / "examples.json").write_text(json.dumps(examples))

    def check(*command, **options):
        lines = run(*command, url, KEY, file, PREDICTIONS, **options).splitlines()
        with httpx.Client(
            base_url=url, headers={"authorization": f"Bearer {KEY}"}, trust_env=False
        ) as client:
            for operation, line in zip(OPERATIONS.values(), lines, strict=True):
                expected = client.post(operation.path, json=operation.example).text
                assert comparable(line) == comparable(expected), operation.id

    return check


def comparable(text):
    """Without null fields, which a client may leave out, and with 1 told from true."""

    def without_nulls(fields):
        return {name: value for name, value in fields if value is not None}

    return json.dumps(json.loads(text, object_pairs_hook=without_nulls, parse_int=float), sort_keys=True)


def test_go(run, manual, generate, check_calls, tmp_path):
    shutil.copytree(HERE / "go", tmp_path, dirs_exist_ok=True)
    options = ["-g", "go", "-o", tmp_path / "evalsure", "--package-name=evalsure", "-p", "withGoMod=false"]
    generate(*options, f"--global-property={ONLY_CODE}")
    # The generated code would round a form's numbers to 32 bits.
    generate(*options, f"--global-property=apis,{ONLY_CODE}", "--type-mappings=double=string")
    offline = os.environ | {"GOPROXY": "off", "CGO_ENABLED": "0"}
    check_calls("go", "run", ".", cwd=tmp_path, env=offline)
    (tmp_path / "manual").mkdir()
    (tmp_path / "manual" / "main.go").write_text(
        f'package main\nimport ("context"; "fmt"; "calls/evalsure")\nfunc main() {{\n{manual("go")}}}\n'
    )
    assert float(run("go", "run", "./manual", cwd=tmp_path, env=offline)) == MANUAL_P_VALUE


def test_java(run, manual, generate, generator, check_calls, tmp_path):
    properties = "openApiNullable=false,useJakartaEe=true,useSingleRequestParameter=true"
    generate(
        "-g", "java", "--library=native", "-o", tmp_path, "-p", properties, f"--global-property={ONLY_CODE}"
    )
    # The generator's jar holds Jackson, with the module for dates that Debian lacks.
    path = os.pathsep.join(map(str, [tmp_path / "classes", *DEBIAN_JARS, generator]))
    (tmp_path / "src" / "main" / "Manual.java").write_text(
        "".join(f"import org.openapitools.client.{names};" for names in ("ApiClient", "api.*", "model.*"))
        + "class Manual { public static void main(String[] unused) throws Exception {"
        + manual("java")
        + "} }"
    )
    sources = [HERE / "java" / "Calls.java", *(tmp_path / "src" / "main").rglob("*.java")]
    quick = [f"-J{option}" for option in JVM]
    run(
        "javac", *quick, "-proc:none", "-encoding", "UTF-8", "-cp", path, "-d", tmp_path / "classes", *sources
    )
    check_calls("java", *JVM, "-Dfile.encoding=UTF-8", "-cp", path, "Calls")
    assert float(run("java", *JVM, "-cp", path, "Manual")) == MANUAL_P_VALUE
