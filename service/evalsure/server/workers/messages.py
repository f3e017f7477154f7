"""What crosses a worker's socket: two sizes, a small pickled head, and a body as raw bytes."""

import pickle
import struct
from dataclasses import dataclass, field
from typing import Any

from evalsure.limits import Limits
from evalsure.pipeline.jobs import Job, Reply

READY = b"!"
SIZES = struct.Struct("=QQ")


@dataclass(frozen=True)
class Order:
    job: Job
    """Without its body, which follows the head."""
    limits: Limits
    gzip: bool
    ceiling: Limits | None = None
    """Where given, work past it is handed back undone."""


@dataclass(frozen=True)
class Outcome:
    reply: Reply | None
    """None for work that was handed back, or that failed."""
    failure: dict[str, Any] = field(default_factory=dict)
    is_spent: bool = False
    """Whether the worker came so near its memory cap that a fresh one should take its place."""


def frame(head: Order | Outcome, body_size: int) -> bytes:
    pickled = pickle.dumps(head)
    return SIZES.pack(len(pickled), body_size) + pickled
