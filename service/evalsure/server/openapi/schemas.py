"""The named schemas, from which generated clients take their class names."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, models_json_schema

_REFERENCE = "#/components/schemas/{model}"


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        # Generators name an inline type after its title, and "Models" or "Method" would collide.
        return False


def reference(name: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=name)}


def model_schemas(
    *, requests: Iterable[type[BaseModel]], results: Iterable[type[BaseModel]], forms: Mapping[str, Any]
) -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(model, "validation") for model in requests]
    models += [(model, "serialization") for model in results]
    _, found = models_json_schema(models, ref_template=_REFERENCE, schema_generator=_Generator)
    schemas = found["$defs"] | {name: form | {"title": name} for name, form in forms.items()}
    return dict(sorted(schemas.items()))
