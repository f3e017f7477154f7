"""A worker's memory cap, and the many ways in which libraries report reaching it."""

import contextlib
import re
import resource
import sys
from pathlib import Path

from evalsure.limits import MEGABYTE, Limits
from evalsure.pipeline.jobs import Reply
from evalsure.pipeline.problems import problem_for

_FAILED_ALLOCATION = re.compile(
    r"MemoryError|memory allocation|allocate memory|out of memory|bad_alloc|alloc of size|pointer is null"
    r"|can't start new thread|failed to (launch|spawn|map)|Resource temporarily unavailable",
    re.IGNORECASE,
)


def cap_memory(megabytes: int) -> None:
    # RLIMIT_DATA counts what can be written to, and not the address space that libraries only reserve.
    for kind, size in ((resource.RLIMIT_DATA, megabytes * MEGABYTE), (resource.RLIMIT_CORE, 0)):
        # A lower hard limit stands. Core files are off because they would hold callers' data.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (size, size))


def peak_megabytes() -> float:
    # Linux's ru_maxrss starts at the parent's peak, which says nothing of this process.
    with contextlib.suppress(OSError, IndexError):
        return int(re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())[0]) / 1024
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / MEGABYTE


def tells_of_memory(text: str) -> bool:
    return bool(_FAILED_ALLOCATION.search(text))


def is_memory_error(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, MemoryError) or tells_of_memory(str(error)):
            return True
        error = error.__context__
    return False


def out_of_memory(limits: Limits) -> Reply:
    cure = "Send fewer rows or columns, or each distinct row once, with counts."
    return Reply.of_problem(
        problem_for(limits.exceeded("worker_memory_mb", "The work needs more memory", cure))
    )
