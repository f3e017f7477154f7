"""Log loss, from the probability that each row gave its true class."""

import numpy as np

from evalsure.stats.arrays import Floats
from evalsure.stats.estimators.average import Average
from evalsure.stats.results import Caveat
from evalsure.stats.samples import Sample

DEFAULT_EPS = 2.0**-52


def log_loss(of_true_class: Floats, eps: float, sample: Sample) -> Average:
    """The mean of −ln p (Good, 1952), with p clipped to [`eps`, 1 − `eps`]."""
    clipped = Caveat(
        "clipped",
        "a true class got a probability below eps, which was raised to eps, so the value depends on eps and "
        "may really be infinite. Smooth or recalibrate the probabilities.",
    )
    is_clipped = ((of_true_class < eps) & sample.has_mass).any()
    losses = -np.log(np.clip(of_true_class, eps, 1 - eps))
    return Average(losses, sample, subject="log losses", caveats=(clipped,) if is_clipped else ())
