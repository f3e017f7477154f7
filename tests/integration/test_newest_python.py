"""The newest Python installs and serves the package, with the newest dependencies that it allows."""

import os
from pathlib import Path

from tests.integration.smoke import check_serves
from tests.servers import LiveServer

ROOT = Path(__file__).parents[2]


def test_it_installs_and_serves(run, tmp_path):
    run(os.environ["NEWEST_PYTHON"], "-m", "venv", tmp_path)
    run(tmp_path / "bin" / "pip", "install", "--no-compile", "--only-binary=:all:", ROOT)
    with LiveServer([tmp_path / "bin" / "evalsure", "serve"], workers=1) as server:
        check_serves(server.client)
        assert not server.events("py.warnings")
