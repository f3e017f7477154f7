"""Write the tables of definitions in docs/metrics.md from the registry: `make definitions`."""

import re
from pathlib import Path
from typing import Any

from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.registry import METRICS

PAGE = Path(__file__).with_name("metrics.md")
_TABLE = re.compile(r"(<!-- make definitions: (\w+) -->\n)(?:\|.*\n)*")
_BETTER = {True: "higher", False: "lower", None: ""}


def _line(metric: Metric[Any]) -> str:
    at = metric.parameter
    cells = (
        f"**`{metric.name}`**" if metric.is_default else f"`{metric.name}`",
        metric.definition + (f". `at` is {at.described}" if at else ""),
        _BETTER[metric.higher_is_better],
        metric.source,
    )
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def with_tables(page: str) -> str:
    """Each marker is followed by its route's table."""
    header = "| Metric | Definition | Better | Source |\n|---|---|---|---|\n"
    return _TABLE.sub(lambda found: found[1] + header + "".join(map(_line, METRICS[found[2]].values())), page)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
