"""What makes a search for gaps well posed."""

from collections.abc import Iterator, Sequence

from evalsure.stats.codes import HOLDING
from evalsure.stats.decisions import requirements
from evalsure.stats.decisions.wording import number
from evalsure.stats.errors import InvalidInputError, conflict
from evalsure.stats.metrics.lineup import Lineup
from evalsure.stats.results import Caveat


def direction_of(lineup: Lineup, higher_is_better: bool | None, *, is_required: bool) -> bool | None:
    """A metric of predictions may have none, as the share that is selected hasn't."""
    if lineup.metric.higher_is_better is None and not is_required:
        return higher_is_better
    return requirements.direction_of(lineup.metric, higher_is_better)


def check(alpha: float, max_gap: float | None, hold_on: Sequence[str], allow: Sequence[str]) -> list[str]:
    """Gives the codes of the warnings that would hold the gate."""
    if alpha < requirements.LEAST_ALPHA:
        raise InvalidInputError(
            "alpha", f"alpha is too small to work with. Use {requirements.LEAST_ALPHA:g} or more."
        )
    for field, codes in (("hold_on", hold_on), ("allow", allow)):
        if codes and max_gap is None:
            raise conflict(
                (field, "max_gap"),
                f"{field} can change nothing without max_gap. Send that, or leave {field} out.",
            )
    return [code for code in dict.fromkeys([*HOLDING, *hold_on]) if code not in allow]


def mistakes(lineup: Lineup, alpha: float, max_gap: float | None) -> Iterator[Caveat]:
    low, high = lineup.range
    if max_gap is not None and max_gap >= (high - low) / 2:
        yield Caveat(
            "wide_margin",
            f"A max_gap of {max_gap:g} lets nearly any gap through, since the metric lies from {number(low, 10)} "
            f"to {number(high, 10)} here. Use its own units: {max_gap:g} points in 100 are {max_gap / 100:g}.",
        )
