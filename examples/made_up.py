"""Writes the web page's two made-up files. No model, ticket or voter is behind them."""

import random
from pathlib import Path

WEB = Path(__file__).parents[1] / "service" / "evalsure" / "web"


def tickets() -> list[str]:
    """A classifier that is worse in one language, and the same on both channels."""
    rng, teams = random.Random(0), ["billing", "delivery", "returns"]
    accuracy = {"English": 0.92, "Spanish": 0.91, "German": 0.92, "Hindi": 0.74}
    lines = ["team,predicted,language,channel"]
    for language in rng.choices(list(accuracy), [5, 2, 2, 2], k=800):
        team, other = rng.sample(teams, 2)
        predicted = team if rng.random() < accuracy[language] else other
        lines.append(f"{team},{predicted},{language},{rng.choice(['chat', 'email'])}")
    return lines


def votes() -> list[str]:
    """Five models with known Elo ratings, and a tie in one vote of ten."""
    rng = random.Random(0)
    ratings = {"large": 1150, "large-tuned": 1170, "medium": 1000, "small": 880, "tiny": 800}
    lines = ["left,right,winner"]
    for _ in range(600):
        left, right = rng.sample(list(ratings), 2)
        wins = rng.random() < 1 / (1 + 10 ** ((ratings[right] - ratings[left]) / 400))
        lines.append(f"{left},{right},{'tie' if rng.random() < 0.1 else 'left' if wins else 'right'}")
    return lines


if __name__ == "__main__":
    for make in (tickets, votes):
        (WEB / f"made_up_{make.__name__}.csv").write_text("\n".join(make()) + "\n", encoding="utf-8")
