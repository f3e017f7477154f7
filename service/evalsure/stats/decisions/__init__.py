"""From predictions to a decision: `compare` judges models, and `select` chooses among candidates."""

from evalsure.stats.decisions.comparison import compare
from evalsure.stats.decisions.release import Release, release_gate
from evalsure.stats.decisions.results import Decision
from evalsure.stats.decisions.selection import Selection, select

__all__ = ["Decision", "Release", "Selection", "compare", "release_gate", "select"]
