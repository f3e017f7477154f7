"""Metrics, each with an interval."""

from evalsure.operation import Family

family = Family("metrics", "/v1/metrics", "Metrics, each with an interval.")
