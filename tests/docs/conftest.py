import shutil

import pytest

from tests.docs.manual import ROOT
from tests.docs.reader import Reader


@pytest.fixture
def reader(live_server, tmp_path, monkeypatch):
    """In a scratch folder that has a copy of examples/, as the top of a clone does."""
    for name in ("EVALSURE_URL", "EVALSURE_API_KEY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return Reader(live_server)
