"""Who gave a principal each way to sign in, and what an admin has asked to give them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from domain.actors import Role
from domain.events import Entry
from domain.principals.events import AccessRequested, IdentitiesChanged, TokenIssued
from domain.principals.principal import Principal
from domain.streams import Part

REQUEST_LIFETIME = timedelta(days=3)

_SIGN_IN_SERVICES = frozenset({"oidc", "slack"})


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
