"""The operator's settings, from `EVALSURE_*` variables. Importing this loads no web framework."""

from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from evalsure import cgroup
from evalsure.limits import Limits
from evalsure.stats.parallel import usable_cores

# The server and the express worker, whose requests are small.
_OWN_MEMORY_MB = 600
_LEAST_MB_PER_WORKER = 1536


def _default_workers() -> int:
    """One for each core, unless that would leave each too little of the container's memory."""
    return max(1, int(min(usable_cores(), (cgroup.memory_mb() - _OWN_MEMORY_MB) / _LEAST_MB_PER_WORKER)))


def _split_at_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    items = [item.strip() for item in value.split(",") if item.strip()]
    if value and not items:
        # Most likely "$KEY_A,$KEY_B" with neither set, which must not leave the service open.
        raise ValueError("it holds only commas and spaces; fill it in, or unset it")
    return items


class Settings(Limits, BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="EVALSURE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(default_factory=_default_workers, ge=1)
    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_split_at_commas)] = []
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)] = []
    max_connections: int = Field(10_000, ge=1)
    access_log: bool = True
    drain_seconds: float = Field(0, ge=0)

    @property
    def limits(self) -> Limits:
        """Those that bound memory shrink to fit the container, unless the operator has set them.

        The kernel kills a container that passes its limit, with every request in it.
        """
        values = {name: getattr(self, name) for name in Limits.model_fields}
        parts = {"worker_memory_mb": self.workers * self.worker_memory_mb, "max_queue_mb": self.max_queue_mb}
        free = sum(size for name, size in parts.items() if name not in self.model_fields_set)
        excess = self.worst_memory_mb(self) - cgroup.memory_mb()
        if excess > 0 and free:
            share = 1 - excess / free
            is_queue_set = "max_queue_mb" in self.model_fields_set
            queue = self.max_queue_mb if is_queue_set else max(16, int(self.max_queue_mb * share))
            fitted = {
                "worker_memory_mb": max(256, int(self.worker_memory_mb * share)),
                "max_queue_mb": queue,
                # A request that is alone may pass max_queue_mb, and a response is copied once.
                "max_body_mb": min(self.max_body_mb, queue),
                "max_response_mb": min(self.max_response_mb, queue / 2),
            }
            values |= {name: size for name, size in fitted.items() if name not in self.model_fields_set}
        return Limits(**values)

    def worst_memory_mb(self, limits: Limits) -> float:
        return _OWN_MEMORY_MB + self.workers * limits.worker_memory_mb + limits.max_queue_mb
