"""From predictions to a decision."""

from evalsure.operation import Family

family = Family("decisions", "/v1", "From predictions to a decision.")
