"""Precision, recall and F1 of every class, all at once."""

from dataclasses import dataclass

import numpy as np

from evalsure.stats.arrays import Floats
from evalsure.stats.errors import quote
from evalsure.stats.intervals.bootstrap import Resamples, percentile_interval, replicates
from evalsure.stats.labels import Label
from evalsure.stats.metrics.confusion import Predictions, Tallies
from evalsure.stats.metrics.definition import explained
from evalsure.stats.metrics.evaluation import Options
from evalsure.stats.metrics.proportion import Shares
from evalsure.stats.metrics.transformed import f1_of_jaccard, f1_slope
from evalsure.stats.results import Caveat, Caveats, Estimate

# Every replicate of every class is held at once; past this many the classes keep their exact intervals.
_MAX_BOOTSTRAPPED = 2_000_000


@dataclass(frozen=True)
class ClassMetrics:
    label: Label
    support: float
    precision: Estimate
    recall: Estimate
    f1: Estimate


def _trials(tallies: Tallies) -> tuple[Floats, Floats, Floats]:
    """The denominators of precision, recall and the Jaccard index."""
    return tallies.predicted(), tallies.true(), tallies.involved()


def per_class(
    data: Predictions, support: list[float], options: Options
) -> tuple[list[ClassMetrics], Caveats]:
    sample, units = data.sample, data.unit_tallies
    squares = (None,) * 3 if sample.is_simple else _trials(data.tally_units(sample.row_weight**2).added)
    occurrences = sample.unit_counts[units.units]
    shares = [
        Shares(data.n_classes, units.classes, units.added.tp, trials, occurrences, squared)
        for trials, squared in zip(_trials(units.added), squares, strict=True)
    ]
    bootstrapped = (
        options.interval == "bootstrap" and data.n_classes * options.n_resamples <= _MAX_BOOTSTRAPPED
    )
    draws = np.split(_replicates(data, options), 3, axis=1) if bootstrapped else [None] * 3
    columns = [
        _estimates(share, drawn, options, is_f1=share is shares[2])
        for share, drawn in zip(shares, draws, strict=True)
    ]
    rows = [ClassMetrics(*row) for row in zip(data.classes.names, support, *columns, strict=True)]
    return rows, explained(
        (f"class {quote(row.label)}", finding)
        for row, n_rows in zip(rows, data.row_tallies.true().tolist(), strict=True)
        for finding in _findings(row, n_rows)
    )


def _replicates(data: Predictions, options: Options) -> Floats:
    def all_classes(resamples: Resamples) -> Floats:
        tallies = data.tally(resamples.masses)
        return np.hstack([tallies.tp / trials for trials in _trials(tallies)])

    return replicates([all_classes], data.sample, n_resamples=options.n_resamples, seed=options.seed)


def _estimates(shares: Shares, drawn: Floats | None, options: Options, *, is_f1: bool) -> list[Estimate]:
    values = shares.values
    lower, upper, errors, method = shares.intervals(options.interval, options.tail)
    if is_f1:
        errors = errors * f1_slope(values)
        values, lower, upper = map(f1_of_jaccard, (values, lower, upper))
    if drawn is not None:
        intervals = [
            percentile_interval(column, options.tail)
            for column in (f1_of_jaccard(drawn) if is_f1 else drawn).T
        ]
        lower, upper, errors = np.array(
            [(i.lower, i.upper, i.standard_error) for i in intervals], np.float64
        ).T
        method = intervals[0].method
    table = np.array([values, np.minimum(lower, values), np.maximum(upper, values), errors]).T
    return [
        Estimate(value, low, high, options.confidence, error, "undefined" if value is None else method)
        for value, low, high, error in np.where(np.isnan(table), np.array(None), table).tolist()
    ]


def _findings(row: ClassMetrics, n_rows: float) -> list[Caveat]:
    findings = []
    if n_rows == 1:
        findings.append(
            Caveat("rare_class", "a single true row says almost nothing. Collect more rows of it.")
        )
    if row.precision.value is None:
        findings.append(Caveat("undefined", "never predicted, so its precision is undefined."))
    if row.recall.value is None:
        findings.append(Caveat("undefined", "no true row, so its recall is undefined. Collect rows of it."))
    if any(e.value is not None and e.lower == e.upper for e in (row.precision, row.recall, row.f1)):
        findings.append(
            Caveat("zero_variance", 'an interval has no width, which is too sure. Use interval "auto".')
        )
    return findings
