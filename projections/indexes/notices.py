"""What we told staff, by its id at the service, so that their answers find the case."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Column, Connection, Table, Text, Uuid, select

from domain.delivery.outgoing import Delivered
from domain.events import Entry
from domain.model import ERASED
from domain.notifications import Notification
from projections.indexing import Change, Put, indexes, metadata

sent_notices = Table(
    "ix_sent_notices",
    metadata,
    Column("external_id", Text, primary_key=True),
    Column("notification_id", Uuid, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("case_id", Uuid, nullable=False),
)


@indexes(Notification)
def sent_notice_rows(notification: Notification, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    queued = notification.queued
    row = {"notification_id": notification.id, "channel": queued.channel.value, "case_id": queued.case_id}
    for entry in entries if queued.case_id else ():
        if isinstance(entry.event, Delivered) and entry.event.external_id not in {None, ERASED}:
            yield Put(sent_notices, row | {"external_id": entry.event.external_id})


def case_of_sent_notice(db: Connection, channel: str, external_id: str) -> UUID | None:
    sent = sent_notices.c
    found: UUID | None = db.scalar(
        select(sent.case_id).where(sent.external_id == external_id, sent.channel == channel)
    )
    return found
