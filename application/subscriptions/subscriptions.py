"""An admin's commands on subscriptions."""

import base64
import secrets
from datetime import timedelta
from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, StringConstraints
from sqlalchemy import func, select

from application.ledger.callers import ADMINS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from application.subscriptions.ports import Webhooks
from application.subscriptions.progress import DELIVER, bookmark_of, next_in_line, progress_of
from domain.model import Code, Line, Model
from domain.refusals import InvalidInput, NotFound, RuleBroken
from domain.subscriptions import (
    DeliveryAbandoned,
    Subscription,
    SubscriptionCreated,
    SubscriptionDeleted,
    is_deliverable,
    require_deliverable,
    selects,
)
from projections.indexes.subscriptions import subscriptions

MAX_SUBSCRIPTIONS = 200

Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Position = Annotated[int, Field(ge=0, le=2**53)]
Types = Annotated[
    tuple[Code, ...],
    Field(max_length=200, description="Event types, or patterns such as `case.*`. None means all."),
]


class TooManySubscriptions(RuleBroken):
    pass


class NothingToSkip(RuleBroken):
    pass


class NewSubscription(Model):
    url: Url = Field(examples=["https://billing.example/hooks/caseledger"])
    types: Types | None = Field(default=None, examples=[["case.compensation_issued"]])
    description: Line | None = Field(default=None, examples=["Billing"])
    after: Position | None = Field(default=None, description="Start after this position. By default, now.")


class SubscriptionChange(Model):
    """Only the fields that are sent change."""

    url: Url | None = None
    types: Types | None = Field(default=None, examples=[["case.*"]])
    description: Line | None = None


class FeedsRotation(Model):
    overlap_seconds: int = Field(
        default=86_400,
        ge=0,
        le=30 * 86_400,
        description="How long the old secret signs too.",
        examples=[3600],
    )


class Redelivery(Model):
    positions: tuple[Position, ...] | None = Field(
        default=None, max_length=1000, description="By default, all dead letters.", examples=[[42]]
    )


class Skip(Model):
    position: Position = Field(description="The subscription's `next_position`.", examples=[42])


class CheckedReceipt(Receipt):
    warnings: tuple[str, ...] = ()


class IssuedSecret(CheckedReceipt):
    secret: str | None = Field(description="Shown once. Null in the answer to a retry: rotate it if lost.")

    def for_replay(self) -> Self:
        return self.model_copy(update={"secret": None})


@use_case(*ADMINS)
def subscribe(call: Call, request: NewSubscription) -> IssuedSecret:
    require_deliverable(request.types or ())
    return _subscribe(call, request, call.ledger.ports[Webhooks].check(request.url))


@command(*ADMINS)
def _subscribe(tx: Transaction, request: NewSubscription, warnings: list[str]) -> IssuedSecret:
    if tx.db.execute(select(func.count()).select_from(subscriptions)).scalar_one() >= MAX_SUBSCRIPTIONS:
        raise TooManySubscriptions(f"The limit is {MAX_SUBSCRIPTIONS} subscriptions. Delete one first.")
    if (request.after or 0) > tx.position:
        raise InvalidInput(f"the ledger ends at position {tx.position}", "after")
    created = SubscriptionCreated(
        url=request.url,
        secret=_new_secret(),
        types=_each_once(request.types),
        description=request.description,
        after=tx.position if request.after is None else request.after,
    )
    subscription = tx.about(Subscription.start(created, tx.by))
    _save_and_wake(tx, subscription)
    return IssuedSecret(id=subscription.id, secret=created.secret, warnings=tuple(warnings))


@use_case(*ADMINS)
def change_subscription(call: Call, subscription_id: UUID, change: SubscriptionChange) -> CheckedReceipt:
    require_deliverable(change.types or ())
    warnings = call.ledger.ports[Webhooks].check(change.url) if change.url else []
    return _change(call, subscription_id, change, warnings)


