from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from evalsure.stats.samples.poisson import PoissonSampler

PATTERNS = np.arange(2**16, dtype=np.uint16).view(np.uint64)
EVERY_PATTERN = SimpleNamespace(bit_generator=SimpleNamespace(random_raw=lambda size: PATTERNS))


def test_all_bit_patterns_together_give_independent_pairs_of_mean_one():
    first, second = PoissonSampler(np.ones(2)).draw(EVERY_PATTERN, 2**16).astype(int).T
    shares = np.bincount(first * 16 + second, minlength=256).reshape(16, 16) / 2**16
    single = stats.poisson.pmf(np.arange(16), 1)
    assert shares == pytest.approx(np.outer(single, single), abs=2**-16)


@pytest.mark.parametrize("mean", [0, 2, 7, 48])
def test_all_bit_patterns_together_give_the_poisson_distribution(mean):
    drawn = PoissonSampler(np.full(2**16, float(mean))).draw(EVERY_PATTERN, 1)
    shares = np.bincount(drawn[0].astype(int), minlength=128) / 2**16
    assert shares == pytest.approx(stats.poisson.pmf(np.arange(128), mean), abs=2**-16)


def test_mixed_means_are_drawn_independently(rng):
    means = np.array([1, 3, 48, 49, 1e12])
    standardised = (PoissonSampler(means).draw(rng, 20_001) - means) / np.sqrt(means)
    assert standardised.mean(axis=0) == pytest.approx(0, abs=0.03)
    assert np.cov(standardised.T) == pytest.approx(np.eye(5), abs=0.05)
