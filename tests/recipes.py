"""The code of docs/large-data.md, and rows to run it on."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.docs.manual import blocks


def code_blocks(language):
    return [block.code for block in blocks("docs/large-data.md", language)]


def predictions(n):
    rng = np.random.default_rng(5)
    truth = (rng.random(n) < 0.3).astype(int)
    old, new = (expit(2 * truth - 1.5 + rng.normal(0, noise, n)) for noise in (1.1, 1))
    labels = {"old": (old > 0.5).astype(int), "new": (new > 0.5).astype(int)}
    return pd.DataFrame(
        {"y_true": truth, **labels, "score": new, "region": rng.choice(["north", "south"], n)}
    )
