"""Guarantees that hold for any distribution."""
