"""Validation and training loss against complexity."""

from functools import partial

from matplotlib.figure import Figure

from evalsure.reports.page import Plot
from evalsure.reports.plots import canvas
from evalsure.reports.text import short_among
from evalsure.schemas.decisions import SelectResult


def complexity_plot(result: SelectResult) -> Plot:
    return canvas.responsive("Risk against complexity", partial(_draw, result))


def _draw(result: SelectResult, figure: Figure, width: int) -> None:
    wide = width == canvas.WIDE
    axes = canvas.add_axes(
        figure, width, 340 if wide else 390, (20, 250, 46, 70) if wide else (20, 8, 160, 62)
    )
    candidates = sorted(result.candidates, key=lambda c: (c.complexity or 0, c.model))
    x_unit, x_suffix = canvas.drawing_unit(c.complexity for c in candidates)
    unit, suffix = canvas.drawing_unit(
        end for c in candidates for end in (c.risk.lower, c.risk.value, c.risk.upper, c.train_risk)
    )
    x = {c.model: (c.complexity or 0) / x_unit for c in candidates}
    risk = {c.model: c.risk.value / unit for c in candidates if c.risk.value is not None}
    if 1e-30 < 100 * min(x.values()) <= max(x.values()):
        axes.set_xscale("log")
        canvas.label_log_axis(axes.xaxis)
    axes.set(
        xlabel=f"Complexity{x_suffix}",
        ylabel=f"Mean {'score' if result.higher_is_better else 'loss'}{suffix}",
    )
    axes.grid(True)

    spans = [
        (x[c.model], c.risk.lower / unit, c.risk.upper / unit)
        for c in candidates
        if c.risk.lower is not None and c.risk.upper is not None
    ]
    if spans:
        at, lower, upper = zip(*spans, strict=True)
        axes.vlines(at, lower, upper, color=canvas.BLUE, alpha=0.35, linewidth=2.5)
    along = [x[model] for model in risk]
    axes.plot(along, list(risk.values()), "o-", color=canvas.BLUE, markersize=5, label="Validation")
    if trained := {c.model: c.train_risk / unit for c in candidates if c.train_risk is not None}:
        along, losses = [x[model] for model in trained], list(trained.values())
        axes.plot(along, losses, "s--", color=canvas.ORANGE, markersize=4.5, label="Training")
    best = next(c.risk for c in candidates if c.model == result.best)
    if best.value is not None and best.standard_error is not None:
        side, sign = (-1, "−") if result.higher_is_better else (1, "+")
        reach = best.value / unit + side * best.standard_error / unit
        axes.axhline(
            reach, color=canvas.MUTED, linewidth=1, dashes=(1, 3), label=f"Best {sign} one standard error"
        )
    for model, role, marker, size in (
        (result.best, "Best", "o", 13),
        (result.one_standard_error, "Simplest", "D", 15),
    ):
        if model is not None and model in risk:
            label = f"{role}: {short_among(model, risk, 18)}"
            axes.plot(x[model], risk[model], marker, color=canvas.INK, mfc="none", ms=size, label=label)
    place = (1.02, 1) if wide else (-0.2, -0.24)
    axes.legend(loc="upper left", bbox_to_anchor=place, labelspacing=0.8, markerscale=0.8)
