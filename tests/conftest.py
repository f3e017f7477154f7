import csv
import json
from pathlib import Path

import numpy as np
import pytest

from evalsure.limits import Limits
from evalsure.pipeline.jobs import Job, answer
from evalsure.routers import OPERATIONS

EXAMPLES = Path(__file__).parent.parent / "examples"


class Api:
    """Sends JSON through the same bytes-to-bytes pipeline as the server, without a socket."""

    def send(self, route, body, format="json"):
        (operation,) = (op for op in OPERATIONS.values() if op.path == f"/v1/{route}")
        encoded = json.dumps(body, default=lambda array: np.asarray(array).tolist()).encode()
        return answer(Job(operation.id, encoded, format=format), Limits())

    def ok(self, route, /, **body):
        reply = self.send(route, body)
        assert reply.status == 200, reply.body
        return json.loads(reply.body)

    def refused(self, route, /, status=422, **body):
        """The problem's messages by pointer, and its detail under "detail"."""
        reply = self.send(route, body)
        assert reply.status == status, reply.body
        problem = json.loads(reply.body)
        return {"detail": problem["detail"]} | {e["pointer"]: e["message"] for e in problem["errors"]}

    @staticmethod
    def warnings(result):
        return {warning["code"] for warning in result["warnings"]}


@pytest.fixture(scope="session")
def api():
    return Api()


@pytest.fixture
def rng():
    return np.random.default_rng(20240229)


@pytest.fixture(scope="session")
def example():
    """`example("diabetes")` gives that file's columns, as numbers where they all are."""

    def typed(cells):
        try:
            return [float(cell) for cell in cells]
        except ValueError:
            return list(cells)

    def read(name):
        header, *rows = csv.reader((EXAMPLES / f"{name}.csv").read_text(encoding="utf-8").splitlines())
        return dict(zip(header, map(typed, zip(*rows, strict=True)), strict=True))

    return read
