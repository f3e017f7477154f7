"""What every metrics route does: pick the metrics, give each an interval, and repeat it on each slice."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Protocol, Self, TypeVar

import numpy as np

from evalsure.stats.arrays import Floats, Ints, common_length
from evalsure.stats.errors import InvalidInputError, TooLargeError, list_some, quote
from evalsure.stats.intervals.bootstrap import percentile_interval, replicates
from evalsure.stats.intervals.interval import Interval, IntervalName
from evalsure.stats.labels import Label, Labels
from evalsure.stats.metrics.definition import Metric, explained, undefined_estimate
from evalsure.stats.metrics.statistic import Statistic
from evalsure.stats.parallel import map_in_threads
from evalsure.stats.results import Caveat, Caveats, Estimate, distinct
from evalsure.stats.sample import Sample

# Below these many rows threads don't pay; above, each one's scratch arrays take too much memory.
_THREADED_ROWS = range(50_000, 2_000_000)
# Percentiles need every replicate at once.
_MAX_REPLICATES = 20_000_000


class Rows(Protocol):
    @property
    def sample(self) -> Sample: ...

    def take(self, rows: Ints) -> Self: ...

    def condensed(self) -> Self:
        """Fewer or better ordered rows that give the same statistics; none is idle unless all are."""


Data = TypeVar("Data", bound=Rows)


@dataclass(frozen=True, kw_only=True)
class Options:
    """What all metrics functions take besides their columns."""

    groups: Labels | None = None
    counts: Floats | None = None
    weights: Floats | None = None
    slices: Mapping[str, Labels] | None = None
    metrics: Sequence[str] | None = None
    confidence: float = 0.95
    interval: IntervalName = "auto"
    n_resamples: int = 2000
    seed: int = 0

    @property
    def tail(self) -> float:
        return (1 - self.confidence) / 2

    def sample_of(self, **columns: Floats | Labels | None) -> Sample:
        n_rows = common_length(
            **columns, groups=self.groups, counts=self.counts, weights=self.weights, slices=self.slices
        )
        return Sample.of(n_rows, counts=self.counts, weights=self.weights, groups=self.groups)


DEFAULTS = Options()


@dataclass(frozen=True)
class SliceMetrics:
    by: str
    slice: Label
    n: int
    metrics: dict[str, Estimate]
    warnings: Caveats


@dataclass(frozen=True)
class Evaluation:
    n: int
    metrics: dict[str, Estimate]
    slices: list[SliceMetrics]
    warnings: Caveats

    def with_warnings(self, *more: Caveat) -> Self:
        return replace(self, warnings=(*self.warnings, *more))


def without_absent_rows(data: Data) -> tuple[Data, Ints | None]:
    """A row with a count of 0 didn't occur. Also gives the rows that are kept, unless that is all."""
    counts = data.sample.counts
    if counts is None or counts.all():
        return data, None
    rows = np.flatnonzero(counts)
    return data.take(rows), rows


def without_idle_rows(data: Data) -> Data:
    """A row with no weight says nothing: it may not set a scale, overflow, or make equal weights unequal."""
    sample = data.sample
    if (sample.counts is None and sample.weights is None) or sample.has_mass.all() or not sample.total_mass:
        return data
    return data.take(np.flatnonzero(sample.has_mass))


def slice_rows(
    slices: Mapping[str, Labels] | None, kept: Ints | None = None
) -> Iterator[tuple[str, Label, Ints]]:
    """Each column's name, each of its labels and that label's rows, among the `kept` ones."""
    for by, column in sorted((slices or {}).items()):
        labels = column if kept is None else column.take(kept)
        order = np.argsort(labels.codes.astype(np.min_scalar_type(labels.n_levels)), kind="stable")
        for name, rows in zip(
            labels.names, np.split(order, np.cumsum(np.bincount(labels.codes))[:-1]), strict=True
        ):
            yield by, name, rows


