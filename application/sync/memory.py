"""What the last sync saw, so that only the records edited since then are imported.

Without it, each run would undo a correction made in the ledger, and bring back what was erased.
"""

import base64
import hashlib
from collections.abc import Collection, Sequence
from uuid import uuid4

from application.ledger.ledger import Ledger
from application.ledger.ports import Session
from application.readers.ports import Row
from application.readers.rows import AccountRow, Numbered
from application.sync.ports import SourceName
from domain.names import name_key

_DIGEST_BYTES = 9


class Memory:
    """Lives for one run. It keeps a short digest of each whole record, and none of its text."""

    def __init__(self, ledger: Ledger, source: SourceName, account: str | None) -> None:
        self._store = ledger.store
        self._salt = f"{ledger.store.ledger_id}{account or ''}"
        self._seen_name, self._run_name = f"sync:{source}:seen", f"sync:{source}:run"
        self._run = uuid4().hex
        self._kept: set[bytes] = set()
        self.is_current = False

    def edited(self, records: Sequence[Numbered[Row]], everything: bool) -> list[Numbered[Row]]:
        """An account may have a row for each contact. They go together, to be checked against each other."""
        with self._store.reading() as session:
            seen = set() if everything else self._load(session)
        digests = [self._digest(record) for record in records]
        touched = {_group(r) for r, digest in zip(records, digests, strict=True) if digest not in seen}
        self._kept = {digest for r, digest in zip(records, digests, strict=True) if _group(r) not in touched}
        self.is_current = not touched and self._kept == seen
        return [record for record in records if _group(record) in touched]

    def begin(self) -> None:
        """Forgets the old versions first: after a crash, an edit that is taken back must count as an edit."""
        with self._store.writing() as session:
            self._save(session, self._kept)

    def finish(self, imported: Sequence[Numbered[Row]]) -> None:
        digests = self._kept | set(map(self._digest, imported))
        with self._store.writing() as session:
            if session.bookmarks.get(self._run_name) != self._run:
                # Two runs overlapped, and either may have written last. The next run settles it.
                digests = self._kept & self._load(session)
            self._save(session, digests)

    def _digest(self, record: Numbered[Row]) -> bytes:
        text = self._salt + record.value.model_dump_json(exclude_defaults=True)
        return hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()

    def _load(self, session: Session) -> set[bytes]:
        packed = base64.b64decode(session.bookmarks.get(self._seen_name) or "")
        return {packed[start : start + _DIGEST_BYTES] for start in range(0, len(packed), _DIGEST_BYTES)}

    def _save(self, session: Session, digests: Collection[bytes]) -> None:
        session.bookmarks.put(self._seen_name, base64.b64encode(b"".join(digests)).decode())
        session.bookmarks.put(self._run_name, self._run)


def _group(record: Numbered[Row]) -> object:
    row = record.value
    return (
        ((row.external_id or "").casefold() or name_key(row.name))
        if isinstance(row, AccountRow)
        else record.row
    )
