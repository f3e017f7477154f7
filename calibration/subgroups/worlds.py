"""Rows in slices whose true gaps are known. Each world gives a request, and each slice's true value."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from evalsure.stats.labels import Labels

World = Callable[[np.random.Generator], dict]
"""From a generator to the arguments of `gaps`. `truth` holds each slice's value where they differ."""


def _slices(sizes: Sequence[int]) -> np.ndarray:
    return np.repeat(np.arange(len(sizes)), sizes)


def _request(
    random: np.random.Generator, part: np.ndarray, truth: Sequence[float] = (), **columns: object
) -> dict:
    """Shuffled, since sorted rows would warn `dependent_rows`."""
    order, request = random.permutation(len(part)), {}
    for name, column in {"slice": part, **columns}.items():
        request[name] = column[order] if isinstance(column, np.ndarray) else column
        if name in ("slice", "groups", "tasks") or (name.startswith("y_") and column.dtype == bool):
            request[name] = Labels.of(request[name])
    direction = {"higher_is_better": True} if "values" in columns else {}
    # Any one slice is the reference, so that a true gap is a plain difference.
    against = {"reference": 0, "truth": truth} if len(set(truth)) > 1 else {}
    return {"slices": {"slice": request.pop("slice")}, **request, **direction, **against}


def hits(sizes: Sequence[int], rates: Sequence[float], *, weighted: bool = False) -> World:
    def draw(random: np.random.Generator) -> dict:
        part, truth = _slices(sizes), np.resize(rates, len(sizes))
        weights = {"weights": random.lognormal(size=len(part))} if weighted else {}
        return _request(random, part, truth, values=(random.random(len(part)) < truth[part]) * 1.0, **weights)

    return draw


SHAPES = {
    "normal": lambda random, n: 1 + random.normal(size=n),
    "exponential": lambda random, n: random.exponential(size=n),
    "lognormal": lambda random, n: random.lognormal(-0.5, size=n),
    "ratings": lambda random, n: random.choice([0.2, 0.6, 0.8, 1], n, p=[0.04, 0.06, 0.2, 0.7]),
}


def scores(shape: str, sizes: Sequence[int], scales: Sequence[float] = (1,), **fields: object) -> World:
    """The first three shapes have mean 1, so a slice's mean is its scale."""

    def draw(random: np.random.Generator) -> dict:
        part, truth = _slices(sizes), np.resize(scales, len(sizes))
        return _request(random, part, truth, values=SHAPES[shape](random, len(part)) * truth[part], **fields)

    return draw


def predictions(metric: str, sizes: Sequence[int], kind: str, prevalence: float = 0.3) -> World:
    def draw(random: np.random.Generator) -> dict:
        part = _slices(sizes)
        truth, noise = random.random(len(part)) < prevalence, random.normal(size=len(part))
        score = special.expit(2 * truth - 1 + noise)
        if kind == "numbers":
            truth = 2 * random.normal(size=len(part))
        column = {"labels": score > 0.5, "scores": score, "numbers": truth + noise}[kind]
        return _request(random, part, metric=metric, y_true=truth, y_pred=column)

    return draw


def clustered(
    n_groups: int, size: int, shares: Sequence[float], correlation: float, *, spanning: bool, rate: float = 0
) -> World:
    """With `spanning`, each group has rows in any slice, and half of what they share is by slice."""

    def draw(random: np.random.Generator) -> dict:
        group, k = np.repeat(np.arange(n_groups), size), len(shares)
        part = np.resize(
            _slices(np.round(np.multiply(shares, size if spanning else n_groups)).astype(int)), len(group)
        )
        part = part if spanning else part[group]
        shared = (random.normal(size=(n_groups, 1)) * 3 + random.normal(size=(n_groups, k))) / np.sqrt(10)
        latent = np.sqrt(correlation) * shared[group, part] + np.sqrt(1 - correlation) * random.normal(
            size=len(group)
        )
        return _request(
            random, part, values=(latent < special.ndtri(rate)) * 1.0 if rate else latent, groups=group
        )

    return draw


def drifting(n_times: int, k: int, persistence: float, *, periods: bool) -> World:
    """The slices are consecutive `periods` of one series, or else series that run side by side."""

    def draw(random: np.random.Generator) -> dict:
        from scipy.signal import lfilter

        series = lfilter([1], [1, -persistence], random.normal(size=(k + 1, n_times + 100)))[:, 100:]
        if periods:
            return _request(
                random, np.arange(n_times) * k // n_times, values=series[0], times=np.arange(n_times)
            )
        values, times = (2 * series[0] + series[1:]).ravel(), np.tile(np.arange(n_times), k)
        return _request(random, _slices([n_times] * k), values=values, times=times)

    return draw


def in_tasks(sizes: Sequence[int]) -> World:
    """Slices differ in their mix of an easy and a hard task, which averaging over tasks takes out."""

    def draw(random: np.random.Generator) -> dict:
        part = _slices(sizes)
        is_hard = random.random(len(part)) < np.linspace(0.25, 0.75, len(sizes))[part]
        values = (random.random(len(part)) < np.where(is_hard, 0.5, 0.9)) * 1.0
        return _request(random, part, values=values, tasks=is_hard)

    return draw


def crossed(n: int, levels: int, shape: str) -> World:
    def draw(random: np.random.Generator) -> dict:
        values = SHAPES[shape](random, n) if shape in SHAPES else (random.random(n) < 0.95) * 1.0
        slices = {name: Labels.of(random.zipf(1.5, n) % levels) for name in "ab"}
        return {"values": values, "higher_is_better": True, "slices": slices, "cross": True}

    return draw
