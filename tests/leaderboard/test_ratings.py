"""Ratings and their errors, against choix and statsmodels."""

import choix
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

POINTS, K = 400 / np.log(10), 6


@pytest.fixture
def battles(rng):
    n = 6000
    a, prompt = rng.integers(K, size=n), rng.integers(300, size=n)
    b, strengths = (a + rng.integers(1, K, n)) % K, np.linspace(0, 0.8, K) + rng.normal(size=(300, K))
    chance = special.expit(strengths[prompt, a] - strengths[prompt, b] + 0.3)
    outcome = np.where(rng.random(n) < 0.3, 0.5, rng.random(n) < chance)
    return {"a": a, "b": b, "outcome": outcome, "groups": prompt, "weights": rng.uniform(0.5, 2, n)}


def chosen(battles, *fields):
    return {name: battles[name] for name in ("a", "b", "outcome", *fields)}


def by_name(result, key):
    entries = sorted(result["ranking"], key=lambda entry: entry["model"])
    return np.array([(entry | entry["rating"])[key] for entry in entries])


def logistic_regression(body, position_bias=False):
    """The centred ratings, then any bias, in points; and their sandwich covariance."""
    design = (np.eye(K)[body["a"]] - np.eye(K)[body["b"]])[:, 1:]
    design = np.column_stack([design, np.ones(len(design))]) if position_bias else design
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": body.get("groups", np.arange(len(design)))}}
    fitted = sm.GLM(body["outcome"], design, sm.families.Binomial(), var_weights=body.get("weights"))
    fitted = fitted.fit(tol=1e-12, **robust)
    centring = np.eye(K + position_bias)
    centring[:K, :K] -= 1 / K
    to_points = POINTS * centring[:, 1:]
    return to_points @ fitted.params, to_points @ fitted.cov_params() @ to_points.T


def test_ratings_match_choix(api, battles):
    wins = np.zeros((K, K))
    np.add.at(wins, (battles["a"], battles["b"]), battles["outcome"])
    np.add.at(wins, (battles["b"], battles["a"]), 1 - battles["outcome"])
    result = api.ok("leaderboard", **chosen(battles))
    assert by_name(result, "value") == pytest.approx(
        1000 + POINTS * choix.ilsr_pairwise_dense(wins), abs=1e-4
    )
    assert by_name(result, "n").tolist() == np.bincount([*battles["a"], *battles["b"]]).tolist()
    assert (result["n"], result["position_bias"], result["warnings"]) == (6000, None, [])


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("position_bias", [False, True])
@pytest.mark.parametrize("fields", [(), ("groups",), ("weights",), ("groups", "weights")], ids=str)
def test_errors_are_the_sandwich_and_a_little_more(api, battles, fields, position_bias):
    body = chosen(battles, *fields)
    result = api.ok("leaderboard", **body, position_bias=position_bias)
    values, errors = by_name(result, "value") - 1000, by_name(result, "standard_error")
    if bias := result["position_bias"]:
        values, errors = np.append(values, bias["value"]), np.append(errors, bias["standard_error"])
    expected, covariance = logistic_regression(body, position_bias)
    assert values == pytest.approx(expected, abs=1e-6)
    assert errors / np.sqrt(covariance.diagonal()) == pytest.approx(1.004, abs=0.004)


def test_ranks_count_the_pairs_that_holm_separates(api, battles):
    ratings, covariance = logistic_regression(chosen(battles))
    worse, better = np.nonzero(ratings[:, None] < ratings)
    contrasts = np.eye(K)[better] - np.eye(K)[worse]
    z = contrasts @ ratings / np.sqrt((contrasts @ covariance @ contrasts.T).diagonal())
    shown = multipletests(2 * stats.norm.sf(z), method="holm")[0]
    assert 0 < shown.sum() < len(shown)
    result = api.ok("leaderboard", **chosen(battles))
    assert by_name(result, "rank_low").tolist() == (1 + np.bincount(worse[shown], minlength=K)).tolist()
    assert by_name(result, "rank_high").tolist() == (K - np.bincount(better[shown], minlength=K)).tolist()


def test_two_models_have_the_log_odds_interval(api):
    result = api.ok("leaderboard", a=["x", "x"], b=["y", "y"], outcome=[1, 0], counts=[1000, 100])
    first, second = result["ranking"]
    error = POINTS / 2 * np.sqrt((1 / 1000 + 1 / 100) * 1101 / 1100)
    assert first["rating"]["upper"] == pytest.approx(1200 + stats.norm.ppf(0.975) * error)
    assert (first["rank_high"], second["rank_low"]) == (1, 2)
    assert "better than every other" in result["summary"]


def assert_same(one, other):
    for key in ("value", "lower", "upper", "rank_low", "rank_high", "n"):
        assert by_name(one, key) == pytest.approx(by_name(other, key))


@pytest.mark.parametrize("fields", [(), ("groups", "weights")], ids=str)
def test_the_same_battles_in_another_form_give_the_same_board(api, battles, rng, fields):
    body = {name: column[:400] for name, column in chosen(battles, *fields).items()}
    plain = api.ok("leaderboard", **body)
    swapped = body | {"a": body["b"], "b": body["a"], "outcome": 1 - body["outcome"]}
    assert_same(plain, api.ok("leaderboard", **{name: column[::-1] for name, column in swapped.items()}))
    assert_same(plain, api.ok("leaderboard", **body | {"weights": body.get("weights", np.ones(400)) * 1e200}))
    counts = rng.integers(0, 4, 400)
    expanded = {name: np.repeat(column, counts) for name, column in body.items()}
    assert_same(api.ok("leaderboard", **expanded), api.ok("leaderboard", **body, counts=counts))


def test_a_group_for_each_battle_is_no_groups(api, battles):
    body = chosen(battles)
    assert_same(api.ok("leaderboard", **body), api.ok("leaderboard", **body, groups=np.arange(6000)))


def test_the_report_draws_the_best_first_and_keeps_names_as_text(api):
    body = {
        "a": ["<b>x", "<b>x", "y"],
        "b": ["y", "y", "<b>x"],
        "outcome": [1, 0, 0.5],
        "counts": [9, 50, 20],
    }
    page = api.send("leaderboard", body | {"position_bias": True}, "html").body.decode()
    drawing = page[page.index("<svg") :]
    assert drawing.index(">y<") < drawing.index(">&lt;b&gt;x<")
    assert "<b>x" not in page
    assert "side a is worth" in page
