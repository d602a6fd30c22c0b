"""One job for each subscription sends its events one at a time: in order, and at least once."""

import random
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

import structlog

from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.subscriptions.ports import Failure, Patience, Poster, Webhooks
from application.subscriptions.progress import DELIVER, Progress, Trouble, next_in_line, progress_of
from domain.actors import Role
from domain.subscriptions import DeliveryAbandoned, DisabledBecause, Redelivered, Subscription
from projections.cloud_events import CloudEvent, cloud_event

log = structlog.get_logger()

MIN_ATTEMPTS = 5
MAX_ABANDONED_IN_A_ROW = 3

_LONGEST_GAP_SECONDS = 3600
_TURN_SECONDS = 2


@handles(DELIVER)
def deliver_feed(call: Call, job: Job) -> datetime | None:
    """A long backlog is sent in turns, so that other jobs get the thread in between."""
    end = time.monotonic() + _TURN_SECONDS
    with call.ledger.ports[Webhooks].connect() as post:
        while time.monotonic() < end:
            if not isinstance(delivery := _next(call, UUID(job.key)), _Delivery):
                return delivery
            delivery.attempt(post)
    return call.ledger.clock()


def gap_after(attempts: int) -> timedelta:
    seconds = min(1.5 ** min(attempts - 1, 50), _LONGEST_GAP_SECONDS)
    return timedelta(seconds=seconds * random.uniform(1, 1.2))


@dataclass(frozen=True)
class _Delivery:
    call: Call
    subscription: Subscription
    progress: Progress
    event: CloudEvent

    @property
    def _is_redelivery(self) -> bool:
        return self.event.position in self.subscription.redeliveries

    def attempt(self, post: Poster) -> None:
        secrets = self.subscription.secrets_at(self.call.ledger.clock())
        if failure := post(self.subscription.url, secrets, self.event.id, self.event.as_json().encode()):
            self._failed(failure)
            return
        if self._is_redelivery:
            _record_redelivery(self.call, self.subscription.id, self.event.position)
        cursor = max(self.progress.cursor, self.event.position)
        _save(
            self.call,
            self.subscription.id,
            Progress(cursor=cursor, last_delivered_at=self.call.ledger.clock()),
        )

    def _failed(self, failure: Failure) -> None:
        call, subscription, now = self.call, self.subscription, self.call.ledger.clock()
        earlier = self.progress.trouble
        attempts = earlier.attempts + 1 if earlier else 1
        trouble = Trouble(
            version=subscription.version,
            error=failure.code,
            attempts=attempts,
            since=earlier.since if earlier else now,
            retry_at=now + max(gap_after(attempts), failure.wait or timedelta()),
        )
        log.warning(
            "webhook_failed", subscription=str(subscription.id), error=failure.code, attempts=attempts
        )
        is_overdue = self._is_redelivery or now - trouble.since >= call.ledger.ports[Patience].give_up_after
        if failure.is_gone:
            _disable(call, subscription.id, subscription.version, "gone")
        elif is_overdue and attempts >= MIN_ATTEMPTS:
            _abandon(call, self, trouble)
        else:
            _save(call, subscription.id, self.progress.model_copy(update={"trouble": trouble}))


def _next(call: Call, subscription_id: UUID) -> _Delivery | datetime | None:
    """What to send now, or else when to look again. None if the feed can sleep until it is woken."""
    with call.ledger.reading(call.caller) as ledger:
        subscription = ledger.get(Subscription, subscription_id)
        if not subscription.is_active:
            return None
        progress = progress_of(ledger, subscription)
        if progress.trouble and call.ledger.clock() < progress.trouble.retry_at:
            return progress.trouble.retry_at
        found = next_in_line(ledger, subscription, progress.cursor)
    if subscription.is_erased:
        _disable(call, subscription_id, subscription.version, "erased")
        return None
    if found is None:
        return None
    return _Delivery(call, subscription, progress, cloud_event(call.ledger.store.ledger_id, *found))


def _save(call: Call, subscription_id: UUID, progress: Progress) -> None:
    with call.ledger.store.housekeeping() as session:
        progress.save(session, subscription_id)


@command(Role.SYSTEM)
def _record_redelivery(tx: Transaction, subscription_id: UUID, position: int) -> Receipt:
    subscription = tx.get(Subscription, subscription_id)
    subscription.record(Redelivered(event_position=position), tx.by)
    tx.save(subscription)
    return Receipt(id=subscription_id)


@command(Role.SYSTEM)
def _disable(tx: Transaction, subscription_id: UUID, version: int, cause: DisabledBecause) -> Receipt:
    subscription = tx.get(Subscription, subscription_id)
    # An admin may have given it another URL while the old one was answering.
    if subscription.version == version:
        subscription.disable(cause, tx.by)
        tx.save(subscription)
    return Receipt(id=subscription_id)


@command(Role.SYSTEM)
def _abandon(tx: Transaction, delivery: _Delivery, trouble: Trouble) -> Receipt:
    """One bad event must not block the rest. After several, the endpoint is at fault, and the rest wait."""
    subscription = tx.get(Subscription, delivery.subscription.id)
    if subscription.version == trouble.version:
        in_a_row = delivery.progress.abandoned_in_a_row + 1
        letter = DeliveryAbandoned(
            event_position=delivery.event.position,
            type=delivery.event.type,
            attempts=trouble.attempts,
            error=trouble.error,
        )
        subscription.record(letter, tx.by)
        if in_a_row == MAX_ABANDONED_IN_A_ROW:
            subscription.disable("failing", tx.by)
        tx.save(subscription)
        afresh = {"trouble": None, "abandoned_in_a_row": in_a_row % MAX_ABANDONED_IN_A_ROW}
        delivery.progress.model_copy(update=afresh).save(tx.session, subscription.id)
    return Receipt(id=subscription.id)
