from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from domain.actors import Role
from domain.events import Event
from domain.model import Code, Personal

PrincipalKind = Literal["member", "operator"]


class PrincipalRegistered(Event, name="principal.registered"):
    name: Personal
    kind: PrincipalKind = "member"
    roles: tuple[Role, ...]


class RolesChanged(Event, name="principal.roles_changed"):
    roles: tuple[Role, ...]


class TokenIssued(Event, name="principal.token_issued"):
    token_id: UUID
    token_hash: Personal
    roles: tuple[Role, ...]
    expires_at: datetime | None = None


class TokenRevoked(Event, name="principal.token_revoked"):
    token_id: UUID


class TokenRotated(Event, name="principal.token_rotated"):
    token_id: UUID
    successor_id: UUID
    expires_at: datetime
    """When the old token stops working."""


class IdentitiesChanged(Event, name="principal.identities_changed"):
    identities: dict[Code, Personal]
    """By service: `email`, `slack`, `telegram` or `oidc`."""


class AccessRequested(Event, name="principal.access_requested"):
    """An admin asked for a token or for identities, which wait for the person or a second admin."""

    roles: tuple[Role, ...] = ()
    expires_at: datetime | None = None
    replaces: UUID | None = None
    """The token to rotate."""
    overlap_seconds: int = 0
    identities: dict[Code, Personal | None] = Field(default_factory=dict)
