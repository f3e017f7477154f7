"""The Dockerfile's steps without Docker: only the files it copies, a new environment, and another folder."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.integration.smoke import check_serves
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
        check_serves(server.client)
    assert (
        subprocess.run([environment / "bin" / python, *check], env=port, capture_output=True).returncode == 1
    )
