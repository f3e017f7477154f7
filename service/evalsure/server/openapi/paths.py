"""One entry per route."""

from collections.abc import Iterator
from typing import Any

from evalsure import reports, uploads
from evalsure.operation import Operation, Router
from evalsure.pipeline.jobs import MEDIA_TYPES, PREVIEW
from evalsure.server.openapi.responses import problems, success
from evalsure.server.openapi.schemas import reference

PREVIEW_FORM = "PreviewForm"

_TWIN_NOTE = "The same as `POST {path}`, with the data in a file. Per-row fields name its columns."


def form_name(operation: Operation) -> str:
    return operation.id.title().replace("_", "") + "Form"


def of_family(router: Router) -> Iterator[tuple[str, dict[str, Any]]]:
    for operation in router.operations:
        body = {"schema": reference(operation.request.__name__), "example": operation.example}
        entry = {
            "operationId": operation.id,
            "tags": [router.name],
            "summary": operation.summary,
            "description": operation.description,
            "requestBody": {"required": True, "content": {"application/json": body}},
            **_outputs(operation),
        }
        yield operation.path, {"post": entry}
        if uploads.has_twin(operation):
            twin = {
                "operationId": f"{operation.id}_upload",
                "summary": f"{operation.summary} (from a file)",
                "description": f"{_TWIN_NOTE.format(path=operation.path)}\n\n{operation.description}",
                "requestBody": _form(form_name(operation)),
            }
            yield f"{operation.path}/upload", {"post": entry | twin}


def _outputs(operation: Operation) -> dict[str, Any]:
    result, formats = success("The result.", operation.result.__name__), reports.formats(operation.result)
    for format in formats:
        result["content"][MEDIA_TYPES[format].partition(";")[0]] = {"schema": {"type": "string"}}
    parameter = {
        "name": "format",
        "in": "query",
        "description": "`json` is the result itself; the others are a report on it, for people to read.",
        "schema": {"type": "string", "enum": ["json", *formats], "default": "json"},
    }
    return ({"parameters": [parameter]} if formats else {}) | {"responses": {"200": result, **problems()}}


def _form(name: str) -> dict[str, Any]:
    return {"required": True, "content": {"multipart/form-data": {"schema": reference(name)}}}


def of_service() -> dict[str, Any]:
    preview = {
        "operationId": PREVIEW,
        "tags": ["files"],
        "summary": "Preview a file",
        "description": "Use it to see the columns and first rows that the upload routes find in a file.",
        "requestBody": _form(PREVIEW_FORM),
        "responses": {"200": success("The columns and first rows.", "TablePreview"), **problems()},
    }
    metrics = {"description": "Prometheus text.", "content": {"text/plain": {"schema": {"type": "string"}}}}
    return {
        "/v1/preview": {"post": preview},
        "/v1/limits": _get(
            "limits",
            "Show the limits",
            "Use it to size a request before you send it. Past a limit comes a 413 that names it.",
            {"200": success("The limits in force.", "Limits"), **problems(401)},
        ),
        "/healthz": _get(
            "health",
            "Is the server alive?",
            "Use it as a liveness probe. It stays 200 under load and while the server stops.",
            {"200": success("Alive.", "Health")},
            security=[],
        ),
        "/readyz": _get(
            "readiness",
            "Should the server get requests?",
            "Use it as a readiness probe. It turns 503 once the server has been told to stop.",
            {"200": success("Ready.", "Health"), **problems(503)},
            security=[],
        ),
        "/metrics": _get(
            "prometheus",
            "Telemetry for Prometheus",
            "Requests, latency, the queue and refusals, by route.",
            {"200": metrics, **problems(401)},
        ),
    }


def _get(id: str, summary: str, description: str, responses: dict[str, Any], **more: Any) -> dict[str, Any]:
    entry = {"operationId": id, "tags": ["service"], "summary": summary, "description": description}
    return {"get": entry | {"responses": responses} | more}
