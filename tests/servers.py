"""`evalsure serve` as a child process. `python -m tests.servers COMMAND {url}` runs a command against one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

import evalsure

PATIENCE_SECONDS = 120


def wait_for(condition, what):
    """The first true value of `condition()`. The time allowed only keeps a failure from hanging."""
    due = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < due, f"Gave up waiting for {what}."
        time.sleep(0.02)
    return value


class LiveServer:
    """Keyword arguments are settings: `api_keys="secret"` sets EVALSURE_API_KEYS.

    Without `command`, it serves the code that this process has imported.
    """

    def __init__(self, command=None, **settings):
        self._scratch = tempfile.TemporaryDirectory()
        self._log = Path(self._scratch.name, "log")
        self.folder = Path(self._scratch.name, "work")
        self.folder.mkdir()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("EVALSURE_")}
        environment |= {
            f"EVALSURE_{name.upper()}": str(value) for name, value in ({"port": 0} | settings).items()
        }
        environment |= {
            "TMPDIR": str(self.folder),
            "PYTHONPATH": "" if command else str(Path(evalsure.__file__).parents[1]),
        }
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command or [sys.executable, "-m", "evalsure", "serve"],
                env=environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        try:
            wait_for(
                lambda: self.events("listening") or self.process.poll() is not None, "the server to start"
            )
            assert self.process.poll() is None, self.log
        except BaseException:
            self.process.kill()
            self.process.wait()
            raise
        self.url = self.events("listening")[0]["url"]
        self.client = httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False)
        return self

    def __exit__(self, *error):
        self.client.close()
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._scratch.cleanup()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def events(self, name):
        lines = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [line for line in lines if line["event"] == name]

    def workers(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def metric(self, name, **labels):
        """The sum over the series that have these labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


if __name__ == "__main__":
    with LiveServer() as server:
        sys.exit(subprocess.call([word.replace("{url}", server.url) for word in sys.argv[1:]]))
