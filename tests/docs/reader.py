"""Someone who follows a page: one folder, one shell and one Python session."""

import contextlib
import io
import os
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from evalsure.cli import app


def commands(script):
    """Each command's words. A line goes on after a backslash, or inside quotes."""
    pending = ""
    for line in script.replace("\\\n", "").replace(" && ", "\n").splitlines(keepends=True):
        try:
            words, pending = shlex.split(pending + line, comments=True), ""
        except ValueError:
            pending += line
        else:
            if words:
                yield words
    assert not pending, f"A quotation is never closed: {pending}"


class Reader:
    """Starts in the current folder. `url` stands in for the manual's localhost:8000."""

    def __init__(self, url):
        self.url, self.names, self.status, self.failed = url, {}, 0, False

    def save(self, name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)

    def python(self, code):
        """What the code prints. Its variables stay, in `names`."""
        self.failed = False
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            mock.patch.dict(os.environ, EVALSURE_URL=self.url),
        ):
            exec(code.replace("http://localhost:8000", self.url), self.names)
        return printed.getvalue()

    def shell(self, script):
        """What the commands print. `failed` says whether any of them did."""
        printed, self.failed = "", False
        for words in commands(script):
            self.status, output = self._run(words)
            self.failed |= self.status != 0
            printed += output
        return printed

    def _run(self, words):
        match words:
            case ["curl", address, *options] if address.startswith("localhost:8000/"):
                return self._curl(address.replace("localhost:8000", self.url), options)
            case ["evalsure", *arguments]:
                done = CliRunner().invoke(app, arguments, catch_exceptions=False)
                return done.exit_code, done.output
            case ["python", script]:
                # A script that calls a server takes its address as the argument.
                with (
                    contextlib.redirect_stdout(io.StringIO()) as printed,
                    mock.patch("sys.argv", [script, self.url]),
                ):
                    runpy.run_path(script, run_name="__main__")
                return 0, printed.getvalue()
            case ["echo", "$?"]:
                return 0, f"{self.status}\n"
            case ["cd", folder]:
                os.chdir(folder)
                return 0, ""
            case [".", ".venv/bin/activate"]:
                return 0, ""
        raise AssertionError(f"Teach Reader to run {shlex.join(words)}, or list its block in NOT_RUN.")

    def _curl(self, address, options):
        if not shutil.which("curl"):
            pytest.skip("curl is not installed.")
        plain = ["--disable", "--silent", "--noproxy", "*", "--max-time", "120", "--fail-with-body"]
        done = subprocess.run(["curl", *plain, address, *options], capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout
