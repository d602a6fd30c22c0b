"""Who is calling, and the groups of roles that use cases admit."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from domain.actors import TOKEN_ROLES, Role
from domain.refusals import Forbidden

CASEWORKERS = (Role.MANAGER, Role.AGENT, Role.OPERATOR)
FEEDERS = (*CASEWORKERS, Role.BRIDGE, Role.SYSTEM)
READERS = (*CASEWORKERS, Role.LEGAL, Role.AUDITOR, Role.SYSTEM)
AUDITORS = (Role.AUDITOR, Role.OPERATOR, Role.SYSTEM)
ADMINS = (Role.ADMIN, Role.OPERATOR)
EVERYONE = tuple(Role)


@dataclass(frozen=True)
class Caller:
    roles: frozenset[Role]
    channel: str
    principal_id: UUID | None = None
    """None for the system, and for an operator until a command looks them up."""
    name: str = ""
    issuers: tuple[UUID, ...] = ()
    """As in `Actor`."""

    @classmethod
    def system(cls, channel: str) -> "Caller":
        return cls(frozenset({Role.SYSTEM}), channel)

    @classmethod
    def operator(cls, name: str) -> "Caller":
        return cls(frozenset({Role.OPERATOR}), "cli", name=name)

    def acting_as(self, allowed: Sequence[Role]) -> Role:
        """The first of `allowed` that the caller holds."""
        for role in allowed:
            if role in self.roles:
                return role
        needed = " or ".join(role for role in allowed if role in TOKEN_ROLES) or "operator"
        held = ", ".join(sorted(self.roles)) or "none"
        raise Forbidden(f"This needs the role {needed}, and yours is {held}.")
