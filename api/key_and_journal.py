"""Where the things live that are kept outside the database: the signing key, checkpoints and the journal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast
from uuid import UUID

from sqlalchemy import Engine

from adapters.audit.keys import KeyFile
from adapters.audit.notary import KeptCheckpoints, SqlNotary
from adapters.backup.history import keep_journal
from adapters.backup.journal import FileJournal
from adapters.ledger.presence import present
from adapters.ledger.store import SqlStore
from api.settings import Settings
from application.ledger.ledger import Ledger


def notary_for(engine: Engine, settings: Settings) -> SqlNotary:
    key_file = settings.signing_key_file or settings.home / "keys/signing.pem"
    kept = settings.checkpoint_dir or settings.home / "checkpoints"
    key = KeyFile(key_file.resolve(), is_ours=settings.signing_key_file is None)
    return SqlNotary(engine, key, KeptCheckpoints(kept.resolve()))


def journal_for(ledger_id: UUID, settings: Settings) -> FileJournal:
    return FileJournal((settings.erasure_journal_dir or settings.home / "erasures").resolve(), ledger_id)


@contextmanager
def in_service(ledger: Ledger) -> Iterator[None]:
    """For a server or a worker. Meanwhile the ledger is neither restored over nor moved."""
    store = cast(SqlStore, ledger.store)
    with present(store.url):
        store.require_unmoved()
        keep_journal(store, journal_for(store.ledger_id, ledger.ports[Settings]))
        yield
