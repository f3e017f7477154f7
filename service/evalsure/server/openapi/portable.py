"""Rules by which every client generator reads a schema as the service means it."""

from typing import Any

Schema = dict[str, Any]

# Without a format, generators take 32 bits.
_FORMATS = {"integer": "int64", "number": "double"}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_SCALARS = ("boolean", "integer", "number", "string", "null")


def make_portable(document: dict[str, Any]) -> None:
    schemas = document["components"]["schemas"]
    for model in schemas.values():
        if "properties" in model:
            model["properties"] = {name: _field(field) for name, field in model["properties"].items()}
            # Results may gain fields, which Go refuses unless the schema says so.
            model.setdefault("additionalProperties", True)
    for item in document["paths"].values():
        form = item.get("post", {}).get("requestBody", {}).get("content", {}).get("multipart/form-data")
        if form:
            _shape_form(form, schemas[form["schema"]["$ref"].rpartition("/")[2]])


def _shape_form(form: dict[str, Any], model: Schema) -> None:
    for name, field in model["properties"].items():
        if field.get("type") == "number" and name in model["required"]:
            # Go must pass a form's numbers as text to keep their digits, and would compare that to a bound.
            model["properties"][name] = {key: value for key, value in field.items() if key not in _BOUNDS}
        if field.get("format") == "binary" and name not in model["required"]:
            # Java fails on a file that is left out, but not on an empty list of them.
            field |= {"type": "array", "items": {"type": "string", "format": field.pop("format")}}
        if field.get("items", {}).get("format") == "binary":
            # It gives Go code that doesn't compile.
            field.pop("minItems", None)
        elif "items" in field:
            # Else Go and Swagger UI join the entries with commas, which an entry of `where` may hold.
            form.setdefault("encoding", {})[name] = {"style": "form", "explode": True}


def _field(schema: Schema) -> Schema:
    # Generators name an inline type after its title, and "Models" or "Method" would collide.
    schema = {key: value for key, value in schema.items() if key != "title"}
    if "anyOf" in schema:
        schema = _union(schema.pop("anyOf")) | schema
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _field(schema[key])
    if schema.get("type") in _FORMATS:
        schema["format"] = _FORMATS[schema["type"]]
    if schema.get("type") == "integer":
        # FastAPI makes floats of them.
        schema |= {key: int(schema[key]) for key in _BOUNDS if key in schema}
    return schema


def _union(choices: list[Schema]) -> Schema:
    types = [choice.get("type") for choice in choices]
    if "number" in types and "integer" in types:
        choices = [choice for choice in choices if choice.get("type") != "integer"]
        return _union(choices) if len(choices) > 1 else choices[0]
    if len({*types} - {"null"}) > 1 and {*types} <= {*_SCALARS}:
        # Java takes the first choice that it can coerce a value to, so that 1 becomes true. Negated twice,
        # the choices bind a validator just the same, and a generator leaves the value as it is.
        return {"not": {"not": {"type": types}}, "description": f"Of type {' or '.join(map(str, types))}."}
    return {"anyOf": [_field(choice) for choice in choices]}
