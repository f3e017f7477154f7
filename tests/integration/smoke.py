"""What any installation must serve."""

from pathlib import Path

from evalsure.routers import OPERATIONS

PREDICTIONS = Path(__file__).parents[2] / "examples" / "breast_cancer.csv"


def check_serves(client):
    for path in ("/", "/static/main.js", "/docs", "/docs/assets/swagger-ui.css", "/openapi.json"):
        assert client.get(path).status_code == 200, path
    for operation in OPERATIONS.values():
        assert client.post(operation.path, json=operation.example).status_code == 200, operation.id
    file, form = {"file": PREDICTIONS.read_bytes()}, {"metric": "accuracy", "models": "logistic,forest"}
    assert "<svg" in client.post("/v1/compare/upload?format=html", data=form, files=file).text
