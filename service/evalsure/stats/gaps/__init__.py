"""How one model's metric differs between subgroups."""

from evalsure.stats.gaps.audit import gaps
from evalsure.stats.gaps.results import Gaps

__all__ = ["Gaps", "gaps"]
