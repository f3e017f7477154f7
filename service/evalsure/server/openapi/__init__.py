"""The OpenAPI document, written from the operations' declarations."""

import json
from typing import Any

from evalsure import __version__, uploads
from evalsure.limits import Limits
from evalsure.routers import OPERATIONS, ROUTERS
from evalsure.schemas.problem import Problem
from evalsure.schemas.status import Health
from evalsure.schemas.tables import TablePreview
from evalsure.server.openapi import paths
from evalsure.server.openapi.responses import problem_responses
from evalsure.server.openapi.schemas import model_schemas

_DESCRIPTION = """\
evalsure says how far to trust a model evaluation: intervals, tests, bounds, resampling and checks.
To decide whether a model may ship, start with `POST /v1/compare`.

- Every computation takes one JSON object and returns one. Nothing is stored, and the same request gives the
  same bytes: randomness comes from `seed`.
- A route that takes per-row data has a twin, `…/upload`, for CSV, JSON Lines, Parquet and Excel files.
- Read `warnings` in every result: they say when a number deserves less trust, and what to do.
- A null field is an absent one. Results may gain fields, and codes and `method` are open strings.
- Errors are RFC 9457 problem documents, with a JSON Pointer to each value at fault.
"""


def document() -> dict[str, Any]:
    operations = list(OPERATIONS.values())
    twinned = [operation for operation in operations if uploads.has_twin(operation)]
    schemas = model_schemas(
        requests=[operation.request for operation in operations],
        results=[*(operation.result for operation in operations), TablePreview, Problem, Health, Limits],
        forms={paths.form_name(operation): uploads.form_schema(operation) for operation in twinned}
        | {paths.PREVIEW_FORM: uploads.preview_schema()},
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "evalsure",
            "version": __version__,
            "description": _DESCRIPTION,
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "tags": [
            *({"name": router.name, "description": router.description} for router in ROUTERS),
            {"name": "files", "description": "How a file is read."},
            {"name": "service", "description": "Health, limits and telemetry."},
        ],
        # The empty entry says that a key is needed only where the operator has set some.
        "security": [{}, {"bearer": []}],
        "paths": {path: item for router in ROUTERS for path, item in paths.of_family(router)}
        | paths.of_service(),
        "components": {
            "schemas": schemas,
            "responses": problem_responses(),
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer", "description": "One of EVALSURE_API_KEYS."}
            },
        },
    }


def encoded_document() -> bytes:
    return (json.dumps(document(), indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()
