from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Boolean, Column, Connection, Table, Text, Uuid, select

from domain.events import Entry
from domain.subscriptions import Subscription
from projections.indexing import Change, Drop, Put, indexes, metadata

subscriptions = Table(
    "ix_subscriptions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("types", Text, nullable=False),
)

_ACTIVE = select(subscriptions.c.id, subscriptions.c.types).where(subscriptions.c.active)


@indexes(Subscription)
def subscription_rows(subscription: Subscription, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    if subscription.deleted:
        yield Drop(subscriptions, {"id": subscription.id})
        return
    row = {"id": subscription.id, "position": subscription.history[0].position}
    yield Put(subscriptions, row | {"active": subscription.is_active, "types": " ".join(subscription.types)})


def active_subscriptions(db: Connection) -> dict[UUID, list[str]]:
    """The type patterns of each."""
    return {id: types.split() for id, types in db.execute(_ACTIVE)}
