"""What is kept beside the chain: evidence files, answers for retries, and bookmarks."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection, bindparam, select

from adapters.ledger.tables import bookmarks, files, receipts
from projections.indexing import Put, write

_RECEIPT = select(receipts.c.fingerprint, receipts.c.answer).where(
    receipts.c.principal_id == bindparam("principal_id"),
    receipts.c.key == bindparam("key"),
    receipts.c.at >= bindparam("since"),
)


@dataclass(frozen=True)
class FileShelf:
    db: Connection

    def put(self, id: UUID, content: bytes) -> None:
        self.db.execute(files.insert(), {"id": id, "content": content})

    def get(self, id: UUID) -> bytes | None:
        content: bytes | None = self.db.scalar(select(files.c.content).where(files.c.id == id))
        return content


@dataclass(frozen=True)
class ReceiptShelf:
    db: Connection

    def get(self, principal_id: UUID, key: str, since: datetime) -> tuple[str, str] | None:
        row = self.db.execute(_RECEIPT, {"principal_id": principal_id, "key": key, "since": since}).first()
        return (row.fingerprint, row.answer) if row else None

    def put(self, principal_id: UUID, key: str, fingerprint: str, answer: str, at: datetime) -> None:
        row = {
            "principal_id": principal_id,
            "key": key,
            "fingerprint": fingerprint,
            "answer": answer,
            "at": at,
        }
        write(self.db, [Put(receipts, row)])

    def expire(self, before: datetime) -> None:
        self.db.execute(receipts.delete().where(receipts.c.at < before))


@dataclass(frozen=True)
class BookmarkShelf:
    db: Connection

    def get(self, name: str) -> str | None:
        value: str | None = self.db.scalar(select(bookmarks.c.value).where(bookmarks.c.name == name))
        return value

    def put(self, name: str, value: str) -> None:
        write(self.db, [Put(bookmarks, {"name": name, "value": value})])

    def drop(self, name: str) -> None:
        self.db.execute(bookmarks.delete().where(bookmarks.c.name == name))
