"""Run the study and write docs/calibration.md: `python -m calibration [SECTION ...]`.

Named sections are run again, and the others come from the last run's rows in build/.
"""

import argparse
import pickle
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from calibration.study import ALLOWANCE, TRIALS, Finding, Section, table

SECTIONS = ("intervals", "significance", "decisions", "bounds", "planning", "checks")
ROOT = Path(__file__).parent.parent
KEPT_ROWS = ROOT / "build" / "calibration"
INTRODUCTION = f"""# Calibration

Does a 95% interval cover the truth 95% of the time? `make calibration` measures it, and writes this page.
The study is seeded, knows the truth in every scenario, and goes through the functions that answer the
routes, with {TRIALS:,} trials per scenario unless a part says otherwise. Figures are percentages, ± one
Monte Carlo standard error. A target counts as missed when a figure is beyond it by more than {ALLOWANCE:g}
such errors. `make test` runs a few scenarios of each part on fewer trials."""


def load(name: str) -> Section[Any]:
    section: Section[Any] = import_module(f"calibration.{name}").SECTION
    return section


def run_cell(task: tuple[str, int, int]) -> tuple[Sequence[Finding], float]:
    name, index, trials = task
    started = time.process_time()
    with threadpool_limits(1):
        rows = load(name).cells[index].run(trials)
    return rows, time.process_time() - started


def run_section(name: str, trials: int, processes: int | None, only: str) -> list[Finding]:
    tasks = [(name, index, trials) for index, cell in enumerate(load(name).cells) if only in cell.name]
    with ProcessPoolExecutor(processes) as pool:
        finished = list(pool.map(run_cell, tasks))
    rows = [row for cell_rows, _ in finished for row in cell_rows]
    seconds, missed = sum(seconds for _, seconds in finished), sum(not row.holds for row in rows)
    print(
        f"{name}: {len(tasks)} cells, {missed} of {len(rows)} rows short, {seconds:.0f} CPU s",
        file=sys.stderr,
    )
    return rows


def write_report() -> None:
    kept = {name: KEPT_ROWS / f"{name}.pickle" for name in SECTIONS}
    if missing := [name for name, path in kept.items() if not path.exists()]:
        print(f"docs/calibration.md is left as it was: first run {', '.join(missing)}.", file=sys.stderr)
        return
    overview, parts = [], []
    for name, path in kept.items():
        section, rows = load(name), pickle.loads(path.read_bytes())
        link = f"[{section.title}](#{section.title.lower().replace(' ', '-')})"
        overview.append([link, len(rows), sum(not row.holds for row in rows)])
        parts += [f"## {section.title}", section.describe(rows)]
        for file, content in (section.attachments(rows) if section.attachments else {}).items():
            (ROOT / "docs" / file).parent.mkdir(exist_ok=True)
            (ROOT / "docs" / file).write_bytes(content)
    summary = table(["Part", "Rows", "That miss a target"], overview)
    (ROOT / "docs" / "calibration.md").write_text(
        "\n\n".join([INTRODUCTION, summary, *parts]) + "\n", "utf-8"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument(
        "--trials", type=int, default=TRIALS, help="other than the default: print, don't keep"
    )
    parser.add_argument("--only", default="", help="cells whose name holds this text: print, don't keep")
    parser.add_argument("--processes", type=int)
    arguments = parser.parse_args()
    KEPT_ROWS.mkdir(parents=True, exist_ok=True)
    for name in arguments.sections:
        rows = run_section(name, arguments.trials, arguments.processes, arguments.only)
        if arguments.only or arguments.trials != TRIALS:
            print(load(name).describe(rows))
        else:
            (KEPT_ROWS / f"{name}.pickle").write_bytes(pickle.dumps(rows))
    if not arguments.only and arguments.trials == TRIALS:
        write_report()


if __name__ == "__main__":
    main()
