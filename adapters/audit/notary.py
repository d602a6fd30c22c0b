"""Signs checkpoints, keeps them outside the database, and verifies the ledger against them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import DBAPIError

from adapters.audit.keys import KeyFile
from adapters.audit.notes import note_in, public_key_of, read_checkpoint, sign_checkpoint
from adapters.audit.snapshot import Snapshot, snapshot
from adapters.audit.verifier import walk_ledger
from adapters.audit.walk import Walk
from adapters.ledger import schema
from adapters.ledger.side_tables import SqlBookmarks
from adapters.ledger.tables import bookmarks
from adapters.staging import replacing
from application.audit.ports import (
    BadCheckpoint,
    Checkpoint,
    LedgerDamaged,
    Progress,
    SigningKey,
    Verification,
)

_KEY_BOOKMARK = "signing_key:"


@dataclass(frozen=True)
class KeptCheckpoints:
    """A folder for each ledger, and in it a file for each checkpoint, named by its position."""

    root: Path

    def latest(self, ledger_id: UUID) -> Checkpoint | None:
        path = max((self.root / str(ledger_id)).glob("*.checkpoint"), default=None)
        try:
            return read_checkpoint(note_in(path)) if path else None
        except BadCheckpoint as error:
            raise BadCheckpoint(error.reason, str(path)) from None

    def add(self, checkpoint: Checkpoint) -> None:
        folder = self.root / str(checkpoint.ledger_id)
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / f"{checkpoint.position:012}.checkpoint") as file:
            file.write(checkpoint.note.encode())

    def set_aside(self, tables: Snapshot) -> int:
        """Renames those that a restored ledger no longer extends, and gives their number."""
        count = 0
        for path in sorted((self.root / str(tables.ledger_id)).glob("*.checkpoint"), reverse=True):
            try:
                if _extends(tables, read_checkpoint(note_in(path))):
                    break
            except BadCheckpoint:
                continue
            path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.before-restore"))
            count += 1
        return count


@dataclass(frozen=True)
class SqlNotary:
    engine: Engine
    key_file: KeyFile
    kept: KeptCheckpoints

    def checkpoint(self, now: datetime) -> Checkpoint:
        key = self.signing_key()
        with opened(self.engine) as tables:
            checkpoint = self.sign_at(tables, tables.last_position, now, key)
            walk, is_whole = walk_ledger(tables)
        if flaws := walk.conclude(False, is_whole).problems:
            raise LedgerDamaged(f"The chain does not verify, so nothing is signed. {flaws[0].message}")
        return checkpoint

    def sign_at(self, tables: Snapshot, position: int, now: datetime, key: Ed25519PrivateKey) -> Checkpoint:
        last = self.kept.latest(tables.ledger_id)
        # Another process may have filed one since this snapshot was taken.
        if last and not _extends(tables, last) and not self._extends_now(last):
            raise LedgerDamaged(
                f"The chain no longer matches the checkpoint kept for position {last.position}, "
                "so nothing is signed. Run `caseledger audit verify`."
            )
        return sign_checkpoint(tables.ledger_id, position, tables.hash_at(position) or b"", now, key)

    def keep_checkpoint(self, now: datetime) -> Checkpoint | None:
        with opened(self.engine) as tables:
            last = self.kept.latest(tables.ledger_id)
            if tables.last_position == (last.position if last else 0) and (
                not last or _extends(tables, last)
            ):
                return None
        self.kept.add(checkpoint := self.checkpoint(now))
        return checkpoint

    def signing_key(self) -> Ed25519PrivateKey:
        """Its public half is noted in the database, so that every node and every backup knows it."""
        key = self.key_file.current()
        name = _KEY_BOOKMARK + public_key_of(key)
        with self.engine.connect() as db:
            if SqlBookmarks(db).get(name) is None:
                SqlBookmarks(db).put(name, "ed25519")
        return key

    def keys(self) -> list[SigningKey]:
        current = public_key_of(self.signing_key())
        with self.engine.connect() as db:
            return [SigningKey(key=key, current=key == current) for key in noted_keys(db)]

    def rotate(self) -> tuple[str | None, str]:
        previous = self.key_file.existing()
        self.key_file.rotate()
        return public_key_of(previous) if previous else None, public_key_of(self.signing_key())

    def verify(
        self, notes: Sequence[str] = (), keys: Collection[str] = (), progress: Progress | None = None
    ) -> Verification:
        given = [read_checkpoint(note) for note in notes]
        with self.engine.connect() as db:
            ledger_id = _ledger_id(db)
        # Read before the snapshot is taken, so that it cannot be ahead of it.
        last = self.kept.latest(ledger_id)
        with opened(self.engine) as tables:
            trusted = keys or self._known_keys(tables.db)
            walk, is_whole = walk_ledger(
                tables, given + ([last] if last and last not in given else []), progress
            )
        check_keys(walk, given, trusted)
        return walk.conclude(bool(keys), is_whole)

    def _known_keys(self, db: Connection) -> list[str]:
        own = self.key_file.existing()
        return noted_keys(db) + ([public_key_of(own)] if own else [])

    def _extends_now(self, checkpoint: Checkpoint) -> bool:
        with opened(self.engine) as tables:
            return _extends(tables, checkpoint)


def noted_keys(db: Connection) -> list[str]:
    names = select(bookmarks.c.name).where(bookmarks.c.name.startswith(_KEY_BOOKMARK, autoescape=True))
    return sorted(name.removeprefix(_KEY_BOOKMARK) for name in db.scalars(names))


def check_keys(walk: Walk, checkpoints: Sequence[Checkpoint], trusted: Collection[str]) -> None:
    for checkpoint in checkpoints:
        if checkpoint.key not in trusted and checkpoint.ledger_id == walk.ledger_id:
            walk.flag(
                None, "unknown_key", f"a checkpoint is signed by {checkpoint.key}, which is not trusted"
            )


@contextmanager
def opened(engine: Engine) -> Iterator[Snapshot]:
    with snapshot(engine) as tables:
        _ledger_id(tables.db)
        yield tables


def _ledger_id(db: Connection) -> UUID:
    try:
        if schema.is_current(db):
            return Snapshot(db).ledger_id
    except (DBAPIError, TypeError, ValueError):
        raise schema.UnusableDatabase("The database is damaged: the ledger's id cannot be read.") from None
    raise schema.UnusableDatabase("This database holds no ledger at this release's schema.")


def _extends(tables: Snapshot, checkpoint: Checkpoint) -> bool:
    return tables.hash_at(checkpoint.position) == bytes.fromhex(checkpoint.hash)
