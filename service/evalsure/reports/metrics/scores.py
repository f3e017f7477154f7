"""The HTML report of score metrics."""

from evalsure.reports.metrics.estimates import metrics_page
from evalsure.reports.page import Page, Section
from evalsure.reports.plots.curves import calibration_plot, precision_recall_plot, roc_plot
from evalsure.reports.text import shortened
from evalsure.schemas.metrics import Curves, ScoresRequest, ScoresResult


def build(request: ScoresRequest, result: ScoresResult) -> Page:
    facts = [("Positive class", shortened(result.pos_label, 40))]
    curves = result.curves or Curves(roc=None, precision_recall=None, calibration=None)
    return metrics_page(request, result, "Scores", facts, _curves(curves))


def _curves(curves: Curves) -> Section:
    plots, captions, missing = [], [], []
    if curves.roc:
        plots.append(roc_plot(curves.roc))
        captions.append("The farther ROC rises above the diagonal, the better the scores rank the rows.")
    else:
        missing.append("ROC needs rows of both classes.")
    if curves.precision_recall:
        plots.append(precision_recall_plot(curves.precision_recall))
    else:
        missing.append("Precision and recall need a positive row.")
    if curves.calibration:
        plots.append(calibration_plot(curves.calibration))
        captions.append("Calibrated probabilities lie on the diagonal, within their intervals.")
    else:
        missing.append("Calibration needs scores between 0 and 1.")
    return Section("Curves", " ".join(captions), plots, " ".join(["Not drawn:", *missing]) if missing else "")
