"""The documented queries give the raw rows' answers, within the documented error."""

import contextlib
import json
import math
import sqlite3

import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from tests.recipes import code_blocks, predictions

ROWS = predictions(50_000)
LABELS, SCORES, LOSSES, AUC_ERROR = range(4)
QUERIES, COMMANDS = code_blocks("sql"), code_blocks("sh")


def query(recipe):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        # Not every build of SQLite has its mathematical functions.
        database.create_function("LN", 1, math.log)
        ROWS.to_sql("predictions", database)
        return pd.read_sql(QUERIES[recipe], database)


def send(reader, recipe, table):
    reader.save("cells.csv", table.to_csv(index=False))
    printed = reader.shell(COMMANDS[recipe])
    assert not reader.failed, printed
    return json.loads(printed)


def test_the_page_has_no_other_recipe():
    assert (len(QUERIES), len(COMMANDS)) == (4, 3)


def test_counted_labels_give_the_same_comparison(reader):
    cells = query(LABELS)
    assert len(cells) == 16
    counted, raw = send(reader, LABELS, cells), send(reader, LABELS, ROWS.assign(n=1))
    assert (counted["n"], counted["gate"]) == (len(ROWS), raw["gate"])
    for ours, theirs in zip([counted, *counted["slices"]], [raw, *raw["slices"]], strict=True):
        assert ours["comparisons"][0]["difference"] == pytest.approx(theirs["comparisons"][0]["difference"])


def test_rounded_scores_are_within_their_bounds(reader):
    cells = query(SCORES)
    assert len(cells) <= 2002
    metrics, bound = send(reader, SCORES, cells)["metrics"], query(AUC_ERROR).iloc[0, 0]
    assert abs(metrics["roc_auc"]["value"] - roc_auc_score(ROWS.y_true, ROWS.score)) <= bound < 0.001
    assert abs(metrics["brier"]["value"] - brier_score_loss(ROWS.y_true, ROWS.score)) <= 0.001


def test_the_bound_on_auc_is_reached_when_every_tie_hides_a_win():
    rounded = ROWS.score.round(3)
    hidden = roc_auc_score(ROWS.y_true, rounded + 1e-6 * ROWS.y_true) - roc_auc_score(ROWS.y_true, rounded)
    assert query(AUC_ERROR).iloc[0, 0] == pytest.approx(hidden)


def test_rounded_losses_are_within_half_a_step(reader):
    mean = send(reader, LOSSES, query(LOSSES))["metrics"]["mean"]["value"]
    assert abs(mean - log_loss(ROWS.y_true, ROWS.score)) <= 0.5e-4
