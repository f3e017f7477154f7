"""The two pictures of a heavy tail."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evalsure.reports.page import Plot
from evalsure.reports.plots import canvas
from evalsure.schemas.checks import RunningMoments, TailsResult


def running_plots(running: RunningMoments) -> list[Plot]:
    paths: dict[str, Sequence[float | None]] = {
        "Running standard deviation": running.std,
        "Running mean": running.mean,
    }
    return [
        canvas.panel(title, partial(_draw_running, title, running.n, path)) for title, path in paths.items()
    ]


def hill_plot(result: TailsResult) -> Plot:
    return canvas.responsive("Hill plot", partial(_draw_hill, result))


def _draw_running(
    title: str, n: Sequence[int], path: Sequence[float | None], figure: Figure, width: int
) -> None:
    unit, suffix = canvas.drawing_unit(path)
    axes = canvas.titled_axes(figure, width, 260, title + suffix)
    marker = "o" if len(n) < 30 else ""
    axes.plot(n, np.array(path, float) / unit, color=canvas.BLUE, linewidth=1.8, marker=marker, markersize=4)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlim=(0, None), xlabel="Rows so far")


def _draw_hill(result: TailsResult, figure: Figure, width: int) -> None:
    axes = canvas.add_axes(figure, width, 280, (10, 14, 46, 50))
    index, path = result.tail_index, np.array(result.hill.tail_index)
    top = 1.25 * min(max(3.2, float(np.quantile(path, 0.9)), index.value or 0), 1e6)
    axes.set(xscale="log", ylim=(0, top), xlabel="Largest values used", ylabel="Tail index")
    canvas.label_log_axis(axes.xaxis)
    axes.grid(True)
    axes.axhspan(0, 2, color=canvas.ORANGE, alpha=0.07, linewidth=0)
    for level, words in ((2, "below 2: no variance"), (1, "below 1: no mean")):
        axes.axhline(level, color=canvas.ORANGE, linewidth=1, dashes=(4, 3))
        if level == 2 or top < 12:
            axes.annotate(
                words,
                (1, level),
                (-4, 5),
                ha="right",
                bbox=canvas.BACKDROP,
                xycoords=axes.get_yaxis_transform(),
                textcoords="offset points",
                color=canvas.ORANGE,
            )
    axes.plot(result.hill.k, np.minimum(path, 2 * top), color=canvas.BLUE, linewidth=1.8)
    if result.k is not None and index.value is not None:
        ends = [index.lower or 0, min(index.upper or 2 * top, 2 * top)]
        axes.plot([result.k] * 2, ends, color=canvas.INK, linewidth=2)
        axes.plot(result.k, index.value, "o", color=canvas.INK, markersize=9, mec="white")
