"""A backup is a signed ZIP file around a SQLite copy of the durable tables, from either database."""

import shutil
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import IO

from sqlalchemy import URL

from adapters.audit.archives import BadArchive, reading, writing
from adapters.audit.notary import SqlNotary, noted_keys, opened
from adapters.audit.snapshot import Snapshot
from adapters.audit.verifier import walk_ledger
from adapters.backup.copying import replace_ledger
from adapters.ledger.store import SqlStore
from application.audit.ports import Checkpoint, LedgerDamaged, Progress, Verification

LEDGER = "ledger.sqlite3"


def url_of(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


def stage(source: Snapshot, staged: Path, progress: Progress | None = None) -> Verification:
    """Refuses a ledger that does not verify: a copy of it could not be restored."""
    (verification := verified(source, progress=progress)).require_ok()
    with closing(SqlStore(url_of(staged))) as store, store.writing() as session:
        replace_ledger(source.db, session.db)
    return verification


def write_backup(
    notary: SqlNotary, out: IO[bytes], staged: Path, now: datetime, progress: Progress | None = None
) -> Verification:
    key = notary.signing_key()
    with opened(notary.engine) as source:
        verification = stage(source, staged, progress)
        checkpoint, keys = notary.sign_at(source, verification.position, now, key), noted_keys(source.db)
    with writing(out) as archive:
        with archive.member(LEDGER) as member, staged.open("rb") as copy:
            shutil.copyfileobj(copy, member)
        archive.seal("backup", checkpoint, key, {"created_at": now, "keys": keys})
    return verification


def unpack_backup(file: IO[bytes], staged: Path, progress: Progress | None = None) -> Verification:
    with reading(file, "backup") as backup:
        if cause := next(
            backup.altered(), None if LEDGER in backup.manifest.members else f"{LEDGER} is missing"
        ):
            raise BadArchive(f"is damaged: {cause}", "backup")
        with backup.zip.open(LEDGER) as member, staged.open("wb") as copy:
            shutil.copyfileobj(member, copy)
    # Opening it migrates a backup that an earlier release wrote.
    with closing(SqlStore(url_of(staged))) as store, opened(store.engine) as tables:
        verification = verified(tables, backup.checkpoint, progress)
    try:
        verification.require_ok()
    except LedgerDamaged as error:
        raise BadArchive(str(error), "backup") from None
    return verification


def verified(
    tables: Snapshot, checkpoint: Checkpoint | None = None, progress: Progress | None = None
) -> Verification:
    walk, is_whole = walk_ledger(tables, [checkpoint] if checkpoint else [], progress)
    return walk.conclude(key_pinned=False, is_whole=is_whole)
