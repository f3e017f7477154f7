"""Settings, and what is loaded when."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import evalsure
from evalsure.pipeline.jobs import Reply
from evalsure.server import settings
from evalsure.server.warm_up import COMPUTING_MODULES, worker_steps

PACKAGE = Path(evalsure.__file__).parent


def python(*arguments, **variables):
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)} | variables
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=120
    )


def modules_after(code):
    finished = python("-c", f"{code}; import sys; print(*sys.modules)")
    assert finished.returncode == 0, finished.stderr
    return set(finished.stdout.split())


def test_the_server_listens_before_it_loads_the_heavy_libraries():
    loaded = modules_after("from evalsure.server.app import create_app; create_app()")
    assert not loaded & {"scipy.stats", "scipy.optimize", "pyarrow", "matplotlib"}


def test_the_command_line_leaves_numpy_unloaded_until_blas_is_pinned():
    assert not modules_after("import evalsure.cli") & {"numpy", "fastapi", "uvicorn"}


def test_a_worker_loads_no_web_framework():
    assert not modules_after("import evalsure.server.workers.__main__") & {"fastapi", "uvicorn"}


def test_the_warm_up_covers_every_part_of_scipy_that_is_imported_late():
    used = set()
    for file in (PACKAGE / "stats").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module == "scipy":
                used |= {f"scipy.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("scipy."):
                used.add(node.module)
    assert used <= modules_after(f"import {', '.join(COMPUTING_MODULES)}")


def test_a_workers_practice_requests_succeed():
    outputs = [step() for step in worker_steps()]
    assert [output.status for output in outputs if isinstance(output, Reply)] == [200, 200]


@pytest.mark.parametrize(("name", "value"), [("EVALSURE_MAX_BODY_MB", "lots"), ("EVALSURE_API_KEYS", " , ")])
def test_a_bad_setting_stops_the_start_and_is_named(name, value):
    finished = python("-m", "evalsure", "serve", "--port", "0", **{name: value})
    assert finished.returncode == 2
    assert finished.stderr.startswith(f"{name}: ")


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "6400000 100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
    ],
)
def test_workers_default_to_the_containers_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(settings, "usable_cores", lambda: 16)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert settings.allowed_cores(tmp_path) == cores
