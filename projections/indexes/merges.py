from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Table, Uuid, bindparam, select

from domain.accounts.account import Account
from domain.accounts.events import AccountMerged
from domain.events import Entry
from projections.indexing import Change, Put, indexes, metadata

merges = Table(
    "ix_account_merges",
    metadata,
    Column("into_id", Uuid, primary_key=True),
    Column("account_id", Uuid, primary_key=True),
    Column("position", BigInteger, nullable=False),
)

_MERGED_INTO = select(merges.c.account_id).where(
    merges.c.into_id == bindparam("into_id"), merges.c.position <= bindparam("up_to")
)


@indexes(Account)
def merge_rows(account: Account, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    for entry in entries:
        if isinstance(entry.event, AccountMerged):
            row = {"into_id": entry.event.into_id, "account_id": account.id, "position": entry.position}
            yield Put(merges, row)


def with_merged(db: Connection, account_id: UUID, up_to: int) -> list[UUID]:
    """The account, and every one that has been merged into it, directly or not."""
    family = [account_id]
    for member in family:
        found = db.scalars(_MERGED_INTO, {"into_id": member, "up_to": up_to})
        family += [id for id in found if id not in family]
    return family
