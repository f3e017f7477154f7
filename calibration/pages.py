"""The published study: a page for each part, and an overview that is read from those pages."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibration.study import ALLOWANCE, ROOT, TRIALS, Finding, Section, table

PAGES = ROOT / "docs" / "calibration"
_INTRODUCTION = f"""# Calibration

Does a 95% interval cover the truth 95% of the time? `make calibration` measures it, and writes these pages.
The study is seeded, knows the truth in every scenario, and goes through the functions that answer the
routes, with {TRIALS:,} trials per scenario unless a part says otherwise. Figures are percentages, ± one
Monte Carlo standard error. A target counts as missed when a figure is beyond it by more than {ALLOWANCE:g}
such errors. `make test` runs a few scenarios of each part on fewer trials."""
_HEADING = """# {title}

Part of the [calibration study](../calibration.md). Rows: {rows}. That miss a target: {missed}.
`make calibration ARGS={name}` writes this page."""
_READ_HEADING = re.compile(r"# (.+)\n\n.* Rows: (\d+)\. That miss a target: (\d+)\.")


def write_page(name: str, section: Section[Any], rows: Sequence[Finding], folder: Path = PAGES) -> None:
    missed = sum(not row.holds for row in rows)
    heading = _HEADING.format(title=section.title, rows=len(rows), missed=missed, name=name)
    files = section.attachments(rows) if section.attachments else {}
    folder.mkdir(exist_ok=True)
    for file, content in {f"{name}.md": f"{heading}\n\n{section.describe(rows)}\n".encode(), **files}.items():
        (folder / file).write_bytes(content)


def overview(folder: Path = PAGES) -> str:
    lines = []
    for page in folder.glob("*.md"):
        heading = _READ_HEADING.match(page.read_text("utf-8"))
        if not heading:
            raise ValueError(f"{page} doesn't begin as a page of the study does. Run its part again.")
        title, rows, missed = heading.groups()
        lines.append([f"[{title}]({folder.name}/{page.name})", rows, missed])
    return f"{_INTRODUCTION}\n\n{table(['Part', 'Rows', 'That miss a target'], sorted(lines))}\n"


def write_overview() -> None:
    PAGES.with_suffix(".md").write_text(overview(), "utf-8")
