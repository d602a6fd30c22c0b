"""Replies, and the notices to staff, by their ids at the service, so that answers find the case."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, Uuid, select

from domain.delivery.outgoing import Delivered
from domain.events import Entry
from domain.model import ERASED
from domain.notifications import Notification
from domain.replies.reply import Reply
from projections.indexing import Change, Drop, Put, indexes, metadata

replies = Table(
    "ix_replies",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("case_id", Uuid, nullable=False, index=True),
    Column("status", Text, nullable=False),
    Index("ix_replies_by_status", "status", "position"),
)

sent_replies = Table(
    "ix_sent_replies",
    metadata,
    Column("reply_id", Uuid, primary_key=True),
    Column("external_id", Text, primary_key=True, index=True),
    Column("channel", Text, nullable=False),
    Column("case_id", Uuid, nullable=False),
)

sent_notices = Table(
    "ix_sent_notices",
    metadata,
    Column("external_id", Text, primary_key=True),
    Column("notification_id", Uuid, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("case_id", Uuid, nullable=False),
)


@indexes(Reply)
def reply_rows(reply: Reply, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    row = {"id": reply.id, "position": reply.history[0].position, "case_id": reply.case_id}
    yield Put(replies, row | {"status": reply.status.value})
    if reply.external_ids:
        yield Drop(sent_replies, {"reply_id": reply.id})
    for external_id in set(reply.external_ids) - {ERASED}:
        sent = {"reply_id": reply.id, "external_id": external_id, "channel": reply.content.channel}
        yield Put(sent_replies, sent | {"case_id": reply.case_id})


def replies_of(db: Connection, case_ids: Sequence[UUID]) -> list[UUID]:
    query = select(replies.c.id).where(replies.c.case_id.in_(case_ids))
    return list(db.scalars(query.order_by(replies.c.position)))


def case_of_sent_reply(db: Connection, channel: str, external_id: str) -> UUID | None:
    """The case that a customer's answer belongs to, by the id of the reply that it answers."""
    sent = sent_replies.c
    found: UUID | None = db.scalar(
        select(sent.case_id).where(sent.channel == channel, sent.external_id == external_id)
    )
    return found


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
