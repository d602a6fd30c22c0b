from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from domain.actors import Stamp
from domain.events import Entry
from domain.model import ERASED
from domain.refusals import RuleBroken
from domain.streams import Stream
from domain.subscriptions.events import (
    DeliveryAbandoned,
    DisabledBecause,
    Redelivered,
    RedeliveryRequested,
    SecretRotated,
    SubscriptionChanged,
    SubscriptionCreated,
    SubscriptionDeleted,
    SubscriptionDisabled,
    SubscriptionEnabled,
)
from domain.subscriptions.types import is_deliverable, selected

MAX_SIGNATURES = 5


class SubscriptionErased(RuleBroken):
    pass


class Subscription(Stream, kind="subscription"):
    """Holds decisions only. A delivery that succeeds is no event: it moves a cursor outside the ledger."""

    def __init__(self) -> None:
        self.url = ""
        self.description: str | None = None
        self.types: tuple[str, ...] = ()
        self.disabled: DisabledBecause | None = None
        self.deleted = False
        self.settled_through = 0
        """The feed resumes no earlier: this is its start, or its latest dead letter."""
        self.dead_letters: dict[int, Entry[DeliveryAbandoned]] = {}
        self.redeliveries: set[int] = set()
        self._secrets: list[tuple[str, datetime | None]] = []

    @property
    def is_active(self) -> bool:
        return not (self.disabled or self.deleted)

    @property
    def is_erased(self) -> bool:
        return ERASED in (self.url, self._secrets[-1][0])

    def secrets_at(self, now: datetime) -> list[str]:
        """The newest first."""
        live = [secret for secret, until in self._secrets if until is None or now < until]
        return [secret for secret in reversed(live) if secret != ERASED][:MAX_SIGNATURES]

    def wanted_after(self, position: int) -> tuple[set[str], int | None]:
        """The types to deliver after a position, and the position up to which that holds.

        A type that was added counts from the change on. One that was removed is dropped from the backlog too.
        """
        types, until = self.entries(SubscriptionCreated)[0].event.types, None
        for change in self.entries(SubscriptionChanged):
            if change.position > position:
                until = change.position
                break
            types = change.event.types
        return set(filter(is_deliverable, selected(types) & selected(self.types))), until

    def change(self, url: str, types: tuple[str, ...], description: str | None, by: Stamp) -> None:
        if (url, types, description) != (self.url, self.types, self.description):
            self.record(SubscriptionChanged(url=url, types=types, description=description), by)

    def disable(self, cause: DisabledBecause, by: Stamp) -> None:
        if self.is_active:
            self.record(SubscriptionDisabled(cause=cause), by)

    def enable(self, by: Stamp) -> None:
        if self.is_erased:
            raise SubscriptionErased("Its URL or secret was erased. Set the URL and rotate the secret first.")
        if self.disabled:
            self.record(SubscriptionEnabled(), by)

    def rotate_secret(self, secret: str, overlap: timedelta, by: Stamp) -> None:
        self.record(SecretRotated(secret=secret, overlap_until=by.recorded_at + overlap), by)

    def request_redelivery(self, positions: Collection[int], by: Stamp) -> None:
        if new := set(positions) - self.redeliveries:
            self.record(RedeliveryRequested(event_positions=tuple(sorted(new))), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case SubscriptionCreated():
                self.url, self.types, self.description = event.url, event.types, event.description
                self.settled_through, self._secrets = event.after, [(event.secret, None)]
            case SubscriptionChanged():
                self.url, self.types, self.description = event.url, event.types, event.description
            case SubscriptionDisabled():
                self.disabled = event.cause
            case SubscriptionEnabled():
                self.disabled = None
            case SubscriptionDeleted():
                self.deleted = True
            case SecretRotated():
                end = event.overlap_until
                self._secrets = [(secret, min(until or end, end)) for secret, until in self._secrets]
                self._secrets.append((event.secret, None))
            case DeliveryAbandoned():
                self.dead_letters[event.event_position] = entry
                self.redeliveries.discard(event.event_position)
                self.settled_through = max(self.settled_through, event.event_position)
            case RedeliveryRequested():
                self.redeliveries.update(event.event_positions)
            case Redelivered():
                self.dead_letters.pop(event.event_position, None)
                self.redeliveries.discard(event.event_position)
