"""Threads, workers and memory caps follow the container's limits."""

import math
import os
import threading
import time

import pytest

from evalsure import cgroup
from evalsure.limits import Limits
from evalsure.server.run import risks
from evalsure.server.settings import Settings
from evalsure.stats.parallel import map_in_threads

GIB = 2**30
V1 = "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "cores", "megabytes"),
    [
        (None, {}, math.inf, math.inf),
        ("0::/\n", {"cpu.max": "max 100000\n", "memory.max": "max\n"}, math.inf, math.inf),
        ("0::/\n", {"cpu.max": "250000 100000\n", "memory.max": f"{4 * GIB}\n"}, 2.5, 4096),
        (
            "0::/slice/unit\n",
            {
                "slice/unit/cpu.max": "100000 100000",
                "slice/unit/memory.max": "max",
                "slice/memory.max": f"{GIB}",
            },
            1,
            1024,
        ),
        (
            V1,
            {
                "cpu/cpu.cfs_quota_us": "50000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": f"{GIB}",
            },
            0.5,
            1024,
        ),
        (V1, {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, math.inf, math.inf),
    ],
)
def test_the_limits_are_read_from_either_version_of_cgroups(tmp_path, groups, files, cores, megabytes):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (cgroup.cpu_quota(tmp_path), cgroup.memory_mb(tmp_path)) == (cores, megabytes)


@pytest.fixture
def container(monkeypatch):
    """On a machine of 16 cores."""

    def limit(cores=math.inf, megabytes=math.inf):
        monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
        monkeypatch.setattr(cgroup, "cpu_quota", lambda: cores)
        monkeypatch.setattr(cgroup, "memory_mb", lambda: megabytes)

    return limit


def test_threads_keep_to_the_quota(container):
    container(cores=2)
    assert len(set(map_in_threads(lambda _: time.sleep(0.005) or threading.get_ident(), range(16)))) <= 2


@pytest.mark.parametrize(
    ("cores", "megabytes", "workers"),
    [(math.inf, math.inf, 16), (2.5, math.inf, 3), (0.5, 8192, 1), (2, 4096, 2), (16, 4096, 2), (4, 1024, 1)],
)
def test_by_default_the_worst_case_fits(container, cores, megabytes, workers):
    container(cores, megabytes)
    settings = Settings()
    assert settings.workers == workers
    assert settings.worst_memory_mb(settings.limits) <= megabytes
    assert settings.limits.max_body_mb <= settings.limits.max_queue_mb
    assert "too_little_memory" not in dict(risks([], settings))


def test_caps_shrink_in_proportion_and_only_when_they_must(container):
    container(2, 11 * 1024)
    assert Settings().limits == Limits()
    container(2, 4096)
    limits = Settings().limits
    assert (limits.worker_memory_mb, limits.max_queue_mb, limits.max_response_mb) == (1398, 699, 349.5)


def test_a_cap_that_the_operator_set_stands(container, monkeypatch):
    container(2, 4096)
    monkeypatch.setenv("EVALSURE_MAX_QUEUE_MB", "496")
    assert (Settings().limits.worker_memory_mb, Settings().limits.max_queue_mb) == (1500, 496)
    generous = Settings(worker_memory_mb=4096)
    assert generous.limits.worker_memory_mb == 4096
    assert "4,096" in dict(risks([], generous))["too_little_memory"]
