"""Rules that make every schema mean the same to each client generator."""

from typing import Any


def make_portable(schemas: dict[str, Any]) -> None:
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            # Generators name an inline type after its title, and "Models" or "Method" would collide.
            field.pop("title", None)
