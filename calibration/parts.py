"""Finding the parts of the study, and running their cells in parallel."""

import hashlib
import pickle
import pkgutil
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from calibration.study import ROOT, Finding, Section

FINISHED_CELLS = ROOT / "build" / "calibration"


def discover() -> list[str]:
    """Every module or package here that defines `SECTION` is a part."""
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    return [name for name in names if hasattr(import_module(f"calibration.{name}"), "SECTION")]


def load(name: str) -> Section[Any]:
    section: Section[Any] = import_module(f"calibration.{name}").SECTION
    return section


def run_cell(name: str, index: int, trials: int, folder: Path) -> tuple[Sequence[Finding], float]:
    """The cell's rows and their CPU seconds, from `folder` if it has them, and else left there."""
    cell = load(name).cells[index]
    kept = kept_at(folder, cell.name, trials)
    if not kept.exists():
        started = time.process_time()
        with threadpool_limits(1):
            rows = cell.run(trials)
        # Renamed once whole, so that an interruption can't leave half a cell.
        unfinished = kept.with_suffix(".unfinished")
        unfinished.write_bytes(pickle.dumps((rows, time.process_time() - started)))
        unfinished.replace(kept)
    return pickle.loads(kept.read_bytes())


def kept_at(folder: Path, cell_name: str, trials: int) -> Path:
    return folder / f"{hashlib.sha256(cell_name.encode()).hexdigest()[:16]}-{trials}.pickle"


def run_part(
    name: str, chosen: Sequence[int], trials: int, processes: int | None, resume: bool
) -> list[Finding]:
    folder, cells = FINISHED_CELLS / name, load(name).cells
    folder.mkdir(parents=True, exist_ok=True)
    if not resume:
        for index in chosen:
            kept_at(folder, cells[index].name, trials).unlink(missing_ok=True)
    with ProcessPoolExecutor(processes) as pool:
        finished = list(pool.map(partial(run_cell, name, trials=trials, folder=folder), chosen))
    rows = [row for cell_rows, _ in finished for row in cell_rows]
    seconds, missed = sum(seconds for _, seconds in finished), sum(not row.holds for row in rows)
    print(
        f"{name}: {len(chosen)} cells, {missed} of {len(rows)} rows short, {seconds:.0f} CPU s",
        file=sys.stderr,
    )
    return rows
