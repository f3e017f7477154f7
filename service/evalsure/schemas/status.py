"""What the health checks return."""

from pydantic import BaseModel, Field


class Health(BaseModel):
    """The server is answering."""

    status: str = Field(description="`ok`.")
    version: str = Field(description="The version of evalsure.")