def evaluate(
    data: Data, catalogue: Sequence[Metric[Data]], options: Options, *, condensed: Data | None = None
) -> Evaluation:
    chosen = _choose(catalogue, options.metrics, data)
    if options.interval == "bootstrap" and options.n_resamples * len(chosen) > _MAX_REPLICATES:
        raise TooLargeError(
            f"n_resamples times {len(chosen)} metrics is past the limit of {_MAX_REPLICATES:,} replicates. "
            "Lower n_resamples, or name fewer metrics."
        )
    data, kept = without_absent_rows(data)
    estimates, warnings = _estimate_all(condensed or data.condensed(), chosen, options)
    slices = []
    for by, name, rows in slice_rows(options.slices, kept):
        part = data.take(rows)
        slices.append(
            SliceMetrics(by, name, part.sample.n, *_estimate_all(part.condensed(), chosen, options))
        )
    in_slices = explained(
        (f"slice {quote(part.by)} = {quote(part.slice)}", Caveat(code, "see the slice's own warnings."))
        for part in slices
        for code in dict.fromkeys(caveat.code for caveat in part.warnings)
    )
    return Evaluation(data.sample.n, estimates, slices, (*warnings, *in_slices))


def _choose(catalogue: Sequence[Metric[Data]], names: Sequence[str] | None, data: Data) -> list[Metric[Data]]:
    if names is None:
        return [metric for metric in catalogue if metric.applies(data)]
    if not names:
        raise InvalidInputError("metrics", "metrics is empty. Name one, or leave it out to get all.")
    known = {metric.name: metric for metric in catalogue}
    for index, name in enumerate(names):
        if name not in known:
            nearest = get_close_matches(name[:40], known, n=len(known), cutoff=0)
            message = f"This route has no metric {quote(name)}. Use one of {list_some(nearest)}."
            raise InvalidInputError(("metrics", index), message)
        if not known[name].applies(data):
            raise InvalidInputError(("metrics", index), f"{name} needs {known[name].needs}, or leave it out.")
    return [metric for metric in catalogue if metric.name in names]


def _estimate_all(
    data: Data, metrics: Sequence[Metric[Data]], options: Options
) -> tuple[dict[str, Estimate], Caveats]:
    sample = data.sample
    if sample.total_mass == 0:
        nothing = undefined_estimate(options.confidence)
        reason = Caveat("undefined", "Every row here has a weight of 0, so no metric is defined.")
        return {metric.name: nothing for metric in metrics}, (reason,)
    bootstrapped = _bootstrap(data, metrics, options) if options.interval == "bootstrap" else {}

    estimates: dict[str, Estimate] = {}
    findings: dict[str, Caveats] = {}
    fitted: list[str] = []

    def estimate(metric: Metric[Data]) -> None:
        statistic = metric.statistic(data)
        if chosen := bootstrapped.get(metric.name) or _closed_form(statistic, options):
            fitted.append(metric.name)
        estimates[metric.name], findings[metric.name] = metric.estimate(statistic, options.confidence, chosen)

    # The first metric fills the caches that the others share.
    estimate(metrics[0])
    if sample.n_rows in _THREADED_ROWS:
        map_in_threads(estimate, metrics[1:])
    else:
        for metric in metrics[1:]:
            estimate(metric)
    names = [metric.name for metric in metrics]
    warnings = [
        *sample.caveats(),
        *explained(((name, found) for name in names for found in findings[name]), at_most=len(names)),
    ]
    if options.interval not in ("auto", "bootstrap") and not fitted:
        message = (
            f'interval "{options.interval}" fits none of these metrics on these rows, so they keep their '
            "default. clopper_pearson and wilson fit proportions, t fits means, and delong fits roc_auc."
        )
        warnings.append(Caveat("interval_unused", message))
    return {name: estimates[name] for name in names}, distinct(warnings)


def _is_defined(statistic: Statistic) -> bool:
    return statistic.value is not None and math.isfinite(statistic.value)


def _closed_form(statistic: Statistic, options: Options) -> Interval | None:
    if options.interval in ("auto", "bootstrap") or not _is_defined(statistic):
        return None
    return statistic.closed_form(options.interval, statistic.value or 0.0, options.tail)


def _bootstrap(data: Data, metrics: Sequence[Metric[Data]], options: Options) -> dict[str, Interval]:
    # A statistic may resample a coarser sample of its own, which is faster and has the same distribution.
    by_sample: dict[Sample, dict[str, Statistic]] = {}
    for metric in metrics:
        statistic = metric.statistic(data)
        if _is_defined(statistic):
            statistic = statistic.for_resampling()
            by_sample.setdefault(statistic.sample, {})[metric.name] = statistic
    intervals: dict[str, Interval] = {}
    for sample, statistics in by_sample.items():
        functions = [statistic.resampled for statistic in statistics.values()]
        values = replicates(functions, sample, n_resamples=options.n_resamples, seed=options.seed)
        intervals |= {
            name: percentile_interval(column, options.tail)
            for name, column in zip(statistics, values.T, strict=True)
        }
    return intervals
