import shutil
import subprocess

import pytest

from evalsure.server.app import create_app


@pytest.fixture(scope="session")
def run():
    """Runs a program, and gives what it printed. One that is missing is a failure, not a skip."""

    def run_program(program, *arguments, **options):
        assert shutil.which(program), f"{program} is not installed."
        finished = subprocess.run(
            [program, *arguments], capture_output=True, text=True, timeout=600, **options
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout + finished.stderr

    return run_program


@pytest.fixture(scope="session")
def openapi_file(tmp_path_factory):
    """A fresh export."""
    file = tmp_path_factory.mktemp("openapi") / "openapi.json"
    file.write_bytes(create_app().encoded_document)
    return file
