"""Each metric's CPU time on 1,000,000 rows under every design, and its cost estimate beside that time."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import data
from evalsure.pipeline.jobs import respond
from evalsure.routers import OPERATIONS
from evalsure.stats.labels import Labels
from evalsure.stats.metrics.definition import Metric
from evalsure.stats.metrics.registry import METRICS

DESIGNS = ("rows", "weights", "groups", "times", "tasks")
TIMES_HEADER = ["CPU seconds on 1,000,000 rows", *DESIGNS, "`compare`, two models", "Against 100,000 rows"]
COSTS_HEADER = [
    "ns per unit of cost",
    "100,000 rows",
    "30 tasks",
    "Bootstrap",
    "`compare`",
    "Its tasks",
]

_MILLION = 1_000_000
_OPERATIONS = {operation.path: operation for operation in OPERATIONS.values()}


def _metrics() -> Iterator[tuple[str, Metric[Any]]]:
    """Those of one row each. `ranking` has the metrics of queries."""
    for route in ("classification", "scores", "probabilities", "regression", "mean"):
        for metric in METRICS[route].values():
            if not {"queries", "train_risk"} & {*metric.reads}:
                yield route, metric


def _columns(route: str, n_rows: int, seed: int = 0) -> dict[str, Any]:
    if route == "mean":
        return {"values": data.numbers(n_rows, seed)["y_pred"]}
    if route == "regression":
        return data.numbers(n_rows, seed)
    if route == "probabilities":
        columns = data.probabilities(n_rows, 5)
        return columns | {"y_true": Labels.of(columns["y_true"]), "labels": list(range(5))}
    columns = data.scores(n_rows, seed) if route == "scores" else data.labels(n_rows, 5, seed)
    return {name: Labels.of(one) if one.dtype.kind == "i" else one for name, one in columns.items()}


def _fields(metric: Metric[Any], design: str, n_rows: int, n_tasks: int) -> dict[str, Any]:
    rng = np.random.default_rng(9)
    makers = {
        "at": lambda: 0.2,
        "pos_label": lambda: 1,
        "costs": lambda: (1 - np.eye(5)).tolist(),
        "denominators": lambda: rng.uniform(1, 30, n_rows),
        "weights": lambda: rng.lognormal(size=n_rows),
        "groups": lambda: Labels.of(rng.integers(n_rows // 10, size=n_rows)),
        "times": lambda: rng.permutation(n_rows) * 1.0,
        "tasks": lambda: Labels.of(rng.permutation(n_rows) % n_tasks),
    }
    return {name: makers[name]() for name in (*metric.fields, design) if name in makers}


def _measure(
    route: str,
    metric: Metric[Any],
    design: str,
    n_rows: int,
    *,
    n_tasks: int = 5,
    paired: bool = False,
    **more: Any,
) -> tuple[float, float]:
    """CPU seconds from a validated request to its JSON, and the nanoseconds of each unit of its cost."""
    columns, operation = (
        _columns(route, n_rows),
        _OPERATIONS["/v1/compare" if paired else f"/v1/metrics/{route}"],
    )
    body = columns | {"metrics": [metric.name]}
    if paired:
        field = list(columns)[-1]
        models = {"a": columns.pop(field), "b": _columns(route, n_rows, 1)[field]}
        body = columns | {"models": models, "metric": metric.name, "baseline": "a"}
        body |= {"higher_is_better": True} if metric.higher_is_better is None else {}
    request = operation.request.model_validate(body | _fields(metric, design, n_rows, n_tasks) | more)
    with threadpool_limits(1):
        started = time.process_time()
        respond(operation, request, "json")
        seconds = time.process_time() - started
    return seconds, 1e9 * seconds / operation.cost(request).resampled_rows


def times() -> Iterator[list[str]]:
    for route, metric in _metrics():
        if not metric.is_default:
            tenth = min(_measure(route, metric, "rows", _MILLION // 10)[0] for _ in range(2))
            seconds = [_measure(route, metric, design, _MILLION)[0] for design in DESIGNS]
            seconds += [_measure(route, metric, "rows", _MILLION, paired=True)[0]]
            yield [f"`{metric.name}`", *(f"{one:.2f}" for one in seconds), f"{seconds[0] / tenth:.0f}×"]


def costs() -> Iterator[list[str]]:
    """Each cell is the range over the designs."""
    for route, metric in _metrics():
        cells: list[tuple[tuple[str, ...], int, dict[str, Any]]] = [
            (DESIGNS, 100_000, {}),
            (("tasks",), 1500, {"n_tasks": 30}),
            (("rows", "weights", "groups"), 5000, {"interval": "bootstrap", "n_resamples": 400}),
        ]
        if route != "probabilities" and metric.is_comparable:
            cells += [
                (DESIGNS[:3], 50_000, {"paired": True}),
                (("tasks",), 500, {"n_tasks": 10, "paired": True}),
            ]
        found = (
            [_measure(route, metric, design, n_rows, **more)[1] for design in designs]
            for designs, n_rows, more in cells
        )
        ranges = [f"{min(each):.1f} to {max(each):.1f}" if each[1:] else f"{each[0]:.1f}" for each in found]
        yield [f"{route}: `{metric.name}`", *ranges, *[""] * (len(COSTS_HEADER) - 1 - len(ranges))]
