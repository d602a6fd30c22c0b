"""Turns an event into a notification for each address of each reader, and takes those to staff."""

from collections.abc import Collection
from functools import partial
from uuid import UUID, uuid5

from application.delivery.outbox import AttemptEvents, Outbox, Release
from application.delivery.ports import SENDERS, Envelope, StaffChats
from application.delivery.staff import active_among, is_staff
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.notifications.notices import notice_of
from domain import notifications
from domain.actors import Role
from domain.cases.case import Case
from domain.delivery.channels import Channel
from domain.notifications import Notification, NotificationQueued
from domain.replies.reply import Reply

ANNOUNCE = "announce"


@handles(ANNOUNCE)
def announce(call: Call, job: Job) -> None:
    """A notice does not wait for a channel, so setting one up later brings no flood of old news."""
    ports = call.ledger.ports
    if channels := [channel for channel, port in SENDERS.items() if port in ports]:
        _queue_notices(call, UUID(job.payload["stream"]), int(job.key), channels, ports[StaffChats])


@command(Role.SYSTEM)
def _queue_notices(
    tx: Transaction, stream_id: UUID, position: int, channels: Collection[Channel], chats: StaffChats
) -> Receipt:
    stream = tx.find(Case, stream_id) or tx.get(Reply, stream_id)
    entry = next(entry for entry in stream.history if entry.position == position)
    if (notice := notice_of(tx, stream, entry)) is None:
        return Receipt(id=stream_id)
    readers = [(reader.id, reader.identities) for reader in active_among(tx, notice.readers)]
    text, told = notice.text(tx), set()
    for reader, addresses in [*readers, (None, {str(c): to for c, to in chats.addresses.items()})]:
        for channel in channels:
            # The job may run twice, and the id makes the second run find the first one's work.
            id, to = uuid5(stream_id, f"{position}:{channel}:{reader}"), addresses.get(channel)
            if to and (channel, to) not in told and tx.find(Notification, id) is None:
                queued = NotificationQueued(
                    links=notice.case.filing,
                    case_id=notice.case.id,
                    topic=entry.event.event_type,
                    about=position,
                    channel=channel,
                    to=to,
                    subject=notice.subject,
                    text=text,
                    escalation_id=notice.escalation_id,
                )
                tx.save(Notification.start(queued, tx.by, id=id))
            told.add((channel, to))
    return Receipt(id=stream_id)


class StaffOutbox(Outbox[Notification]):
    def is_pending(self, message: Notification) -> bool:
        return message.is_pending

    def last_look(self, call: Call, id: UUID) -> Release[Notification]:
        return partial(self._release, call)

    def _release(self, call: Call, tx: Transaction, message: Notification) -> Envelope | None:
        queued = message.queued
        is_shared_chat = call.ledger.ports[StaffChats].addresses.get(queued.channel) == queued.to
        if message.is_erased or not (is_shared_chat or is_staff(tx, queued.channel, queued.to)):
            message.abandon("erased" if message.is_erased else "recipient_not_staff", tx.by)
            return None
        decision = f"{queued.case_id}:{queued.escalation_id}" if queued.escalation_id else None
        return Envelope(
            str(message.id), queued.to, queued.subject, queued.text, tx.now, internal=True, decision=decision
        )


NOTIFICATION_DELIVERIES = StaffOutbox(
    Notification,
    AttemptEvents(
        notifications.NotificationDeliveryStarted,
        notifications.NotificationDelivered,
        notifications.NotificationDeliveryDeferred,
        notifications.NotificationDeliveryFailed,
        notifications.NotificationOutcomeUnknown,
    ),
).jobs()
