"""Mends what pydantic leaves in a schema."""

from collections.abc import Iterator
from typing import Any

_REFERENCE = "#/components/schemas/"
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}


def standard_bounds(document: dict[str, Any]) -> None:
    """A bound that follows a validator keeps pydantic's name, which is no JSON Schema keyword."""
    for node in _objects(document):
        for name in _BOUNDS.keys() & node.keys():
            if not isinstance(node[name], dict):
                bound = node.pop(name)
                if node.get("type") != "string":
                    node[_BOUNDS[name]] = bound


def readable_names(document: dict[str, Any]) -> None:
    """Models that share a name are named by their whole path. The package is enough: `RepliesRemark`."""
    schemas, renamed = document["components"]["schemas"], {}
    for name in [name for name in schemas if name.count("__") >= 2]:
        _, package, *_, model = name.split("__")
        if (short := package.title().replace("_", "") + model) not in schemas:
            schemas[short], renamed[_REFERENCE + name] = schemas.pop(name), _REFERENCE + short
    for node in _objects(document):
        if isinstance(target := node.get("$ref"), str):
            node["$ref"] = renamed.get(target, target)


def _objects(node: Any) -> Iterator[dict[str, Any]]:
    waiting = [node]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node