@command(*ADMINS)
def _change(
    tx: Transaction, subscription_id: UUID, change: SubscriptionChange, warnings: list[str]
) -> CheckedReceipt:
    subscription, sent = tx.about(existing(tx, subscription_id)), change.model_fields_set
    if "url" in sent and change.url is None:
        raise InvalidInput("cannot be cleared", "url")
    subscription.change(
        change.url or subscription.url,
        _each_once(change.types) if "types" in sent else subscription.types,
        change.description if "description" in sent else subscription.description,
        tx.by,
    )
    _save_and_wake(tx, subscription)
    return CheckedReceipt(id=subscription.id, warnings=tuple(warnings))


@command(*ADMINS)
def disable_subscription(tx: Transaction, subscription_id: UUID) -> Receipt:
    subscription = tx.about(existing(tx, subscription_id))
    subscription.disable("asked", tx.by)
    return _save_and_wake(tx, subscription)


@command(*ADMINS)
def enable_subscription(tx: Transaction, subscription_id: UUID) -> Receipt:
    subscription = tx.about(existing(tx, subscription_id))
    subscription.enable(tx.by)
    return _save_and_wake(tx, subscription)


@command(*ADMINS)
def delete_subscription(tx: Transaction, subscription_id: UUID) -> Receipt:
    subscription = tx.about(existing(tx, subscription_id))
    subscription.record(SubscriptionDeleted(), tx.by)
    tx.session.bookmarks.drop(bookmark_of(subscription_id))
    return _save_and_wake(tx, subscription)


@command(*ADMINS)
def rotate_secret(tx: Transaction, subscription_id: UUID, request: FeedsRotation) -> IssuedSecret:
    subscription, secret = tx.about(existing(tx, subscription_id)), _new_secret()
    subscription.rotate_secret(secret, timedelta(seconds=request.overlap_seconds), tx.by)
    _save_and_wake(tx, subscription)
    return IssuedSecret(id=subscription.id, secret=secret)


@command(*ADMINS)
def redeliver(tx: Transaction, subscription_id: UUID, request: Redelivery) -> Receipt:
    subscription = tx.about(existing(tx, subscription_id))
    cursor = progress_of(tx, subscription).cursor
    for position in set(request.positions or ()) - set(subscription.dead_letters):
        found = tx.session.log.entries_after(position - 1, 1, min(position, cursor))
        name = found[0][0].event.event_type if found else None
        if not (name and is_deliverable(name) and selects(subscription.types, name)):
            raise InvalidInput(f"{position} is not a past event of this subscription's types", "positions")
    subscription.request_redelivery(
        subscription.dead_letters if request.positions is None else request.positions, tx.by
    )
    return _save_and_wake(tx, subscription)


@command(*ADMINS)
def skip_event(tx: Transaction, subscription_id: UUID, request: Skip) -> Receipt:
    """The position is asked for, so that a repeated request cannot skip a second event."""
    subscription = tx.about(existing(tx, subscription_id))
    progress = progress_of(tx, subscription)
    found = next_in_line(tx, subscription, progress.cursor)
    if found is None or found[0].position != request.position:
        waiting = f"Event {found[0].position} is next" if found else "No event is waiting"
        raise NothingToSkip(f"{waiting}, so {request.position} cannot be skipped.")
    letter = DeliveryAbandoned(
        event_position=request.position,
        type=found[0].event.event_type,
        attempts=progress.trouble.attempts if progress.trouble else 0,
        error=progress.trouble.error if progress.trouble else "skipped",
    )
    subscription.record(letter, tx.by)
    return _save_and_wake(tx, subscription)


def existing(ledger: Reading, subscription_id: UUID) -> Subscription:
    subscription = ledger.get(Subscription, subscription_id)
    if subscription.deleted:
        raise NotFound(f"The subscription {subscription_id} was deleted.")
    return subscription


def _save_and_wake(tx: Transaction, subscription: Subscription) -> Receipt:
    tx.save(subscription)
    tx.enqueue(DELIVER, subscription.id)
    return Receipt(id=subscription.id)


def _each_once(types: tuple[str, ...] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(types or ()))


def _new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
