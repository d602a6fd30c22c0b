"""Who is sent which events, by webhook."""

from collections.abc import Collection
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any, Literal

from domain.actors import Stamp
from domain.events import EVENT_TYPES, Entry, Event
from domain.model import ERASED, Code, Personal
from domain.refusals import InvalidInput, RuleBroken
from domain.streams import Stream

_OWN = "subscription."

DisabledBecause = Literal["asked", "gone", "failing", "erased"]

MAX_SIGNATURES = 5


def selects(patterns: Collection[str], event_type: str) -> bool:
    """No pattern at all selects everything."""
    return not patterns or any(
        event_type == pattern or (pattern.endswith("*") and event_type.startswith(pattern[:-1]))
        for pattern in patterns
    )


def is_deliverable(event_type: str) -> bool:
    """Webhooks leave out their own bookkeeping, or two failing endpoints would feed each other for ever."""
    return not event_type.startswith(_OWN)


def selected(patterns: Collection[str]) -> set[str]:
    return {name for name in EVENT_TYPES if selects(patterns, name)}


def require_known(patterns: Collection[str], field: str) -> None:
    """A misspelt type would give a feed that stays silent."""
    for pattern in patterns:
        if not selected([pattern]):
            close = get_close_matches(pattern, EVENT_TYPES, 1)
            hint = f"did you mean {close[0]}?" if close else "GET /v1/event-types lists them"
            raise InvalidInput(f"no event type matches {pattern!r}; {hint}", field)


def require_deliverable(patterns: Collection[str]) -> None:
    require_known(patterns, "types")
    for pattern in patterns:
        if not any(map(is_deliverable, selected([pattern]))):
            raise InvalidInput(f"{pattern!r} is not sent to webhooks; read it from /v1/events", "types")


class SubscriptionCreated(Event, name="subscription.created"):
    url: Personal
    secret: Personal
    types: tuple[Code, ...] = ()
    description: Personal | None = None
    after: int
    """The position after which its feed starts."""


class SubscriptionChanged(Event, name="subscription.changed"):
    url: Personal
    types: tuple[Code, ...]
    description: Personal | None = None


class SubscriptionDisabled(Event, name="subscription.disabled"):
    cause: DisabledBecause

    def describe(self) -> str:
        return f"Subscription disabled ({self.cause})"


class SubscriptionEnabled(Event, name="subscription.enabled"):
    pass


class SubscriptionDeleted(Event, name="subscription.deleted"):
    pass


class SecretRotated(Event, name="subscription.secret_rotated"):
    secret: Personal
    overlap_until: datetime
    """Earlier secrets sign too, until then at the latest."""


class DeliveryAbandoned(Event, name="subscription.delivery_abandoned"):
    event_position: int
    type: Code
    attempts: int
    error: Code

    def describe(self) -> str:
        return f"Event {self.event_position} became a dead letter ({self.error})"


class RedeliveryRequested(Event, name="subscription.redelivery_requested"):
    event_positions: tuple[int, ...]


class Redelivered(Event, name="subscription.redelivered"):
    event_position: int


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
