"""evalsure says how far to trust a model evaluation."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalsure.client import Client, EvalsureError, ProblemError, ServerError

__all__ = ["Client", "EvalsureError", "ProblemError", "ServerError", "__version__"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # On first use, so that `evalsure.stats` and the server load nothing of the client.
    if name in __all__:
        from importlib import import_module

        return getattr(import_module("evalsure.client"), name)
    raise AttributeError(f"module 'evalsure' has no attribute {name!r}")
