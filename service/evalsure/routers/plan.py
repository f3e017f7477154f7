"""How many rows an evaluation needs."""

from evalsure.operation import Family

family = Family("plan", "/v1/plan", "How many rows an evaluation needs.")
