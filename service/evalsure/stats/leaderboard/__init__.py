"""Ratings and ranks from pairwise battles."""

from evalsure.stats.leaderboard.ranking import Leaderboard, leaderboard

__all__ = ["Leaderboard", "leaderboard"]
