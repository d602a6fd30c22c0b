from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from domain.actors import Role, Stamp
from domain.events import Entry
from domain.principals.events import (
    IdentitiesChanged,
    PrincipalKind,
    PrincipalRegistered,
    RolesChanged,
    TokenIssued,
    TokenRevoked,
)
from domain.refusals import InvalidInput, NotFound
from domain.streams import Stream


class Principal(Stream, kind="principal"):
    def __init__(self) -> None:
        self.name = ""
        self.principal_kind: PrincipalKind = "member"
        self.roles: frozenset[Role] = frozenset()
        self.tokens: dict[UUID, TokenIssued] = {}
        self.identities: dict[str, str] = {}

    def set_roles(self, roles: Iterable[Role], by: Stamp) -> None:
        if (wanted := frozenset(roles)) != self.roles:
            self.record(RolesChanged(roles=tuple(sorted(wanted))), by)

    def set_identities(self, identities: Mapping[str, str], by: Stamp) -> None:
        if identities != self.identities:
            self.record(IdentitiesChanged(identities=dict(identities)), by)

    def issue_token(
        self, token_hash: str, roles: Iterable[Role], expires_at: datetime | None, by: Stamp
    ) -> UUID:
        """A token keeps its own roles, so a later promotion does not widen tokens already handed out."""
        scope = tuple(sorted(set(roles)))
        if not scope or not self.roles.issuperset(scope):
            raise InvalidInput("a token carries one or more of its principal's roles", "roles")
        if expires_at is not None and expires_at <= by.recorded_at:
            raise InvalidInput("is in the past", "expires_at")
        issued = TokenIssued(token_id=uuid4(), token_hash=token_hash, roles=scope, expires_at=expires_at)
        return self.record(issued, by).event.token_id

    def revoke_token(self, token_id: UUID, by: Stamp) -> None:
        if token_id not in self.tokens:
            raise NotFound("This principal has no live token with that id.")
        self.record(TokenRevoked(token_id=token_id), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case PrincipalRegistered():
                self.name, self.principal_kind, self.roles = event.name, event.kind, frozenset(event.roles)
            case RolesChanged():
                self.roles = frozenset(event.roles)
            case TokenIssued():
                self.tokens[event.token_id] = event
            case TokenRevoked():
                del self.tokens[event.token_id]
            case IdentitiesChanged():
                self.identities = event.identities
