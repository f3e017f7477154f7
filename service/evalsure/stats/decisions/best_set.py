"""The models that survive all of their pairings."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from evalsure.stats.decisions.family import Family
from evalsure.stats.decisions.results import Terms
from evalsure.stats.metrics.lineup import Lineup
from evalsure.stats.paired.contrast import Contrast

Pair = tuple[str, str]


def best_set(lineup: Lineup, ranked: Sequence[str], terms: Terms, known: Mapping[Pair, Contrast]) -> set[str]:
    """The models that no other is shown to beat, with all pairs as one family."""
    family = Family(terms, max(1, len(ranked) * (len(ranked) - 1) // 2))
    unbeaten = {name for name in ranked if lineup.values[name] is not None}
    for pair in combinations(ranked, 2):
        # Only a rank test can find against the model with the better value.
        at_stake = pair if terms.design == "datasets" else pair[1:]
        if unbeaten.isdisjoint(at_stake):
            continue
        if pair not in known and pair[::-1] in known:
            pair = pair[1], pair[0]
        contrast = known.get(pair) or lineup.contrast(*pair, family.alpha_each)
        if contrast.value and family.is_significant(contrast):
            unbeaten.discard(pair[1] if terms.sign * contrast.value > 0 else pair[0])
    return unbeaten
