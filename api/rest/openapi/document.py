"""What every operation shares is added here, once."""

from typing import Any

from fastapi import FastAPI

from api.rest.problems import Problem


def complete(document: dict[str, Any], app: FastAPI) -> None:
    components = document.setdefault("components", {})
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= problem.pop("$defs") | {"Problem": problem}
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
