"""Sends a notice of a person's access to them and to the auditors, by mail and chat."""

from collections.abc import Collection
from uuid import UUID, uuid5

from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.notifications.ports import SENDERS
from application.notifications.staff import active_among, holders_of, is_staff
from application.principals.notices import notice_of
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.notifications import Notification, NotificationQueued
from domain.principals import IdentitiesChanged, Principal

ANNOUNCE_ACCESS = "announce_access"

_SUBJECT = "[Internal] A change to who can sign in"
_ADVICE = "If this was not agreed, tell an auditor, and have it revoked."


@handles(ANNOUNCE_ACCESS)
def announce_access(call: Call, job: Job) -> None:
    if channels := [channel for channel, port in SENDERS.items() if port in call.ledger.ports]:
        _queue_notices(call, UUID(job.payload["principal"]), int(job.key), channels)


@command(Role.SYSTEM)
def _queue_notices(
    tx: Transaction, principal_id: UUID, position: int, channels: Collection[Channel]
) -> Receipt:
    principal = tx.get(Principal, principal_id)
    entry = next(entry for entry in principal.history if entry.position == position)
    text = f"{notice_of(tx, principal, entry).summary}\n\n{_ADVICE}"
    # Earlier addresses too, or changing the address first would divert the notice.
    known = [changed.event.identities for changed in principal.entries(IdentitiesChanged)]
    known += (auditor.identities for auditor in active_among(tx, holders_of(tx, Role.AUDITOR)))
    addresses = dict.fromkeys(
        (channel, one[channel]) for one in known for channel in channels if channel in one
    )
    for number, (channel, to) in enumerate(addresses):
        # The job may run twice, and the id makes the second run find the first one's work.
        id = uuid5(principal_id, f"{position}:{number}")
        if is_staff(tx, channel, to) and tx.find(Notification, id) is None:
            queued = NotificationQueued(
                links=(),
                topic=entry.event.event_type,
                about=position,
                channel=channel,
                to=to,
                subject=_SUBJECT,
                text=text,
            )
            tx.save(Notification.start(queued, tx.by, id=id))
    return Receipt(id=principal_id)
