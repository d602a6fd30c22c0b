"""Builds a whole example from a schema: from its own examples, else by the names and types of its fields."""

from typing import Any
from uuid import NAMESPACE_URL, uuid5

from api.rest.openapi.specimens import BY_FORMAT, BY_NAME, REQUESTS

Schema = dict[str, Any]


class Examples:
    def __init__(self, models: dict[str, Schema]) -> None:
        self._models = models

    def of_request(self, schema: Schema) -> Any:
        """The required fields, and those that have an example: what one would really send."""
        return self._of(schema, "", (), is_request=True)

    def of_response(self, schema: Schema) -> Any:
        return self._of(schema, "", (), is_request=False)

    def _of(self, schema: Schema, name: str, within: tuple[str, ...], is_request: bool) -> Any:
        # A model's example is a request, and may leave out what an answer always has.
        if schema.get("examples") and (is_request or "properties" not in schema):
            return schema["examples"][0]
        if "$ref" in schema:
            model = schema["$ref"].rpartition("/")[2]
            if is_request and model in REQUESTS:
                return REQUESTS[model]
            return (
                None if model in within else self._of(self._models[model], name, (*within, model), is_request)
            )
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            if not is_request and schema.get("default", 0) is None and name not in BY_NAME:
                return None
            return self._of(min(choices, key=_dullness), name, within, is_request)
        if "properties" in schema:
            return {
                field: self._of(value, field, within, is_request)
                for field, value in schema["properties"].items()
                if not is_request or field in schema.get("required", ()) or _has_example(value)
            }
        if "prefixItems" in schema:
            return [self._of(item, name, within, is_request) for item in schema["prefixItems"]]
        if schema.get("type") == "array":
            item = self._of(schema.get("items", {}), name, within, is_request)
            return [] if item is None or item == name else [item]
        return _plain(schema, name)


def _dullness(choice: Schema) -> int:
    return {"null": 2, "number": 1}.get(choice.get("type", ""), 0)


def _has_example(field: Schema) -> bool:
    return field.get("examples", [None])[0] is not None


def _plain(schema: Schema, name: str) -> Any:
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    match schema.get("type"):
        case "string" if schema.get("format") == "uuid":
            return str(uuid5(NAMESPACE_URL, name))
        case "string" if "format" in schema:
            return BY_FORMAT.get(schema["format"], name)
        case "string":
            return BY_NAME.get(name, name)
        case "integer" | "number":
            usual = 42 if "position" in name else schema.get("default") or max(1, schema.get("minimum", 1))
            return int(usual)
        case "boolean":
            return schema.get("default", name == "ok")
        case "null":
            return None
    return {}
