"""The least that FastAPI can do with a paired t-test's body: validate it, and answer a constant."""

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Pairs(BaseModel):
    a: list[float]
    b: list[float]


class Constant(BaseModel):
    p_value: float


@app.post("/v1/tests/paired-t")
async def paired_t(pairs: Pairs) -> Constant:
    return Constant(p_value=0.5)
