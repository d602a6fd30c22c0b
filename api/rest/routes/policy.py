"""The policy and its versions."""

from typing import Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import Field

from adapters.policy_file import policy_yaml
from api.rest.bodies import download
from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application import policy
from application.policy import PolicyReceipt, PolicyVersion, PolicyView
from domain.model import Model, Prose
from projections.paging import Page

routes = Routes("Policy", prefix="/v1/policy")


class NewPolicy(Model):
    rules: dict[str, Any] = Field(
        description="As `GET /policy` gives them. A desk's members may be given by name.",
        examples=[{"compensation": {"ceilings": {"USD": "10000"}}}],
    )
    reason: Prose | None = None


@routes.read("", policy.read_policy, past=True, also=("application/yaml",), response_model=PolicyView)
def read_policy(
    call: Calling, form: Annotated[Literal["json", "yaml"], Query(alias="format")] = "json"
) -> PolicyView | Response:
    """The limits, thresholds and reply rules in force. As YAML, each setting has a comment."""
    found = policy.read_policy(call)
    if form == "json":
        return found
    text = policy_yaml(found.rules, found.version, found.members)
    return download(text.encode(), "policy.yaml", "application/yaml")


@routes.write("", policy.load_policy, method="PUT")
def replace_policy(call: Calling, body: NewPolicy) -> PolicyReceipt:
    """Replaces the whole policy: a setting that is left out returns to its default. For a part, use PATCH."""
    return policy.load_policy(call, body.rules, body.reason, replace=True)


@routes.write("", policy.load_policy, method="PATCH")
def change_policy(call: Calling, body: NewPolicy) -> PolicyReceipt:
    """Changes only the settings that it names, at any depth. Null removes an entry, such as a desk."""
    return policy.load_policy(call, body.rules, body.reason)


@routes.read("/versions", policy.list_versions)
def list_policy_versions(call: Calling, window: Paging) -> Page[PolicyVersion]:
    """Who changed what. To read an old version, pass its `position` as `known_at`."""
    return policy.list_versions(call, window)
