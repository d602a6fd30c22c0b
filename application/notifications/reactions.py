from typing import Any

from application.delivery.outbox import delivery_job
from application.ledger.transaction import Transaction, reacts_to
from application.notifications.jobs import ANNOUNCE
from domain.cases.commitments import CommitmentNotice
from domain.cases.escalations import (
    EscalationAnswered,
    EscalationApproved,
    EscalationRaised,
    EscalationRejected,
)
from domain.cases.timers import TimerFired
from domain.erasure.erasure import ErasureCleared
from domain.events import Entry
from domain.notifications import Notification, NotificationQueued
from domain.replies.events import AnswerRecorded, ReplyBlocked, ReplyDeliveryFailed, ReplyOutcomeUnknown


@reacts_to(
    EscalationRaised,
    EscalationApproved,
    EscalationRejected,
    EscalationAnswered,
    TimerFired,
    CommitmentNotice,
    ReplyBlocked,
    ReplyDeliveryFailed,
    ReplyOutcomeUnknown,
    AnswerRecorded,
)
def tell_staff(tx: Transaction, entry: Entry[Any]) -> None:
    is_routine = isinstance(entry.event, AnswerRecorded) and not entry.event.problems
    if not tx.quiet and not is_routine:
        tx.enqueue(ANNOUNCE, entry.position, {"stream": str(entry.originator_id)})


@reacts_to(NotificationQueued)
def put_notification_in_outbox(tx: Transaction, entry: Entry[NotificationQueued]) -> None:
    tx.enqueue(delivery_job(Notification, entry.event.channel), entry.originator_id)


@reacts_to(ErasureCleared)
def abandon_erased_notifications(tx: Transaction, entry: Entry[ErasureCleared]) -> None:
    for notification in tx.get_many(Notification, entry.event.streams):
        if notification.is_pending:
            notification.abandon("erased", tx.system)
            tx.save(notification)
