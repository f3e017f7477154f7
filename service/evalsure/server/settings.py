"""The operator's settings, from `EVALSURE_*` variables. Importing this loads no web framework."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from evalsure.limits import Limits
from evalsure.stats.parallel import usable_cores

_CGROUP = Path("/sys/fs/cgroup")


def allowed_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may run on, or its container's CPU quota where that is fewer."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in files).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            return min(usable_cores(), math.ceil(quota / period))
    return usable_cores()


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
    workers: int = Field(default_factory=allowed_cores, ge=1)
    api_keys: Annotated[list[SecretStr], NoDecode, BeforeValidator(_split_at_commas)] = []
    cors_origins: Annotated[list[str], NoDecode, BeforeValidator(_split_at_commas)] = []
    access_log: bool = True
    drain_seconds: float = Field(0, ge=0)

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})
