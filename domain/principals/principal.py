from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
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
    TokenRotated,
)
from domain.refusals import InvalidInput, NotFound, RuleBroken
from domain.streams import Stream

_LONGEST_RENEWAL = timedelta(days=36_500)


class TokenAlreadyRotated(RuleBroken):
    pass


class PrincipalLacksRoles(RuleBroken):
    pass


class Principal(Stream, kind="principal"):
    def __init__(self) -> None:
        self.name = ""
        self.principal_kind: PrincipalKind = "member"
        self.roles: frozenset[Role] = frozenset()
        self.tokens: dict[UUID, TokenIssued] = {}
        self.issued_at: dict[UUID, datetime] = {}
        self.successors: dict[UUID, UUID] = {}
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
        self._token(token_id)
        self.record(TokenRevoked(token_id=token_id), by)

    def rotate_token(
        self, token_id: UUID, token_hash: str, overlap: timedelta, expires_at: datetime | None, by: Stamp
    ) -> UUID:
        """By default the new token lasts as long as the old one was to. The old one never gains time."""
        old = self._token(token_id)
        if successor := self.successors.get(token_id):
            raise TokenAlreadyRotated(f"Token {successor} has replaced this one. Rotate that one.")
        if not (roles := self.roles.intersection(old.roles)):
            raise PrincipalLacksRoles("The principal has lost all of this token's roles. Create a new token.")
        ends = by.recorded_at + overlap
        if old.expires_at is not None:
            lifetime = min(old.expires_at - self.issued_at[token_id], _LONGEST_RENEWAL)
            expires_at, ends = expires_at or by.recorded_at + lifetime, min(ends, old.expires_at)
        successor = self.issue_token(token_hash, roles, expires_at, by)
        self.record(TokenRotated(token_id=token_id, successor_id=successor, expires_at=ends), by)
        return successor

    def _token(self, token_id: UUID) -> TokenIssued:
        if token_id not in self.tokens:
            raise NotFound("This principal has no live token with that id.")
        return self.tokens[token_id]

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case PrincipalRegistered():
                self.name, self.principal_kind, self.roles = event.name, event.kind, frozenset(event.roles)
            case RolesChanged():
                self.roles = frozenset(event.roles)
            case TokenIssued():
                self.tokens[event.token_id] = event
                self.issued_at[event.token_id] = entry.stamp.recorded_at
            case TokenRotated():
                ending = {"expires_at": event.expires_at}
                self.tokens[event.token_id] = self.tokens[event.token_id].model_copy(update=ending)
                self.successors[event.token_id] = event.successor_id
            case TokenRevoked():
                del self.tokens[event.token_id]
            case IdentitiesChanged():
                self.identities = event.identities
