"""The code of docs/large-data.md, and rows to run it on."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

PAGE = Path(__file__).parent.parent / "docs" / "large-data.md"


def code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def predictions(n):
    rng = np.random.default_rng(5)
    truth = (rng.random(n) < 0.3).astype(int)
    old, new = (expit(2 * truth - 1.5 + rng.normal(0, noise, n)) for noise in (1.1, 1))
    labels = {"old": (old > 0.5).astype(int), "new": (new > 0.5).astype(int)}
    return pd.DataFrame(
        {"y_true": truth, **labels, "score": new, "region": rng.choice(["north", "south"], n)}
    )
