"""Where the things live that are kept outside the database: the signing key, checkpoints and the journal."""

from pathlib import Path
from uuid import UUID

from sqlalchemy import Engine

from adapters.audit.keys import KeyFile
from adapters.audit.notary import KeptCheckpoints, SqlNotary
from adapters.erasure.journal import FileJournal
from api.settings import Settings


def notary_for(engine: Engine, settings: Settings) -> SqlNotary:
    provided = settings.get("SIGNING_KEY_FILE")
    key = KeyFile(_place(settings, "SIGNING_KEY_FILE", "keys/signing.pem"), is_ours=provided is None)
    return SqlNotary(engine, key, KeptCheckpoints(_place(settings, "CHECKPOINT_DIR", "checkpoints")))


def journal_for(ledger_id: UUID, settings: Settings) -> FileJournal:
    return FileJournal(_place(settings, "ERASURE_JOURNAL_DIR", "erasures"), ledger_id)


def _place(settings: Settings, name: str, in_home: str) -> Path:
    return Path(settings.get(name) or settings.home / in_home).expanduser()
