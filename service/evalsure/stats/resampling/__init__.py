"""Row indices for hold-out, cross-validation, the bootstrap and forecasting.

A seed gives the same indices in every release and on every platform. So all draws come from
`numpy.random.RandomState`, whose stream is frozen; sorts are stable; and no choice rests on a
floating-point sum whose order NumPy or BLAS is free to pick. The tests pin the outputs.
"""

from evalsure.stats.resampling.bootstrap import bootstrap_splits
from evalsure.stats.resampling.holdout import holdout_splits
from evalsure.stats.resampling.kfold import kfold_splits
from evalsure.stats.resampling.time_series import time_series_splits

__all__ = ["bootstrap_splits", "holdout_splits", "kfold_splits", "time_series_splits"]
