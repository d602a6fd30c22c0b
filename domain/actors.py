"""Who acts, in which role, and in which command."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from uuid import UUID

from domain.refusals import Forbidden

ASSISTANTS_CHANNEL = "mcp"


class Role(StrEnum):
    AGENT = "agent"
    MANAGER = "manager"
    LEGAL = "legal"
    AUDITOR = "auditor"
    ADMIN = "admin"
    BRIDGE = "bridge"
    OPERATOR = "operator"
    """Whoever runs the command line. No token carries it."""
    SYSTEM = "system"
    """The ledger's own reactions and background work. No token carries it."""


TOKEN_ROLES = (Role.AGENT, Role.MANAGER, Role.LEGAL, Role.AUDITOR, Role.ADMIN, Role.BRIDGE)


@dataclass(frozen=True, slots=True)
class Actor:
    principal_id: UUID | None
    role: Role
    channel: str
    """The way in, such as `rest` or `cli`."""
    issuers: tuple[UUID, ...] = ()
    """Whoever else handed out the token or identity that was used, then whoever handed out theirs."""


def is_person(actor: Actor) -> bool:
    """An assistant that holds a person's token is still not that person."""
    return actor.channel != ASSISTANTS_CHANNEL and actor.role not in {Role.BRIDGE, Role.SYSTEM}


def require_person(actor: Actor) -> None:
    if not is_person(actor):
        raise Forbidden("Only a person settles a suggestion. Ask one to, in the console.")


@dataclass(frozen=True, slots=True)
class Stamp:
    """What all events of one command share. The domain has no clock but `recorded_at`."""

    actor: Actor
    command_id: UUID
    recorded_at: datetime
    causation_id: UUID | None = None
    """The command that set this one off."""
    occurred_at: date | None = None
    """When facts happened that carry no time of their own, if not now."""
