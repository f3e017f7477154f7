"""Checks of what an evaluation assumes."""

from evalsure.operation import Family

family = Family("checks", "/v1/checks", "Checks of what an evaluation assumes.")
