"""Battles that have no ordinary answer."""

import numpy as np
import pytest
from scipy import optimize

POINTS = 400 / np.log(10)


def fought(*records):
    """From "xy1" (x beat y), "xy0" and "xy=" (a tie), each perhaps followed by a count."""
    return {
        "a": [record[0] for record in records],
        "b": [record[1] for record in records],
        "outcome": [{"1": 1, "0": 0, "=": 0.5}[record[2]] for record in records],
        "counts": [int(record[3:] or 1) for record in records],
    }


def ratings(result):
    return {entry["model"]: entry["rating"]["value"] for entry in result["ranking"]}


def message(result, code):
    return next(warning["message"] for warning in result["warnings"] if warning["code"] == code)


@pytest.mark.parametrize(("wins", "settled"), [(1, False), (4, False), (20, True), (10**12, True)])
def test_a_clean_sweep_gets_half_a_win_and_half_a_loss(api, wins, settled):
    result = api.ok("leaderboard", **fought(f"xy1 {wins}"))
    assert ratings(result)["x"] == pytest.approx(1000 + POINTS / 2 * np.log((wins + 0.5) / 0.5))
    assert (result["ranking"][0]["rank_high"] == 1) == settled
    assert "'x' never lost, and 'y' never won" in message(result, "separated")


def test_an_unbeaten_newcomer_leaves_the_other_gaps_alone(api):
    result = api.ok("leaderboard", **fought("yz1 30", "yz0 10", "xy1 3"))
    assert ratings(result)["y"] - ratings(result)["z"] == pytest.approx(POINTS * np.log(3))
    assert message(result, "separated").startswith("'x' never lost, so")


def test_a_whole_league_can_be_unbeaten(api):
    result = api.ok("leaderboard", **fought("wx= 20", "yz= 20", "wy1 20"))
    assert "'w', 'x' never lost against the other models" in message(result, "separated")


@pytest.mark.parametrize("count", [1, 50])
def test_nothing_but_ties_leaves_doubt(api, count):
    result = api.ok("leaderboard", **fought(f"yx= {count}"))
    assert list(ratings(result).items()) == [("x", 1000), ("y", 1000)]
    # One more battle, won outright, would move each rating by about this much.
    assert result["ranking"][0]["rating"]["standard_error"] == pytest.approx(POINTS / count)
    assert api.warnings(result) == ({"small_sample"} if count == 1 else set())


def test_a_side_that_always_wins(api):
    result = api.ok("leaderboard", **fought("xy1 20", "yx1 20"), position_bias=True)
    assert result["position_bias"]["value"] == pytest.approx(POINTS * np.log(40.5 / 0.5))
    assert "drop position_bias" in message(result, "separated")


def test_shrinks_exactly_where_a_linear_program_finds_no_maximum(api, rng):
    verdicts = set()
    for _ in range(80):
        a = np.append([0, 1, 1], rng.integers(3, size=5))
        b = np.append([1, 0, 2], (a[3:] + rng.integers(1, 3, 5)) % 3)
        outcome = rng.integers(2, size=8)
        agreeing = np.column_stack([np.eye(3)[a] - np.eye(3)[b], np.ones(8)]) * (2 * outcome - 1)[:, None]
        separated = (
            optimize.linprog(-agreeing.sum(axis=0), -agreeing, np.zeros(8), bounds=(-1, 1)).fun < -1e-9
        )
        result = api.ok("leaderboard", a=a, b=b, outcome=outcome, position_bias=True)
        assert ("separated" in api.warnings(result)) == separated
        verdicts.add(separated)
    assert len(verdicts) == 2


def test_a_model_seen_in_one_group_has_no_interval(api):
    body = fought(*["xy1 3", "xy0"] * 30, "zy1 50", "zy0")
    result = api.ok("leaderboard", **body, groups=np.arange(62) // 2)
    lonely = result["ranking"][0]
    assert (lonely["model"], lonely["rating"]["lower"], lonely["rank_high"]) == ("z", None, 3)
    assert "no interval for 'z'" in message(result, "few_groups")


def test_leagues_that_meet_in_one_group(api):
    body = fought(*["wx1", "wx0", "yz1", "yz0"] * 50, "wy1", "xz0")
    result = api.ok("leaderboard", **body, groups=[*np.arange(200) // 2, -1, -1])
    assert "meet the others in only 1.0" in message(result, "few_groups")


def test_a_model_whose_battles_count_for_nothing_is_named(api):
    result = api.ok("leaderboard", **fought("xy1 20", "xy0 20", "xz1 0"))
    assert list(ratings(result)) == ["x", "y"]
    assert "'z'" in message(result, "undefined")


@pytest.mark.parametrize(
    ("body", "pointer", "words"),
    [
        (fought("vw1", "wx=", "yz1"), "/a", "nothing links 'y', 'z' to 'v', 'w', 'x'"),
        (fought("xy1", "xx1"), "/b/1", "both sides"),
        (fought("xy1") | {"outcome": [-1]}, "/outcome/0", "0.5 for a tie"),
        (fought("xy1") | {"outcome": [1, 0]}, "/outcome", "2 rows"),
        (fought("xy1", "xy0", "yz=", "xw=") | {"position_bias": True}, "/position_bias", "sides swapped"),
        (fought("wx=", "yz=", "xy=") | {"weights": [1, 1, 1e-30]}, "/outcome", "rounding"),
    ],
)
def test_refusals(api, body, pointer, words):
    assert words in api.refused("leaderboard", **body)[pointer]
