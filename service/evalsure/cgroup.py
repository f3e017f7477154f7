"""What this process's container, or its systemd unit, allows it. Without a limit the answer is infinity."""

import contextlib
import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

_ROOT = Path("/")


@cache
def cpu_quota(root: Path = _ROOT) -> float:
    """In cores."""
    found = _limits(root, "cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min((quota / period for quota, period in found if quota > 0), default=math.inf)


@cache
def memory_mb(root: Path = _ROOT) -> float:
    found = _limits(root, "memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min((size / 2**20 for (size,) in found), default=math.inf)


def _limits(root: Path, controller: str, v2_files: list[str], v1_files: list[str]) -> Iterator[list[int]]:
    """The numbers in those files, for the process's own group and each one above it."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if controllers and controller not in controllers.split(","):
            continue
        mount, files = (controller, v1_files) if controllers else ("", v2_files)
        group = PurePosixPath(path.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / mount / above for above in (group, *group.parents)):
            # A container sees only some of the folders, and "max" says that there is no limit.
            with contextlib.suppress(OSError, ValueError):
                yield [int(word) for name in files for word in (folder / name).read_text().split()]
