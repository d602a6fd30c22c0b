"""The people and programs that act, with their roles, tokens and identities."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID, uuid4

from pydantic import Field

from domain.actors import Role, Stamp
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.refusals import InvalidInput, NotFound, RuleBroken
from domain.streams import Part, Stream

PrincipalKind = Literal["member", "operator"]

_LONGEST_RENEWAL = timedelta(days=36_500)

REQUEST_LIFETIME = timedelta(days=3)

_SIGN_IN_SERVICES = frozenset({"oidc", "slack"})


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


class Access(Part[Principal]):
    def __init__(self, stream: Principal) -> None:
        super().__init__(stream)
        self.was_given = False
        """Whether the principal has ever had a way to act. Revoking them all makes nobody a newcomer."""
        self.issuers: dict[UUID | str, tuple[UUID, ...]] = {}
        """By token or service: whoever else handed it out, then whoever handed out theirs."""
        self.notices: list[Entry[TokenIssued | IdentitiesChanged]] = []
        """What someone else changed once the principal could act. A first mail address is no news."""
        self._identities: dict[str, str] = {}
        self._requests: list[Entry[AccessRequested]] = []

    def open_requests(self, now: datetime) -> list[Entry[AccessRequested]]:
        return [entry for entry in self._requests if now < entry.recorded_at + REQUEST_LIFETIME]

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case AccessRequested():
                self._requests.append(entry)
            case TokenIssued():
                self._note(entry, [event.token_id], is_news=True)
                self._requests = [asked for asked in self._requests if asked.event.identities]
                self.was_given = True
            case IdentitiesChanged():
                now, before = event.identities, self._identities
                changed = [service for service in now | before if now.get(service) != before.get(service)]
                is_news = any(service in before or service != "email" for service in changed)
                self._note(entry, changed, is_news=is_news)
                self._requests = [asked for asked in self._requests if not asked.event.identities]
                self._identities = now
                self.was_given |= not _SIGN_IN_SERVICES.isdisjoint(now)

    def _note(self, entry: Entry[Any], ways_in: Sequence[UUID | str], *, is_news: bool) -> None:
        actor, own_id = entry.actor, self.stream.id
        is_by_another = actor.principal_id not in {None, own_id}
        # The command line is where the first tokens have to come from.
        is_named = is_by_another and (self.was_given or actor.role is not Role.OPERATOR)
        issuers = (actor.principal_id, *actor.issuers) if is_named else actor.issuers
        others = tuple(id for id in dict.fromkeys(issuers) if id and id != own_id)
        self.issuers |= dict.fromkeys(ways_in, others)
        if is_news and is_by_another and self.was_given:
            self.notices.append(entry)
