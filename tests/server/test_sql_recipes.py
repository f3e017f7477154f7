"""The documented queries give the raw rows' answers, within the documented error."""

import contextlib
import math
import re
import sqlite3

import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from tests.recipes import code_blocks, predictions

ROWS = predictions(50_000)
LABELS, SCORES, LOSSES, AUC_ERROR = range(4)


def query(recipe):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        # Not every build of SQLite has its mathematical functions.
        database.create_function("LN", 1, math.log)
        ROWS.to_sql("predictions", database)
        return pd.read_sql(code_blocks("sql")[recipe], database)


def send(client, recipe, table, **changes):
    command = code_blocks("sh")[recipe]
    fields = dict(re.findall(r"-F (\w+)=([^@\s]+)", command)) | changes
    response = client.post(
        re.search(r"/v1\S+", command)[0], data=fields, files={"file": table.to_csv(index=False)}
    )
    assert response.status_code == 200, response.text
    return response.json()


def test_counted_labels_give_the_same_comparison(client):
    cells = query(LABELS)
    assert len(cells) == 16
    counted, raw = send(client, LABELS, cells), send(client, LABELS, ROWS, counts="")
    assert (counted["n"], counted["gate"]) == (len(ROWS), raw["gate"])
    for ours, theirs in zip([counted, *counted["slices"]], [raw, *raw["slices"]], strict=True):
        assert ours["comparisons"][0]["difference"] == pytest.approx(theirs["comparisons"][0]["difference"])


def test_rounded_scores_are_within_their_bounds(client):
    cells = query(SCORES)
    assert len(cells) <= 2002
    metrics, bound = send(client, SCORES, cells)["metrics"], query(AUC_ERROR).iloc[0, 0]
    assert abs(metrics["roc_auc"]["value"] - roc_auc_score(ROWS.y_true, ROWS.score)) <= bound < 0.001
    assert abs(metrics["brier"]["value"] - brier_score_loss(ROWS.y_true, ROWS.score)) <= 0.001


def test_the_bound_on_auc_is_reached_when_every_tie_hides_a_win():
    rounded = ROWS.score.round(3)
    hidden = roc_auc_score(ROWS.y_true, rounded + 1e-6 * ROWS.y_true) - roc_auc_score(ROWS.y_true, rounded)
    assert query(AUC_ERROR).iloc[0, 0] == pytest.approx(hidden)


def test_rounded_losses_are_within_half_a_step(client):
    mean = send(client, LOSSES, query(LOSSES))["metrics"]["mean"]["value"]
    assert abs(mean - log_loss(ROWS.y_true, ROWS.score)) <= 0.5e-4
