"""Verifies a ledger in its database: the chain, the copied columns, the vault and the files."""

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from adapters.audit.snapshot import Snapshot
from adapters.audit.walk import MALFORMED, Walk
from adapters.ledger.tables import events, files
from application.audit.ports import Checkpoint, Progress
from domain.evidence import EvidenceStored

PROGRESS_EVERY = 50_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def walk_ledger(
    tables: Snapshot, checkpoints: Sequence[Checkpoint] = (), progress: Progress | None = None
) -> tuple[Walk, bool]:
    """Gives the walk, and whether it reached the end."""

    def file_digest(stream: str) -> str | None:
        content = tables.file(UUID(stream))
        return None if content is None else sha256(content).hexdigest()

    walk = Walk(tables.ledger_id, checkpoints, file_digest)
    try:
        _check_events(tables, walk, progress)
        _check_leftovers(tables, walk)
    except (DBAPIError, sqlite3.Error, tables.db.dialect.loaded_dbapi.Error, *MALFORMED) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        walk.flag(walk.position + 1, "unreadable", f"the database cannot be read from here on ({cause})")
        return walk, False
    return walk, True


def _check_events(tables: Snapshot, walk: Walk, progress: Progress | None) -> None:
    total, written, recorded_at = tables.last_position, "", -1
    for (position, record, stored_hash, columns, time_column), texts in tables.events():
        fields = walk.event(position, record, stored_hash, texts)
        if progress and not walk.events % PROGRESS_EVERY:
            progress(walk.events, total)
        if fields is None:
            continue
        try:
            if fields["recorded_at"] != written:
                earlier, written = recorded_at, fields["recorded_at"]
                recorded_at = (datetime.fromisoformat(written) - _EPOCH) // _MICROSECOND
                if recorded_at < earlier:
                    walk.flag(position, "time_reversed", "it was recorded before the event that precedes it")
            ids = f"{fields['stream']} {fields['version']} {fields['command_id']}".replace("-", "")
            if time_column != recorded_at or f"{ids} {fields['type']}".encode() != columns:
                walk.flag(position, "column_mismatch", "a column differs from the record that it copies")
        except MALFORMED:
            walk.flag(position, "unreadable_record", "the record cannot be read")
    if progress:
        progress(walk.events, total)


def _check_leftovers(tables: Snapshot, walk: Walk) -> None:
    if tables.stray_texts:
        walk.flag(
            tables.stray_texts[0], "event_missing", "the vault holds text for it, but the event is gone"
        )
    if tables.db.scalar(select(func.count()).select_from(files)) != walk.files:
        stored = select(events.c.stream).where(events.c.type == EvidenceStored.event_type)
        if stray := tables.db.scalar(select(files.c.id).where(files.c.id.not_in(stored)).limit(1)):
            walk.flag(None, "file_added", f"no event accounts for the file {stray}")
    gapped = (
        select(events.c.stream).group_by(events.c.stream).having(func.max(events.c.version) != func.count())
    )
    if stream := tables.db.scalar(gapped.limit(1)):
        walk.flag(None, "version_missing", f"a version of the stream {stream} is gone")
