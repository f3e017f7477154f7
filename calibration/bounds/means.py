"""Bounds on a mean: at a fixed n, and under continuous looking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import stats

from calibration.bounds.findings import DELTA, BoundFinding, mean_width, misses
from calibration.study import Cell, Rate
from evalsure.stats.bounds import mean_bound, sequential_bound

FIXED, LOOKING = "fixed", "looking"
FIRST_LOOK = 30


@dataclass(frozen=True)
class Losses:
    name: str
    mean: float
    draw: Callable[[np.random.Generator, tuple[int, int]], np.ndarray]
    is_binary: bool = False


def coin(p: float) -> Losses:
    return Losses(f"0/1, mean {p}", p, lambda rng, shape: 1.0 * (rng.random(shape) < p), is_binary=True)


SKEWED = Losses("beta(2, 18)", 0.1, lambda rng, shape: rng.beta(2, 18, shape))
SORTED = Losses("uniform, sent sorted", 0.5, lambda rng, shape: np.sort(rng.random(shape)))
RARE_DISASTER = Losses(
    "under 0.1, but 1 in 1% of rows",
    0.99 * 0.05 + 0.01,
    lambda rng, shape: np.where(rng.random(shape) < 0.01, 1.0, rng.random(shape) / 10),
)


def _ends(samples: np.ndarray, method: str) -> np.ndarray:
    found = (mean_bound(values, method=method, delta=DELTA) for values in samples)
    return np.array([(bound.lower, bound.upper) for bound in found])


def _running_t(samples: np.ndarray) -> np.ndarray:
    """The t interval's two ends after each value from the second on."""
    n = np.arange(2, samples.shape[1] + 1)
    means, squares = (np.cumsum(power, axis=1)[:, 1:] / n for power in (samples, samples**2))
    reach = stats.t.isf(DELTA / 2, n - 1) * np.sqrt(np.maximum(squares - means**2, 0) / (n - 1))
    return np.stack([means - reach, means + reach], axis=-1).clip(0, 1)


def at_fixed_n(losses: Losses, n: int, rng: np.random.Generator, trials: int) -> list[BoundFinding]:
    samples = losses.draw(rng, (trials, n))
    methods = ["hoeffding", "kl", "empirical_bernstein", "betting", *["binomial"] * losses.is_binary]
    ends = {method: _ends(samples, method) for method in methods} | {"t": _running_t(samples)[:, -1]}
    scenario, unit = f"{losses.name}, n = {n:,}", mean_width(ends["hoeffding"])
    return [
        BoundFinding(FIXED, scenario, name, misses(found, losses.mean), mean_width(found) / unit, name != "t")
        for name, found in ends.items()
    ]


def while_looking(losses: Losses, n: int, rng: np.random.Generator, trials: int) -> list[BoundFinding]:
    samples = losses.draw(rng, (trials, n))
    found = [sequential_bound(values, delta=DELTA) for values in samples]
    # The last bounds are the intersection of all earlier ones, unless that became empty.
    ever_missed = [bool(b.contradicted_at) or not b.lower <= losses.mean <= b.upper for b in found]
    width = np.mean([b.upper - b.lower for b in found if not b.contradicted_at])
    looks = _running_t(samples)[:, FIRST_LOOK - 2 :]
    t_missed = ((losses.mean < looks[..., 0]) | (losses.mean > looks[..., 1])).any(axis=1)
    unit = mean_width(_ends(samples, "hoeffding"))
    row = partial(BoundFinding, LOOKING, f"{losses.name}, up to n = {n:,}")
    return [
        row("sequential", Rate.of(ever_missed), float(width) / unit),
        row(f"t, from n = {FIRST_LOOK}", Rate.of(t_missed), mean_width(looks[:, -1]) / unit, is_ours=False),
    ]


CELLS = [
    *(
        Cell(f"{losses.name}, n = {n}", partial(at_fixed_n, losses, n), quick=n == 100)
        for losses, sizes in (
            (coin(0.5), (20, 1000)),
            (coin(0.02), (100, 1000)),
            (SKEWED, (20, 300, 3000)),
            (RARE_DISASTER, (100, 1000)),
            (SORTED, (300,)),
        )
        for n in sizes
    ),
    *(
        Cell(f"looking at {losses.name}, n = {n}", partial(while_looking, losses, n), quick=n == 50)
        for losses, n in ((coin(0.5), 50), (coin(0.5), 1000), (coin(0.02), 300), (SKEWED, 100))
    ),
]
