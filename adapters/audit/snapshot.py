"""Reads the durable tables as they stood at one moment, row by row, trusting nothing in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, cast
from uuid import UUID

from sqlalchemy import Connection, Engine, select

from adapters.audit.walk import Texts
from adapters.ledger.side_tables import SqlBookmarks
from adapters.ledger.tables import events, files

_ROWS_AT_ONCE = 500
_LAST = 2**63 - 1

# SQLite lets any column hold any type, and text that is not UTF-8, so everything is read as bytes.
_QUERIES = {
    "sqlite": (
        "SELECT position, CAST(record AS BLOB), CAST(hash AS BLOB), "
        "CAST(stream || ' ' || version || ' ' || command_id || ' ' || type AS BLOB), recorded_at FROM events",
        "SELECT position, slot, CAST(salt AS BLOB), CAST(text AS BLOB) FROM vault",
    ),
    "postgresql": (
        "SELECT position, record, hash, convert_to("
        "replace(stream || ' ' || version || ' ' || command_id, '-', '') || ' ' || type, 'UTF8'), "
        "recorded_at FROM events",
        "SELECT position, slot, salt, convert_to(text, 'UTF8') FROM vault",
    ),
}

EventRow = tuple[int, bytes, bytes, bytes, int]
"""Position, record, hash, the columns `stream version command_id type` joined, and `recorded_at`."""


class Snapshot:
    def __init__(self, db: Connection) -> None:
        self.db = db
        self.stray_texts: list[Any] = []
        """The first positions that have vault rows and no event. Known once `events` is exhausted."""
        self._cursors = count()

    @property
    def ledger_id(self) -> UUID:
        return UUID(SqlBookmarks(self.db).get("ledger_id"))

    @property
    def last_position(self) -> int:
        return self.db.scalar(select(events.c.position).order_by(events.c.position.desc()).limit(1)) or 0

    def hash_at(self, position: int) -> bytes | None:
        found: bytes | None = self.db.scalar(select(events.c.hash).where(events.c.position == position))
        return found if position else bytes(32)

    def events(self) -> Iterator[tuple[EventRow, Texts]]:
        of_events, of_vault = _QUERIES[self.db.dialect.name]
        vault = self.rows(f"{of_vault} ORDER BY position, slot")
        end = (_LAST, 0, b"", b"")
        text = next(vault, end)
        for row in self.rows(f"{of_events} ORDER BY position"):
            position, texts = row[0], {}
            while text[0] <= position and text is not end:
                if text[0] == position:
                    texts[text[1]] = text[2:]
                elif not self.stray_texts:
                    self.stray_texts.append(text[0])
                text = next(vault, end)
            yield row, texts
        if text is not end:
            self.stray_texts.append(text[0])

    def file(self, id: UUID) -> bytes | None:
        content = self.db.scalar(select(files.c.content).where(files.c.id == id))
        return content if content is None or isinstance(content, bytes) else str(content).encode()

    def rows(self, query: str, at_once: int = _ROWS_AT_ONCE) -> Iterator[Any]:
        """Straight from the driver, and on PostgreSQL through a cursor on the server."""
        driver: Any = self.db.connection.driver_connection
        if self.db.dialect.name == "sqlite":
            return cast(Iterator[Any], driver.execute(query))
        cursor = driver.cursor(f"snapshot_{next(self._cursors)}", binary=True)
        return _fetched(cursor, query, at_once)


def _fetched(cursor: Any, query: str, at_once: int) -> Iterator[Any]:
    with cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(at_once):
            yield from rows


@contextmanager
def snapshot(engine: Engine) -> Iterator[Snapshot]:
    """Takes no lock: commands go on, and their effects are not seen."""
    with engine.connect() as db:
        is_sqlite = db.dialect.name == "sqlite"
        db.exec_driver_sql("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield Snapshot(db)
        finally:
            if not db.invalidated:
                db.connection.rollback()
