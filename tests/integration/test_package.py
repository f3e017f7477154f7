"""The Dockerfile's steps without Docker: only the files it copies, a new environment, and another folder."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from evalsure.routers import OPERATIONS
from tests.servers import LiveServer

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")


def test_the_installed_package_serves_on_its_own(run, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "evalsure"
    source.mkdir()
    for names in re.findall(r"^COPY (?!--from)(.*) \S+$", DOCKERFILE, re.MULTILINE):
        for name in names.split():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    install = re.search(r"^RUN python (.*)", DOCKERFILE, re.MULTILINE)[1].replace(
        "/opt/evalsure", str(environment)
    )
    run("sh", "-c", f"unset PYTHONPATH; {sys.executable} {install}", cwd=source)
    shutil.rmtree(source)

    (program,), command = (
        json.loads(re.search(f"^{key} (.*)", DOCKERFILE, re.M)[1]) for key in ("ENTRYPOINT", "CMD")
    )
    python, *check = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)[1])
    with LiveServer([environment / "bin" / program, *command], workers=1) as server:
        port = {"EVALSURE_PORT": server.url.rpartition(":")[2]}
        run(environment / "bin" / python, *check, env=port)
        for path in ("/", "/static/main.js", "/docs", "/docs/assets/swagger-ui.css", "/openapi.json"):
            assert server.client.get(path).status_code == 200, path
        for operation in OPERATIONS.values():
            assert server.client.post(operation.path, json=operation.example).status_code == 200, operation.id
        file = {"file": (ROOT / "examples" / "breast_cancer.csv").read_bytes()}
        form = {"metric": "accuracy", "models": "logistic,forest"}
        assert "<svg" in server.client.post("/v1/compare/upload?format=html", data=form, files=file).text
    assert (
        subprocess.run([environment / "bin" / python, *check], env=port, capture_output=True).returncode == 1
    )
