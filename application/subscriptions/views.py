"""Subscriptions with the state of their feeds, and what a stream of events reads."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.ledger.callers import ADMINS, READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Call, View, query, use_case
from application.subscriptions.progress import next_in_line, progress_of
from application.subscriptions.subscriptions import existing
from domain.actors import Role
from domain.events import EVENT_TYPES
from domain.subscriptions import DisabledBecause, Subscription, is_deliverable, selected
from projections.cloud_events import CloudEvent, cloud_event
from projections.indexes.subscriptions import subscriptions
from projections.paging import Page, Window

_BATCH = 200


class Retrying(View):
    error: str = Field(examples=["http_503"])
    attempts: int
    since: datetime
    retry_at: datetime


class SubscriptionView(View):
    id: UUID
    url: str
    types: tuple[str, ...]
    description: str | None
    status: Literal["active", "retrying", "disabled"]
    disabled_because: DisabledBecause | None
    next_position: int | None = Field(description="The event whose turn it is. Null if none is waiting.")
    last_delivered_at: datetime | None
    retrying: Retrying | None
    dead_letters: int
    version: int


class DeadLetter(View):
    position: int
    type: str
    attempts: int
    error: str = Field(examples=["http_422"])
    abandoned_at: datetime
    redelivering: bool


class EventType(View):
    type: str = Field(examples=["case.compensation_issued"])
    schema_version: int
    sent_to_webhooks: bool


@dataclass(frozen=True)
class Batch:
    events: list[CloudEvent]
    through: int
    """Nothing else that was asked for lies at or before this position."""


@query(*ADMINS)
def get_subscription(ledger: Reading, subscription_id: UUID) -> SubscriptionView:
    return _view(ledger, existing(ledger, subscription_id))


@query(*ADMINS)
def list_subscriptions(ledger: Reading, window: Window) -> Page[SubscriptionView]:
    rows, cursor = window.of_rows(ledger.db, select(subscriptions.c.id), subscriptions.c.position)
    found = ledger.get_many(Subscription, (row.id for row in rows))
    return Page(items=[_view(ledger, subscription) for subscription in found], next=cursor)


@query(*ADMINS)
def list_dead_letters(ledger: Reading, subscription_id: UUID, window: Window) -> Page[DeadLetter]:
    subscription = existing(ledger, subscription_id)
    later = [item for item in sorted(subscription.dead_letters.items()) if item[0] > window.after]
    letters = [
        DeadLetter(
            **entry.event.model_dump(include={"type", "attempts", "error"}),
            position=position,
            abandoned_at=entry.recorded_at,
            redelivering=position in subscription.redeliveries,
        )
        for position, entry in later[: window.limit]
    ]
    return Page(items=letters, next=str(letters[-1].position) if len(later) > len(letters) else None)


@use_case(*READERS, Role.ADMIN)
def list_event_types(_: Call) -> Page[EventType]:
    types = [
        EventType(type=name, schema_version=kind.schema_version, sent_to_webhooks=is_deliverable(name))
        for name, kind in sorted(EVENT_TYPES.items())
    ]
    return Page(items=types, next=None)


@use_case(*READERS)
def follow_events(call: Call, after: int, patterns: Collection[str]) -> Batch:
    with call.ledger.reading(call.caller) as ledger:
        types = selected(patterns) if patterns else ()
        found = ledger.session.log.entries_after(after, _BATCH, ledger.position, types)
    events = [cloud_event(call.ledger.store.ledger_id, *pair) for pair in found]
    return Batch(events, events[-1].position if len(events) == _BATCH else ledger.position)


def _view(ledger: Reading, subscription: Subscription) -> SubscriptionView:
    progress = progress_of(ledger, subscription)
    waiting, trouble = next_in_line(ledger, subscription, progress.cursor), progress.trouble
    return SubscriptionView(
        id=subscription.id,
        url=subscription.url,
        types=subscription.types,
        description=subscription.description,
        status="disabled" if subscription.disabled else "retrying" if trouble else "active",
        disabled_because=subscription.disabled,
        next_position=waiting[0].position if waiting else None,
        last_delivered_at=progress.last_delivered_at,
        retrying=Retrying.model_validate(trouble, from_attributes=True) if trouble else None,
        dead_letters=len(subscription.dead_letters),
        version=subscription.version,
    )
