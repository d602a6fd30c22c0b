"""What the application needs from a database."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, TypeVar
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, Mapper
from sqlalchemy import Connection

from application.jobs.queue import JobQueue
from domain.events import Entry, Event
from projections.indexing import Change

A = TypeVar("A")


@dataclass(frozen=True)
class Head:
    position: int
    hash: bytes
    recorded_at: datetime | None


class Log(Protocol):
    """The reads that the library's repository does not offer."""

    def head(self) -> Head: ...

    def entries_of(self, streams: Collection[UUID], up_to: int) -> list[Entry[Event]]:
        """In order of position."""

    def entries_after(
        self, position: int, limit: int, up_to: int, types: Collection[str] = ()
    ) -> list[tuple[Entry[Event], bytes]]:
        """Each entry with its hash. The vault is not opened, so personal text loads as erased."""

    def stream_ids(self) -> Iterator[list[UUID]]:
        """Every stream, in batches."""

    def whole_command_at(self, point: int | datetime) -> Head:
        """The last event of the last command that was complete at a position or a recorded time."""

    def remembered(self, kind: str, ask: Callable[[Connection], A]) -> A:
        """Asks index tables that only streams of this kind fill, unless none has changed since last time."""

    def forget(self) -> None:
        """From here on, this transaction reads each stream from the database, and the process keeps none."""


class Rows(Protocol):
    def write(self, changes: Iterable[Change]) -> None:
        """They reach the database before the next statement that names their table, or the commit."""


class Files(Protocol):
    def put(self, id: UUID, content: bytes) -> None: ...

    def get(self, id: UUID) -> bytes | None: ...


class Receipts(Protocol):
    """The answers to commands that came with an idempotency key."""

    def get(self, principal_id: UUID, key: str, since: datetime) -> tuple[str, str] | None:
        """The request's fingerprint, and the answer."""

    def put(self, principal_id: UUID, key: str, fingerprint: str, answer: str, at: datetime) -> None: ...

    def expire(self, before: datetime) -> None: ...


class Bookmarks(Protocol):
    """Small working values that are not facts, such as how far a feed has got. Nothing personal."""

    def get(self, name: str) -> str | None: ...

    def put(self, name: str, value: str) -> None: ...

    def drop(self, name: str) -> None: ...


@dataclass(frozen=True)
class Session:
    """One database transaction."""

    db: Connection
    recorder: ApplicationRecorder
    mapper: Mapper[UUID]
    log: Log
    files: Files
    receipts: Receipts
    bookmarks: Bookmarks
    jobs: JobQueue
    rows: Rows


class Store(Protocol):
    @property
    def ledger_id(self) -> UUID: ...

    def reading(self) -> AbstractContextManager[Session]: ...

    def writing(self) -> AbstractContextManager[Session]:
        """Holds the ledger lock, and commits unless the block raises."""

    def deciding(self, alone: bool = False) -> AbstractContextManager[Session]:
        """As `writing`, for a command. Unless `alone`, it may share its commit with others that wait."""

    def housekeeping(self) -> AbstractContextManager[Session]:
        """Writes jobs, receipts or bookmarks, but no event, so it need not wait for the ledger lock."""

    def yield_lock(self) -> None:
        """Lets other writers in between the batches of a long task."""

    def reset_indexes(self, session: Session) -> None:
        """Drops the index tables, and creates them empty."""

    def indexes_are_current(self, session: Session) -> bool: ...
