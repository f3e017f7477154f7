"""Ratings from pairwise battles."""

from evalsure.limits import Cost
from evalsure.operation import Router
from evalsure.schemas.leaderboard import LeaderboardRequest, LeaderboardResult
from evalsure.stats import leaderboard as stats

router = Router("leaderboard", "/v1", "Ratings from pairwise battles.")


def _cost(request: LeaderboardRequest) -> Cost:
    rows, k = request.count_rows(), len({*map(str, request.a.names), *map(str, request.b.names)})
    work = 600_000 + 20 * rows + 400 * k**2 + k**3 / 5
    if request.groups is not None:
        work += 150 * rows + min(rows * 2, request.groups.n_levels * k) * k / 10
    return Cost(resampled_rows=work, models=k)


@router.operation(
    "/leaderboard",
    result=LeaderboardResult,
    cost=_cost,
    example={
        "a": ["large", "large", "large", "small", "small", "tuned", "tuned"],
        "b": ["small", "small", "small", "tuned", "tuned", "large", "large"],
        "outcome": [1, 0.5, 0, 1, 0, 1, 0],
        "counts": [61, 14, 25, 33, 58, 44, 49],
    },
)
def leaderboard(request: LeaderboardRequest) -> stats.Leaderboard:
    """Rate and rank models from pairwise battles.

    Use it where people or a judge chose between two models' answers, and not every model met every other.
    It fits Bradley–Terry ratings, and gives each model the ranks that it may hold.

    It assumes that battles (or `groups`) are independent, and that one number can stand for a model's
    strength. Where battles share prompts or voters, send those as `groups`.
    """
    return stats.leaderboard(**request.arguments(without="seed"))
