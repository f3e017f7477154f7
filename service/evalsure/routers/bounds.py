"""Guarantees that hold for any distribution."""

from evalsure.operation import Family

family = Family("bounds", "/v1/bounds", "Guarantees that hold for any distribution.")
