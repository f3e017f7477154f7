"""Whether a difference between models is more than chance."""

from evalsure.operation import Family

family = Family("tests", "/v1/tests", "Whether a difference between models is more than chance.")
