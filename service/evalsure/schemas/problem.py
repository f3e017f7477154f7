"""The error document (RFC 9457)."""

from pydantic import BaseModel, Field

PROBLEM_MEDIA_TYPE = "application/problem+json"


class FieldError(BaseModel):
    """One thing to change in the request."""

    pointer: str = Field(description="A JSON Pointer into the request, such as `/a/3`.")
    message: str


class Problem(BaseModel):
    """Why a request got no result."""

    type: str
    title: str
    status: int
    detail: str
    code: str = Field(description="A stable, open string, such as `invalid` or `too_large`.")
    errors: list[FieldError]
