"""Takes briefings and notices to staff."""

from functools import partial
from uuid import UUID

from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call
from application.notifications.outbox import AttemptEvents, Outbox, Release
from application.notifications.ports import Envelope, StaffChats
from application.notifications.staff import is_staff
from domain import notifications
from domain.notifications import Notification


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
