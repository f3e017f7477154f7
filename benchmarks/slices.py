"""What one more slice costs, where each has few rows and its fixed work is all that counts."""

from collections.abc import Iterator

import numpy as np

from benchmarks import data
from benchmarks.calls import Call, measure
from tests.servers import LiveServer

HEADER = ["Work", "Time for each slice", "Peak memory", "Target"]
_ROWS, _SLICES = 50_000, 500


def run() -> Iterator[list[str]]:
    slices = {"part": np.random.default_rng(3).integers(_SLICES, size=_ROWS)}
    with LiveServer() as server:
        for n_classes in (2, 10):
            call = Call.json("metrics/classification", **data.labels(_ROWS, n_classes), slices=slices)
            measured = measure(server, call)
            name = f"All default metrics of {n_classes} classes, in {_SLICES} slices"
            yield [name, f"{1000 * measured.seconds / _SLICES:.1f} ms", f"{measured.peak_mb:,.0f} MB", "2 ms"]
