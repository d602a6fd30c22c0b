"""The work list as it was last derived. No command writes here: `application/ledger/work_tables.py` does."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text, Uuid

from projections.indexing import Instant, metadata

work = Table(
    "ix_work_items",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("stream_id", Uuid, nullable=False, index=True),
    Column("place", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("what", Text, nullable=False),
    Column("case_id", Uuid, index=True),
    Column("account_id", Uuid, index=True),
    Column("due_at", Instant),
    Column("since", Instant, nullable=False),
    Column("target", Text, nullable=False),
    Column("target_id", Uuid),
    Column("quoted_id", Uuid),
    Column("quoted_version", Integer),
    Column("suggested_by", Text),
    Column("mark_id", Uuid),
    Column("can_be_seen", Boolean, nullable=False),
    Column("who", Text, nullable=False),
    Column("role", Text),
    Column("desk", Text),
    Column("owner_id", Uuid),
    Column("also", Text, nullable=False),
    Column("barred", Text, nullable=False),
    Index("ix_work_items_by_kind", "kind", "place"),
)

derivations = Table(
    "ix_work_derivations",
    metadata,
    Column("stream_id", Uuid, primary_key=True),
    Column("stale_at", Instant, index=True),
    Column("account_id", Uuid),
    Column("money", Text),
    Column("due_at", Instant),
    Column("place", Text, index=True),
    Index("ix_work_derivations_by_money", "account_id", "money"),
)
"""One for each stream that can have work. A case's has its next due time, and a digest of its credit."""

watches = Table(
    "ix_work_watches",
    metadata,
    Column("watched_id", Uuid, primary_key=True),
    Column("stream_id", Uuid, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

progress = Table(
    "ix_work_progress",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("position", BigInteger),
    Column("turn", Uuid),
)
"""One row: how far the ledger has been followed. `turn` changes with every write to these tables."""
