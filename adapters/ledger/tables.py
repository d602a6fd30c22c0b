"""The durable tables as they are today. `migrations/` creates them."""

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    Uuid,
)

from projections.indexing import Instant

metadata = MetaData()

# Only INTEGER makes a column SQLite's row id.
RowId = BigInteger().with_variant(Integer, "sqlite")

events = Table(
    "events",
    metadata,
    Column("position", RowId, primary_key=True, autoincrement=False),
    Column("stream", Uuid, nullable=False),
    Column("version", Integer, nullable=False),
    Column("type", Text, nullable=False),
    Column("command_id", Uuid, nullable=False),
    Column("recorded_at", Instant, nullable=False),
    Column("record", LargeBinary, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    UniqueConstraint("stream", "version", name="events_by_stream"),
    Index("events_by_time", "recorded_at", "position"),
)

vault = Table(
    "vault",
    metadata,
    Column("position", BigInteger, primary_key=True),
    Column("slot", Integer, primary_key=True),
    Column("salt", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

receipts = Table(
    "receipts",
    metadata,
    Column("principal_id", Uuid, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Index("receipts_by_time", "at"),
)

bookmarks = Table(
    "bookmarks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("payload", Text, nullable=False),
    Column("due_at", Instant),
    Column("leased_until", Instant),
    Column("lease", Uuid),
    Column("attempts", Integer, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("causation_id", Uuid),
    Column("error", Text),
    UniqueConstraint("kind", "key", name="jobs_by_key"),
    Index("jobs_by_time", "due_at"),
)
