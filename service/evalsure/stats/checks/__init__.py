"""Checks of what an evaluation assumes: a finite variance, a clean split, and familiar inputs."""

from evalsure.stats.checks.tails import check_tails, heavy_tail_caveats

__all__ = ["check_tails", "heavy_tail_caveats"]
