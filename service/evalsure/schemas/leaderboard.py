"""The request and result of a leaderboard."""

from pydantic import Field

from evalsure.schemas.base import Estimate, Request, Result, ResultPart
from evalsure.schemas.columns import ClassColumn, CountColumn, NameColumn, NumberColumn, ValueColumn
from evalsure.schemas.scalars import Flag, Probability


class LeaderboardRequest(Request):
    """One row per battle."""

    a: ClassColumn = Field(description="The name of the model on side a, such as the left or the first.")
    b: ClassColumn = Field(description="The name of its opponent.")
    outcome: ValueColumn = Field(
        description="a's share: 1 if it won, 0 if b won, 0.5 for a tie, or anything between. In a file, "
        "`value_map` turns words into these."
    )
    groups: NameColumn | None = Field(
        None, description="One label per row. Battles of a group are dependent: one prompt, one voter."
    )
    counts: CountColumn | None = Field(None, description="How often each row occurred.")
    weights: NumberColumn | None = Field(
        None, description="Each row's importance, 0 or more; the scale is free."
    )
    confidence: Probability = Field(
        0.95, description="How often a rating's interval, and all rank intervals at once, should hold."
    )
    position_bias: Flag = Field(
        False, description="Estimate the advantage of being on side a, and keep it out of the ratings."
    )


class RatedModel(ResultPart):
    model: str = Field(description="Its name in `a` and `b`.")
    rating: Estimate = Field(description="On Elo's scale: 400 points are odds of 10, and the mean is 1000.")
    rank_low: int = Field(description="The best rank that it may hold: 1 + the models shown to be better.")
    rank_high: int = Field(description="The worst: the number of models, less those shown to be worse.")
    n: int = Field(description="Its number of battles.")


class LeaderboardResult(Result):
    n: int = Field(description="The number of battles.")
    summary: str = Field(description="A few sentences to quote.")
    ranking: list[RatedModel] = Field(description="Best first; ties break by name.")
    position_bias: Estimate | None = Field(description="The points that side a is worth, if asked for.")
