from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Index, Table, Text, Uuid, bindparam, select

from domain.events import Entry
from domain.finance import FinanceEntry, reference_key
from domain.model import ERASED
from projections.indexes.erasures import erased_stream
from projections.indexing import Change, Put, indexes, metadata

transactions = Table(
    "ix_transactions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False, index=True),
    Column("account_id", Uuid, index=True),
    Column("key", Text, index=True),
    Column("status", Text, nullable=False),
    Index("ix_transactions_by_status", "status", "position"),
)

_BY_KEY = (
    select(transactions.c.id).where(transactions.c.key == bindparam("key")).order_by(transactions.c.position)
)


@indexes(FinanceEntry)
def transaction_rows(entry: FinanceEntry, _: Sequence[Entry[Any]]) -> Iterator[Change]:
    given = entry.booking.transaction_id
    key = reference_key(given) if given else entry.recorded.event.fingerprint
    row = {"id": entry.id, "position": entry.recorded.position, "account_id": entry.account_id}
    yield Put(transactions, row | {"key": None if key == ERASED else key, "status": entry.status})


def transactions_with(db: Connection, reference: str) -> list[UUID]:
    """By transaction id, or by the fingerprint of an entry that has none."""
    if found := list(db.scalars(_BY_KEY, {"key": reference_key(reference)})):
        return found
    return [erased] if (erased := erased_stream(db, FinanceEntry.kind, reference)) else []
