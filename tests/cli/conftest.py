from pathlib import Path

import pytest
from typer.testing import CliRunner

from evalsure.cli import app

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    for name in ("EVALSURE_URL", "EVALSURE_API_KEY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "service"))


@pytest.fixture
def evalsure():
    """Runs the command line in this process."""
    return lambda *words, **options: CliRunner().invoke(
        app, list(map(str, words)), catch_exceptions=False, **options
    )
