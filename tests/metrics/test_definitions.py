import runpy
from pathlib import Path

from tests.metrics.cases import METRICS


def test_the_page_defines_every_metric_as_the_registry_does():
    script = runpy.run_path(Path(__file__).parents[2] / "docs" / "definitions.py")
    page = script["PAGE"].read_text(encoding="utf-8")
    assert page == script["with_tables"](page), "Run make definitions."
    assert all(f"<!-- make definitions: {route} -->" in page for route in METRICS)
