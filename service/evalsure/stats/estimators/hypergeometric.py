"""Drawing without replacement: k of a question's attempts, or the first places of tied documents."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from evalsure.stats.arrays import Floats


def chance_of_none(total: ArrayLike, marked: ArrayLike, drawn: ArrayLike) -> Floats:
    """C(n − c, k) / C(n, k): that k draws from n items miss all c marked ones. 0 and 1 come out exactly."""
    n, c, k = np.broadcast_arrays(*(np.asarray(one, np.float64) for one in (total, marked, drawn)))
    chances = (k <= n - c).astype(np.float64)
    is_open = (k <= n - c) & (k > 0) & (c > 0)
    n, c, k = n[is_open], c[is_open], k[is_open]
    chances[is_open] = np.exp(special.betaln(n - k + 1, k) - special.betaln(n - c - k + 1, k))
    return np.asarray(np.minimum(chances, 1.0), np.float64)
