"""The power of the exact McNemar test."""

import math
from bisect import bisect_left
from functools import lru_cache

import numpy as np
from scipy import special

from evalsure.stats.arrays import Floats
from evalsure.stats.bounds.search import smallest_whole
from evalsure.stats.planning.hypothesis import Hypothesis
from evalsure.stats.significance.evidence import Alternative
from evalsure.stats.significance.sign import heads_at_least

# Up to this many expected disagreements the power is summed; beyond, its normal limit takes over.
_MAX_SUMMED = 50_000
# Above this discordance the count of disagreements varies too little to smooth the test's steps.
_JAGGED_DISCORDANCE = 0.75
_BLOCK = 256


def mcnemar_power(
    difference: float,
    discordance: float,
    n: int,
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
) -> float:
    """The chance that the exact form of McNemar's test (1947) rejects on `n` independent rows.

    `difference` is that of the accuracies, at most `discordance` in size. A margin adds to it. A margin is
    judged by Tango's score test (1998), which is the weaker one where the models seldom disagree: the
    smaller of the two powers is returned.
    """
    null = Hypothesis(alpha, alternative, margin)
    distance = max(-1.0, min(null.distance(difference), 1.0))
    share = max(discordance, abs(distance))
    if share == 0:
        return 0.0
    exact = _summed_power if n * share <= _MAX_SUMMED else _limiting_power
    power = exact(distance, share, n, null)
    if margin:
        power = min(power, _score_power(difference, discordance, n, null))
    return max(0.0, min(power, 1.0))


def mcnemar_rows(
    difference: float,
    discordance: float,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
) -> int | None:
    """The smallest n at which `mcnemar_power` reaches `power`; None if no n up to 2⁵³ does."""
    null = Hypothesis(alpha, alternative, margin)
    if not null.is_false(difference):
        return None
    distance = min(abs(null.distance(difference)), 1.0)
    share = max(discordance, distance)

    def enough(n: int) -> bool:
        reached = mcnemar_power(
            difference, discordance, n, alpha=alpha, alternative=alternative, margin=margin
        )
        return reached >= power

    root = (null.z + float(special.ndtri(power))) * math.sqrt(share) / distance
    guess = smallest_whole(lambda n: _limiting_power(distance, share, n, null) >= power, near=root * root)
    found = smallest_whole(enough, near=guess or math.inf)
    if found and share > _JAGGED_DISCORDANCE and found * share <= _MAX_SUMMED:
        return next(filter(enough, range(max(1, found - 2 * math.isqrt(found) - 4), found + 1)))
    return found


def _summed_power(distance: float, discordance: float, n: int, null: Hypothesis) -> float:
    """The sign test's power, averaged over the binomial number of disagreements."""
    totals, chances = _likely_counts(n, discordance)
    first, last = int(totals[0]), int(totals[-1])
    blocks = [_wins_needed(null.tail, block) for block in range(first // _BLOCK, last // _BLOCK + 1)]
    needed = np.concatenate(blocks)[first % _BLOCK :][: len(totals)]
    # One more trial moves the chance of enough wins by one term, which is far cheaper than a tail.
    trials, rises = totals[:-1], np.diff(needed) > 0
    wins = np.where(rises, needed[:-1], needed[:-1] - 1)
    possible = (wins >= 0) & (wins <= trials)
    wins = np.where(possible, wins, 0)
    ways = special.gammaln(trials + 1) - special.gammaln(wins + 1) - special.gammaln(trials - wins + 1)
    power = 0.0
    for side in null.sides:
        p = (1 + side * distance / discordance) / 2
        terms = np.exp(ways + special.xlogy(wins, p) + special.xlogy(trials - wins, 1 - p)) * possible
        moves = np.cumsum(np.where(rises, p - 1, p) * terms)
        power += _at_least(int(needed[0]), first, p) + float((chances[1:] * moves).sum())
    return power


def _likely_counts(n: int, p: float) -> tuple[Floats, Floats]:
    """A binomial's values and their probabilities, less tails that hold under 1e-14."""
    if p == 1:
        return np.array([float(n)]), np.ones(1)
    reach = 8 * math.sqrt(n * p * (1 - p)) + 16
    counts = np.arange(max(0, int(n * p - reach)), min(n, int(n * p + reach)) + 1, dtype=np.float64)
    steps = np.log((n - counts[:-1]) / counts[1:]) + special.logit(p)
    logs = np.concatenate(([0.0], np.cumsum(steps)))
    chances = np.exp(logs - logs.max())
    return counts, chances / chances.sum()


@lru_cache(maxsize=1024)
def _wins_needed(tail: float, block: int) -> Floats:
    """The fewest wins that the sign test finds significant, for each number of trials in a block."""
    start = block * _BLOCK
    wins = bisect_left(range(start + 2), True, key=lambda k: heads_at_least(k, start) <= tail)
    needed = np.empty(_BLOCK)
    for trials in range(start, start + _BLOCK):
        wins += heads_at_least(wins, trials) > tail
        needed[trials - start] = wins
    return needed


def _at_least(wins: int, trials: int, p: float) -> float:
    if not 0 < wins <= trials:
        return float(wins <= 0)
    return float(special.betainc(float(wins), float(trials - wins + 1), p))


def _limiting_power(distance: float, discordance: float, n: int, null: Hypothesis) -> float:
    """The test rejects where b − c passes z √(b + c) by 1, on average; both sides of that vary."""
    z, root, power = null.z, math.sqrt(n * discordance), 0.0
    for side in null.sides:
        lead = side * n * distance
        variance = n * (discordance - distance**2) + (1 - discordance) * z * (z / 4 - lead / root)
        power += _normal_above_zero(lead - z * root - 1, variance)
    return power


def _score_power(difference: float, discordance: float, n: int, null: Hypothesis) -> float:
    """Tango's test, whose variance is that of the likeliest table under the null (Nam, 1997)."""
    margin, lead = min(null.margin, 1.0), null.direction * difference
    losses = (discordance - lead) / 2
    linear = margin * (lead + 2) + discordance
    root = math.sqrt(max(linear**2 - 8 * losses * margin * (1 + margin), 0.0))
    null_variance = max((linear + root) / 2 - margin * (1 + margin), 0.0)
    threshold, variance = null.z * math.sqrt(n * null_variance), n * (discordance - lead**2)
    return sum(_normal_above_zero(side * n * (lead + margin) - threshold, variance) for side in null.sides)


def _normal_above_zero(mean: float, variance: float) -> float:
    return float(special.ndtr(mean / math.sqrt(variance))) if variance > 0 else float(mean > 0)
