"""Requests for every operation, grown from its example, so that a new route joins the benchmarks unasked."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from evalsure.operation import Operation
from evalsure.schemas.base import per_row_fields
from evalsure.stats.metrics.registry import METRICS

Body = dict[str, Any]

_COLUMNS = {"models", "y_true", "counts", "groups", "times", "features"}
"""Per-row fields of a request's parts, such as a gate's checks."""


def with_rows(operation: Operation, n_rows: int) -> Body:
    """The example with its rows repeated, and its fractions nudged so that they don't tie."""
    rng, per_row = np.random.default_rng(0), _COLUMNS | per_row_fields(operation.request).keys()

    def grown(value: Any, is_per_row: bool) -> Any:
        if isinstance(value, dict):
            return {name: grown(inner, is_per_row or name in per_row) for name, inner in value.items()}
        if not isinstance(value, list):
            return value
        if not is_per_row:
            return [grown(inner, False) for inner in value]
        cells = islice(cycle(value), n_rows)
        return [round(x * rng.uniform(0.9, 1), 5) if isinstance(x, float) and x % 1 else x for x in cells]

    return grown(operation.upload_example, False)


def variants(operation: Operation, n_rows: int, *, crossed: bool = True) -> Iterator[tuple[str, Body]]:
    """Each choice of each option under each design, by name. The operation refuses some of them.

    Unless `crossed`, a design gets only the default options.
    """
    body, fields = with_rows(operation, n_rows), operation.request.model_fields
    if "n" in operation.example:
        yield f"n={n_rows:,}", {**operation.example, "n": n_rows}
    options = [option for option in _options(operation, body) if option.keys() <= fields.keys()]
    for design in _designs(n_rows):
        if design.keys() <= per_row_fields(operation.request).keys():
            for option in options if crossed or not design else options[:1]:
                chosen = [
                    *design,
                    *(
                        name if len(str(x)) > 30 else f"{name}={x}"
                        for name, x in option.items()
                        if x is not None
                    ),
                ]
                yield " ".join([f"{n_rows:,} rows", *chosen]), body | design | option


def _designs(n_rows: int) -> list[Body]:
    rows = range(n_rows)
    return [
        {},
        {"groups": [row // 3 for row in rows]},
        {"times": list(rows)},
        {"weights": [1 + row % 7 for row in rows]},
        {"tasks": [row * 2 // n_rows for row in rows]},
        {"slices": {"half": [row * 2 // n_rows for row in rows]}},
    ]


def _options(operation: Operation, body: Body) -> Iterator[Body]:
    yield {}
    n_rows = len(body.get("y_pred", ()))
    if "pos_label" in body:
        for k in (2, 3, 5, 20):
            truth = [row % k for row in range(n_rows)]
            guess = [(label + (row % 3 == 0)) % k for row, label in enumerate(truth)]
            yield {"y_true": truth, "y_pred": guess, "pos_label": None, "counts": None}
    for name, field in operation.request.model_json_schema()["properties"].items():
        for choice in field.get("anyOf", [field]):
            values = [not field.get("default")] if choice.get("type") == "boolean" else choice.get("enum", ())
            yield from ({name: value} for value in values if value != field.get("default"))
    for name, metric in (entry for kind in METRICS.values() for entry in kind.items()):
        if not metric.is_default:
            yield from ({"metrics": [name], "at": at} for at in (None, 0.5))
