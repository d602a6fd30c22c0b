"""Adds what every operation shares, and mends what pydantic leaves in a schema."""

import json
from collections.abc import Iterator
from typing import Any

from api.rest.openapi.examples import FILES, Examples, Schema
from api.rest.problems import MEDIA_TYPE, Problem, described

_JSON = "application/json"
_BYTES = "application/octet-stream"
_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "A token from `caseledger token create`, or from the OIDC provider if one is set.",
}
_HEADERS = {
    "ETag": "The `version` in quotes, for `If-Match`. Absent when that is null.",
    "Retry-After": "The seconds to wait.",
    "WWW-Authenticate": "The scheme: `Bearer`.",
}
_KINDS = frozenset({"anyOf", "oneOf", "$ref", "enum", "items", "properties", "additionalProperties"})
_SENT_WITH = {"401": "WWW-Authenticate", "429": "Retry-After", "503": "Retry-After"}


def complete(document: Schema) -> None:
    components = document.setdefault("components", {})
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= problem.pop("$defs") | {"Problem": problem}
    components["securitySchemes"] = {"token": _TOKEN}
    components["headers"] = {
        name: {"description": meaning, "schema": {"type": "string"}} for name, meaning in _HEADERS.items()
    }
    standard_bounds(document)
    _name_each_once(document)
    examples = Examples(components["schemas"])
    for operation in operations(document):
        _describe(operation)
        for content in operation.get("requestBody", {}).get("content", {}).values():
            content.setdefault("example", examples.of_request(content["schema"]))
            content["schema"] = _never_null(content["schema"])
        for status, response in operation["responses"].items():
            if MEDIA_TYPE in response.get("content", ()):
                operation["responses"][status] = _shared(status, components)
            else:
                _put_readable_first(response)
                _illustrate(response, examples)
    _defaults_in_words(components["schemas"])
    tags = {tag for operation in operations(document) for tag in operation["tags"]}
    document["tags"] = [{"name": tag} for tag in sorted(tags)]


def operations(document: Schema) -> Iterator[Schema]:
    return (operation for path in document["paths"].values() for operation in path.values())


def _name_each_once(document: Schema) -> None:
    """A generator names its classes after titles, so only shared schemas have one: their key."""
    schemas = document["components"]["schemas"]
    for node in _objects([document["paths"], schemas]):
        if isinstance(node.get("title"), str) and not _KINDS.isdisjoint(node):
            del node["title"]
    for name, schema in schemas.items():
        schema["title"] = name


def _defaults_in_words(schemas: Schema) -> None:
    """A generated client sends a field's `default`, which in a correction would overwrite what is stored."""
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            if default := field.pop("default", None):
                usual = f"`{json.dumps(default)}` if a new record leaves it out."
                field["description"] = f"{field.get('description', '')} {usual}".strip()


def _never_null(body: Schema) -> Schema:
    """An optional body is just left out. A client generated for one that may be null cannot leave it out."""
    choices: list[Schema] = [one for one in body.get("anyOf", ()) if one != {"type": "null"}]
    return choices[0] if len(choices) == 1 else body


def _describe(operation: Schema) -> None:
    summary = operation["summary"].capitalize().replace(" sla ", " SLA ")
    operation["summary"] = summary
    if operation.get("description", "Roles:").startswith("Roles:"):
        operation["description"] = f"{summary}.\n\n{operation.get('description', '')}".strip()
    operation.setdefault("security", [])
    responses = operation["responses"]
    if "201" in responses and any(given["name"] == "dry_run" for given in operation.get("parameters", ())):
        trial = {"description": "A dry run. Nothing was recorded.", "content": responses["201"]["content"]}
        responses.setdefault("200", trial)


def _shared(status: str, components: Schema) -> Schema:
    responses: dict[str, Any] = components.setdefault("responses", {})
    if (name := f"Problem{status}") not in responses:
        responses[name] = described(int(status))
        if status in _SENT_WITH:
            responses[name]["headers"] = _header(_SENT_WITH[status])
    return {"$ref": f"#/components/responses/{name}"}


def _put_readable_first(response: Schema) -> None:
    """A generated client parses the first media type that it knows, and drops an answer with none."""
    if _JSON in (content := response.get("content", {})):
        response["content"] = {_JSON: content[_JSON]} | content
    elif content and not any(name.startswith("text/") or name == _BYTES for name in content):
        content[_BYTES] = {"schema": {"type": "string", "format": "binary"}}


def _illustrate(response: Schema, examples: Examples) -> None:
    for media_type, content in response.get("content", {}).items():
        if media_type.endswith("yaml"):
            # A schema describes YAML's data, not its text.
            content["schema"] = {"type": "object"}
        if media_type != _JSON:
            content.setdefault("example", FILES.get(media_type, "(the file)"))
            continue
        example = content.setdefault("example", examples.of_response(content["schema"]))
        if isinstance(example, dict) and "version" in example:
            response.setdefault("headers", {}).update(_header("ETag"))


def _header(name: str) -> Schema:
    return {name: {"$ref": f"#/components/headers/{name}"}}


_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}


def standard_bounds(document: dict[str, Any]) -> None:
    """A bound that follows a validator keeps pydantic's name, which is no JSON Schema keyword."""
    for node in _objects(document):
        for name in _BOUNDS.keys() & node.keys():
            if not isinstance(node[name], dict):
                bound = node.pop(name)
                if node.get("type") != "string":
                    node[_BOUNDS[name]] = bound


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    waiting = [node]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node
