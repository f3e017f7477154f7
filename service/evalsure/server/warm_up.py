"""Loading the heavy libraries once the server is listening, so that no request has to."""

import contextlib
from collections.abc import Callable
from functools import partial
from importlib import import_module

COMPUTING_MODULES = ("scipy.optimize", "scipy.stats", "scipy.spatial", "scipy.integrate", "scipy.sparse")
_FILE_AND_PLOT_MODULES = (
    "pyarrow.csv",
    "pyarrow.compute",
    "pyarrow.parquet",
    "jinja2",
    "matplotlib.figure",
    "matplotlib.backends.backend_svg",
)


def load_computing_modules() -> None:
    for name in COMPUTING_MODULES:
        import_module(name)


def worker_steps() -> list[Callable[[], None]]:
    """Short steps, between which a worker looks for an order."""
    return [partial(_try_import, name) for name in (*COMPUTING_MODULES, *_FILE_AND_PLOT_MODULES)]


def _try_import(name: str) -> None:
    # Under a tight memory cap, the request that needs the module is the one to hear of it.
    with contextlib.suppress(ImportError, MemoryError):
        import_module(name)
