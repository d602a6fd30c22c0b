"""Puts a staged ledger into its database, in one transaction, and never over another unasked."""

from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from adapters.audit.notary import opened
from adapters.audit.snapshot import Snapshot
from adapters.backup.backups import url_of, verified
from adapters.backup.copying import replace_ledger
from adapters.backup.history import JOURNAL, History, journals_noted
from adapters.backup.journal import FileJournal
from adapters.erasure.purging import purge
from adapters.ledger.engines import parse_url
from adapters.ledger.known_head import moved_to
from adapters.ledger.presence import require_no_newcomer
from adapters.ledger.schema import UnusableDatabase
from adapters.ledger.store import SqlStore
from adapters.ledger.tables import bookmarks, jobs
from application.audit.ports import Verification
from application.delivery.outbox import delivery_job
from application.principals.sessions import FORGET_SECRET
from domain.delivery.channels import Channel
from domain.refusals import Refusal, RuleBroken
from domain.replies.reply import Reply

_SQLITE_FILES = ("", "-wal", "-shm")


class LedgerExists(RuleBroken):
    pass


@dataclass(frozen=True)
class Replaced:
    """What a ledger knows that is about to be replaced. Its journal may have been kept on another node."""

    ledger_id: UUID
    history: History
    continues: bool
    """It is the incoming ledger at a later time, and so knows all that has happened since."""


def look_into(url: str, incoming: Verification, force: bool, lock_timeout: float) -> Replaced | None:
    """Refuses a database that is not to be replaced. None if it is empty, or cannot be read."""
    try:
        store = SqlStore(url, lock_timeout)
    except UnusableDatabase as error:
        if parse_url(url).get_backend_name() != "sqlite":
            raise
        if not force:
            raise LedgerExists(f"{error} Add --force to set that file aside.") from None
        return None
    with closing(store), opened(store.engine) as tables:
        require_room(tables, incoming.ledger_id, incoming.position, force)
        # It may well be replaced because it is damaged.
        with suppress(DBAPIError, Refusal, ValueError, LookupError):
            if tables.last_position:
                history = History.of_ledger(store)
                extends = tables.hash_at(incoming.position) == bytes.fromhex(incoming.hash)
                return Replaced(store.ledger_id, history, extends and not moved_to(tables.db))
    return None


def open_target(url: str, lock_timeout: float) -> SqlStore:
    """After `look_into`. A SQLite file that cannot be opened is renamed and kept."""
    try:
        return SqlStore(url, lock_timeout)
    except UnusableDatabase:
        if (parsed := parse_url(url)).get_backend_name() != "sqlite":
            raise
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


def detach(staged: Path) -> dict[str, FileJournal]:
    """Gives the journals that the copy's ledger was writing to, by their ids, and has it forget them."""
    with closing(SqlStore(url_of(staged))) as store, store.writing() as session:
        noted = journals_noted(session.db, store.ledger_id)
        for id in noted:
            session.bookmarks.drop(JOURNAL + id)
        return noted


def end_sessions(staged: Path) -> None:
    """Any of them may have been signed out of since, and any sign-in link used."""
    secrets = select(jobs.c.key).where(jobs.c.kind == FORGET_SECRET)
    with closing(SqlStore(url_of(staged))) as store, store.writing() as session:
        session.db.execute(bookmarks.delete().where(bookmarks.c.name.in_(secrets)))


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
        require_no_newcomer(session.db)
        had_events = Snapshot(session.db).last_position
        require_room(Snapshot(session.db), source.ledger_id, source.last_position, force)
        replace_ledger(source.db, session.db)
        (verification := verified(Snapshot(session.db))).require_ok()
    # PostgreSQL deletes a dropped table's files. SQLite's log still has the replaced ledger's pages.
    if had_events and target.is_sqlite:
        purge(target.engine)
    return verification
