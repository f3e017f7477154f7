"""The documented Spark recipe gives the raw rows' answer."""

import sys

import httpx
import pytest

from tests.recipes import code_blocks, predictions

# PySpark leaves its gateway's sockets and process to the interpreter's exit.
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def spark(monkeypatch, tmp_path):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)
    with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as session:
        yield session


def test_counts_from_spark_match_the_raw_rows(spark, live_server, tmp_path):
    rows, recipe = predictions(200_000), {}
    rows.to_parquet(tmp_path / "predictions.parquet")
    exec(code_blocks("python")[0], recipe)
    accuracy, auc = recipe["evaluate"](live_server, spark.read.parquet(str(tmp_path / "predictions.parquet")))

    def raw(route, **columns):
        body = {name: column.tolist() for name, column in columns.items()}
        return httpx.post(f"{live_server}/v1/metrics/{route}", json=body, timeout=120).json()["metrics"]

    assert accuracy == pytest.approx(raw("classification", y_true=rows.y_true, y_pred=rows.new)["accuracy"])
    assert auc == pytest.approx(raw("scores", y_true=rows.y_true, y_score=rows.score.round(3))["roc_auc"])
    assert auc == pytest.approx(raw("scores", y_true=rows.y_true, y_score=rows.score)["roc_auc"], abs=1e-4)
