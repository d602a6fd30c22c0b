"""Puts a staged ledger into its database, in one transaction, and never over another unasked."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from adapters.audit.notary import opened
from adapters.audit.snapshot import Snapshot
from adapters.backup.backups import url_of, verified
from adapters.backup.copying import replace_ledger
from adapters.erasure.purging import purge
from adapters.ledger.engines import parse_url
from adapters.ledger.schema import UnusableDatabase
from adapters.ledger.store import SqlStore
from adapters.ledger.tables import events, jobs
from application.audit.ports import Verification
from application.erasure.erasing import journal_entry
from application.erasure.ports import JournalEntry
from application.ledger.callers import Caller
from application.ledger.ledger import Ledger
from application.notifications.outbox import delivery_job
from domain.delivery.channels import Channel
from domain.erasure.erasure import Erasure
from domain.erasure.events import ErasureStarted
from domain.refusals import Refusal, RuleBroken
from domain.replies.reply import Reply

_SQLITE_FILES = ("", "-wal", "-shm")


class LedgerExists(RuleBroken):
    pass


def open_target(url: str, force: bool, lock_timeout: float) -> SqlStore:
    """With `force`, a SQLite file that cannot be opened is renamed and kept."""
    try:
        return SqlStore(url, lock_timeout)
    except UnusableDatabase as error:
        if (parsed := parse_url(url)).get_backend_name() != "sqlite":
            raise
        if not force:
            raise LedgerExists(f"{error} Add --force to set that file aside.") from None
    suffix = f".unusable-{datetime.now(UTC):%Y%m%dT%H%M%S}"
    for ending in _SQLITE_FILES:
        if (path := Path(f"{parsed.database}{ending}")).exists():
            path.rename(f"{parsed.database}{suffix}{ending}")
    return SqlStore(url, lock_timeout)


def require_room(target: Snapshot, incoming: UUID, position: int, force: bool) -> None:
    if not force and (held := target.last_position):
        whose = "this ledger" if target.ledger_id == incoming else f"another ledger ({target.ledger_id})"
        raise LedgerExists(
            f"The database already holds {whose}, with {held:,} events, where the copy has {position:,}. "
            "Nothing was changed. Use an empty database, or add --force to replace it."
        )


def erasures_in(store: SqlStore) -> list[JournalEntry]:
    """Of the ledger that is about to be replaced, in case its journal was kept on another node."""
    try:
        with Ledger(store).reading(Caller.system("restore")) as ledger:
            ids = ledger.db.scalars(select(events.c.stream).where(events.c.type == ErasureStarted.event_type))
            return [journal_entry(erasure) for erasure in ledger.get_many(Erasure, ids)]
    except (DBAPIError, Refusal, ValueError, LookupError):
        # It may well be replaced because it is damaged.
        return []


def hold_back_replies(staged: Path) -> int:
    """A reply that was queued at the backup may have gone out since. Its job waits for an admin."""
    kinds = [delivery_job(Reply, channel) for channel in Channel]
    with closing(SqlStore(url_of(staged))) as store, store.writing() as session:
        held = jobs.update().where(jobs.c.kind.in_(kinds)).values(due_at=None, error="restored")
        return session.db.execute(held).rowcount


def install(staged: Path, target: SqlStore, force: bool) -> Verification:
    with (
        closing(SqlStore(url_of(staged))) as store,
        opened(store.engine) as source,
        target.writing() as session,
    ):
        had_events = Snapshot(session.db).last_position
        require_room(Snapshot(session.db), source.ledger_id, source.last_position, force)
        replace_ledger(source.db, session.db)
        (verification := verified(Snapshot(session.db))).require_ok()
    # PostgreSQL deletes a dropped table's files. SQLite's log still has the replaced ledger's pages.
    if had_events and target.is_sqlite:
        purge(target.engine)
    return verification
