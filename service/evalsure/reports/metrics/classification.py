"""The HTML report of classification metrics."""

import numpy as np

from evalsure.reports.metrics.estimates import digits_for, metrics_page
from evalsure.reports.numbers import amount
from evalsure.reports.page import Column, Page, Row, Section, Table
from evalsure.reports.plots.confusion import Confusion, confusion_plot
from evalsure.reports.text import shortened, visible
from evalsure.schemas.metrics import ClassificationRequest, ClassificationResult, ClassMetrics

_MOST_DRAWN = 20
_MOST_LISTED = 200


def build(request: ClassificationRequest, result: ClassificationResult) -> Page:
    facts = [("Classes", f"{len(result.labels):,}")]
    if result.pos_label is not None:
        facts.append(("Positive class", shortened(result.pos_label, 40)))
    matrix = _matrix(result, "Sums of weights" if request.weights is not None else "Counts")
    classes = [_classes(result)] if result.per_class else []
    return metrics_page(request, result, "Classification", facts, matrix, *classes)


def _matrix(result: ClassificationResult, unit: str) -> Section:
    if result.confusion_matrix is None:
        return Section("Confusion matrix", f"Not drawn: {len(result.labels):,} classes are too many.")
    cells = np.array(result.confusion_matrix, float)
    shares = cells / (cells.max() or 1)
    errors = shares.sum(axis=0) + shares.sum(axis=1) - 2 * shares.diagonal()
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    kept = np.sort(np.argsort(-errors, kind="stable")[:_MOST_DRAWN])
    block = np.ix_(kept, kept)
    confusion = Confusion([visible(result.labels[index]) for index in kept], cells[block], shares[block])
    return Section(
        "Confusion matrix",
        f"{unit} by true and predicted class. The darker a cell, the larger its share of the true class. "
        "Right answers lie on the diagonal.",
        [confusion_plot(confusion)],
        f"Showing the {len(kept)} classes with the most errors, of {len(cells):,}."
        * (len(kept) < len(cells)),
    )


def _classes(result: ClassificationResult) -> Section:
    classes = result.per_class
    if len(classes) > _MOST_LISTED:
        classes = sorted(classes, key=lambda each: (each.f1.value is None, each.f1.value))
    digits = digits_for([each.f1 for each in classes[:_MOST_LISTED]])

    def row(each: ClassMetrics) -> Row:
        estimates = map(digits.estimate, (each.precision, each.recall, each.f1))
        return visible(each.label), amount(each.support), *estimates

    columns = (Column("Class", "name"), *map(Column, ("Support", "Precision", "Recall", "F1")))
    table = Table.of(columns, classes, row, _MOST_LISTED, "the lowest F1 first")
    return Section("Each class", "One class against the rest, with intervals.", table=table)
