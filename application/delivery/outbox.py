"""One attempt at delivery: record that it starts, send outside the lock, record how it ended."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar
from uuid import UUID

import structlog

from application.delivery.ports import SENDERS, Envelope, MaybeSent, NotSent
from application.jobs import JobKind
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.delivery.outgoing import (
    Delivered,
    Delivery,
    DeliveryDeferred,
    DeliveryFailed,
    DeliveryStarted,
    DeliveryStatus,
    OutcomeUnknown,
)
from domain.notifications import Notification
from domain.refusals import Unavailable
from domain.replies.reply import Reply

log = structlog.get_logger()

_RECORDING_TRIES = 4

M = TypeVar("M", Reply, Notification)
Release = Callable[[Transaction, M], Envelope | None]
"""The last look before an attempt. It records why, if the message may not go."""
Outcome = str | NotSent | MaybeSent | None


@dataclass(frozen=True)
class AttemptEvents:
    started: type[DeliveryStarted]
    delivered: type[Delivered]
    deferred: type[DeliveryDeferred]
    failed: type[DeliveryFailed]
    unknown: type[OutcomeUnknown]


class _Step(Receipt):
    envelope: Envelope | None = None
    attempt: int = 0
    again_at: datetime | None = None


def delivery_job(kind: type[Reply | Notification], channel: Channel) -> str:
    """A kind of job for each channel, so that only a worker which has the channel claims it."""
    return f"deliver_{kind.kind}_by_{channel}"


class Outbox(ABC, Generic[M]):
    def __init__(self, kind: type[M], events: AttemptEvents) -> None:
        self._kind: type[M] = kind
        self._events = events

    @abstractmethod
    def is_pending(self, message: M) -> bool:
        """Whether another attempt is wanted."""

    @abstractmethod
    def last_look(self, call: Call, id: UUID) -> Release[M]:
        """Called before the ledger lock, to do there whatever is slow."""

    def jobs(self) -> list[JobKind]:
        return [
            JobKind(delivery_job(self._kind, channel), partial(self._attempt, channel), needs=port)
            for channel, port in SENDERS.items()
        ]

    def _attempt(self, channel: Channel, call: Call, job: Job) -> datetime | None:
        sender, id = call.ledger.ports[SENDERS[channel]], UUID(job.key)
        release = self.last_look(call, id)
        begun = _step(call, lambda tx: self._begin(tx, channel, id, release))
        if begun.envelope is None:
            return begun.again_at
        outcome: Outcome
        try:
            outcome = sender.send(begun.envelope)
        except (NotSent, MaybeSent) as trouble:
            outcome = trouble
        except Exception as error:
            # Only its type: a library's message may hold a URL with the token in it.
            outcome = MaybeSent(type(error).__name__)
        if isinstance(outcome, Exception):
            log.warning("delivery_unsuccessful", kind=job.kind, id=job.key, cause=outcome.cause)
        return _insist(call, lambda tx: self._end(tx, channel, id, begun.attempt, outcome)).again_at

    def _begin(self, tx: Transaction, channel: Channel, id: UUID, release: Release[M]) -> _Step:
        message = tx.get(self._kind, id)
        delivery, attempts = message.delivery, len(message.entries(DeliveryStarted))
        if delivery and delivery.status is DeliveryStatus.SENDING:
            return self._end(tx, channel, id, attempts, MaybeSent("worker_lost"))
        if delivery is None or not self.is_pending(message) or message.channel != channel:
            return _Step(id=id)
        paused = tx.session.bookmarks.get(_pause(channel))
        not_before = max(delivery.retry_at or tx.now, datetime.fromisoformat(paused) if paused else tx.now)
        if not_before > tx.now:
            return _Step(id=id, again_at=not_before)
        if envelope := release(tx, message):
            message.record(self._events.started(attempt=attempts + 1), tx.by)
        tx.save(message)
        return _Step(id=id, envelope=envelope, attempt=attempts + 1)

    def _end(self, tx: Transaction, channel: Channel, id: UUID, attempt: int, outcome: Outcome) -> _Step:
        message, events = tx.get(self._kind, id), self._events
        delivery = message.delivery or Delivery()
        is_latest = attempt == len(message.entries(DeliveryStarted))
        again_at = None
        if not isinstance(outcome, Exception):
            # Even from a worker that was given up for lost: it is the truth, and it stops a resend.
            message.record(events.delivered(attempt=attempt, external_id=outcome), tx.by)
        elif not is_latest or delivery.status is not DeliveryStatus.SENDING:
            return _Step(id=id)
        elif isinstance(outcome, MaybeSent):
            message.record(events.unknown(attempt=attempt, cause=outcome.cause), tx.by)
            again_at = delivery.next_try(tx.now, None) if self.is_pending(message) else None
        else:
            if wait := outcome.wait:
                tx.session.bookmarks.put(_pause(channel), (tx.now + wait).isoformat())
            if outcome.for_now and (again_at := delivery.next_try(tx.now, wait)):
                message.record(
                    events.deferred(attempt=attempt, cause=outcome.cause, retry_at=again_at), tx.by
                )
            else:
                message.record(events.failed(attempt=attempt, cause=outcome.cause), tx.by)
        tx.save(message)
        return _Step(id=id, again_at=again_at)


@command(Role.SYSTEM)
def _step(tx: Transaction, step: Callable[[Transaction], _Step]) -> _Step:
    return step(tx)


def _insist(call: Call, step: Callable[[Transaction], _Step]) -> _Step:
    """An outcome that is not recorded turns into a doubt, so a busy ledger is worth waiting for."""
    for _ in range(_RECORDING_TRIES - 1):
        try:
            return _step(call, step)
        except Unavailable:
            time.sleep(0.5)
    return _step(call, step)


def _pause(channel: Channel) -> str:
    """The bookmark of a `Retry-After`, which holds back the whole channel."""
    return f"outbound_paused:{channel}"
