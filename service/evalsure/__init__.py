"""evalsure says how far to trust a model evaluation."""

__version__ = "0.1.0"
