"""Tells a person, and the auditors, of the person's tokens and identities."""

from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from pydantic import Field

from application.delivery.ports import SENDERS
from application.delivery.staff import active_among, holders_of, is_staff
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction, reacts_to
from application.ledger.use_cases import Call, Receipt, View, command
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.events import Entry
from domain.notifications import Notification, NotificationQueued
from domain.principals import Access, AccessRequested, IdentitiesChanged, Principal, TokenIssued
from projections.indexes.principals import remembered_names

ANNOUNCE_ACCESS = "announce_access"

_SUBJECT = "[Internal] A change to who can sign in"
_ADVICE = "If this was not agreed, tell an auditor, and have it revoked."


class AccessNotice(View):
    position: int
    recorded_at: datetime
    by: UUID | None
    summary: str = Field(examples=["Rui Matos issued a token (manager) in the name of Dana Okafor."])


def notice_of(ledger: Reading, principal: Principal, entry: Entry[Any]) -> AccessNotice:
    by = entry.actor.principal_id
    match event := entry.event:
        case TokenIssued():
            deed = f"issued a token ({', '.join(event.roles)})"
        case AccessRequested() if event.identities:
            changes = (f"{service} as {identity or 'none'}" for service, identity in event.identities.items())
            deed = f"asks to set {', '.join(changes)}"
        case AccessRequested():
            deed = (
                "asks to rotate a token" if event.replaces else f"asks for a token ({', '.join(event.roles)})"
            )
        case _:
            deed = f"changed the identities (now {', '.join(event.identities) or 'none'})"
    summary = f"{remembered_names(ledger, [by]).get(by)} {deed} in the name of {principal.name}."
    return AccessNotice(position=entry.position, recorded_at=entry.recorded_at, by=by, summary=summary)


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


@reacts_to(TokenIssued, IdentitiesChanged, AccessRequested)
def tell_person_and_auditors(tx: Transaction, entry: Entry[Any]) -> None:
    principal = tx.get(Principal, entry.originator_id)
    if not tx.quiet and (isinstance(entry.event, AccessRequested) or entry in Access.of(principal).notices):
        tx.enqueue(ANNOUNCE_ACCESS, entry.position, {"principal": str(principal.id)})
