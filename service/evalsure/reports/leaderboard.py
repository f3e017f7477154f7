"""The HTML report of a leaderboard."""

from evalsure.reports.numbers import Digits, percent
from evalsure.reports.page import Badge, Column, Page, Row, Section, Table, left_out
from evalsure.reports.plots.forest import Forest, Line, forest_plot
from evalsure.reports.text import short_among
from evalsure.schemas.leaderboard import LeaderboardRequest, LeaderboardResult, RatedModel

_MOST_DRAWN = 100


def build(request: LeaderboardRequest, result: LeaderboardResult) -> Page:
    digits = Digits.fitting(entry.rating for entry in result.ranking)
    leader, contenders = result.ranking[0], sum(entry.rank_low == 1 for entry in result.ranking)
    facts = [
        ("Battles", f"{result.n:,}"),
        ("Could be first", f"{contenders:,} of {len(result.ranking):,}"),
        ("Confidence", percent(request.confidence)),
    ]
    if bias := result.position_bias:
        facts.append(("Points that side a is worth", Digits.fitting([bias], signed=True).estimate(bias)))
    units = "battles" if request.groups is None else "groups"
    return Page(
        kind="Leaderboard",
        headline=short_among(leader.model, (entry.model for entry in result.ranking), 60)
        + (" leads" if contenders == 1 else " is rated highest, but first place is open"),
        summary=result.summary,
        facts=facts,
        sections=[_ratings(result, digits)],
        warnings=result.warnings,
        methods=[
            ("Ratings", "Bradley–Terry by maximum likelihood, with a tie as half a win each"),
            ("Intervals", f"{leader.rating.method}, taking the {units} as independent"),
            ("Ranks", "Holm's method over all pairs"),
        ],
        seed=request.seed,
    )


def _ranks(entry: RatedModel) -> str:
    return f"{entry.rank_low}" if entry.rank_low == entry.rank_high else f"{entry.rank_low}–{entry.rank_high}"


def _ratings(result: LeaderboardResult, digits: Digits) -> Section:
    def row(entry: RatedModel) -> Row:
        rating = entry.rating
        return (
            entry.model,
            digits.number(rating.value),
            digits.interval(rating),
            _ranks(entry),
            f"{entry.n:,}",
        )

    lines = [
        Line(
            entry.model,
            entry.rating,
            Badge(f"rank {_ranks(entry)}", "fine" if entry.rank_low == 1 else "neutral"),
        )
        for entry in result.ranking[:_MOST_DRAWN]
    ]
    caption = (
        "Blue marks the models that could be first. Read order from the ranks, which hold for all models at "
        "once, and not from whether two intervals overlap. A lead of 100 points wins 64% of battles."
    )
    columns = (Column("Model", "name"), *map(Column, ("Rating", "Interval", "Possible ranks", "Battles")))
    return Section(
        "Ratings",
        caption,
        [
            forest_plot(
                "Each model's rating and interval", Forest(lines, "Rating (the mean is 1,000)", digits)
            )
        ],
        left_out(len(lines), len(result.ranking), "model", "the best first"),
        Table.of(columns, result.ranking, row),
    )
