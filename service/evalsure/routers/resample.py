"""Row indices for hold-out, cross-validation and the bootstrap."""

from evalsure.operation import Family

family = Family("resample", "/v1/resample", "Row indices for hold-out, cross-validation and the bootstrap.")
