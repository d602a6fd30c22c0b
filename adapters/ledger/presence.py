"""Servers and workers make themselves known, so that nobody replaces or moves a ledger under them."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Thread
from uuid import uuid4

from sqlalchemy import URL, Connection, Engine, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from adapters.ledger.engines import connect
from adapters.ledger.failures import translating
from adapters.ledger.side_tables import SqlBookmarks
from adapters.ledger.tables import bookmarks
from adapters.locks import locking
from domain.refusals import RuleBroken, Unavailable

SERVING = "serving:"
"""On PostgreSQL, each process renews a bookmark of this prefix. A pooler would lose a session's lock."""
BEAT_SECONDS, SILENCE_SECONDS = 2.0, 10.0

_IS_A_BEAT = bookmarks.c.name.startswith(SERVING)


class LedgerInUse(RuleBroken):
    def __init__(self, by: str = "") -> None:
        super().__init__(
            f"This ledger is being served{by and f', by {by}'}. Nothing was changed. "
            "Stop every `caseledger serve` and `caseledger worker` on it first."
        )


def present(url: URL) -> AbstractContextManager[None]:
    return _sharing_the_lock(url) if url.get_backend_name() == "sqlite" else _beating(url)


@contextmanager
def unserved(url: URL) -> Iterator[None]:
    """Refuses a ledger that is being served. On PostgreSQL, `require_no_newcomer` covers the time after."""
    if url.get_backend_name() != "sqlite":
        with _engine(url) as engine, translating(), engine.connect() as db:
            _outwait_the_dead(db)
        yield
        return
    _lock_of(url).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locking(_lock_of(url)) as is_free:
        if not is_free:
            raise LedgerInUse
        yield


def require_no_newcomer(db: Connection) -> None:
    if beats := _beats(db):
        raise _in_use(beats)


def _lock_of(url: URL) -> Path:
    return Path(f"{Path(url.database or '').resolve()}-serving")


@contextmanager
def _sharing_the_lock(url: URL) -> Iterator[None]:
    with locking(_lock_of(url), shared=True) as is_free:
        if not is_free:
            raise Unavailable("This ledger is being restored or moved. Start again once that has ended.")
        yield


@contextmanager
def _beating(url: URL) -> Iterator[None]:
    name, stopping = f"{SERVING}{uuid4()}", Event()

    def beat() -> None:
        with engine.connect() as db:
            SqlBookmarks(db).put(name, f"{_now()} process {os.getpid()} on {socket.gethostname()}")

    def go_on() -> None:
        while not stopping.wait(BEAT_SECONDS):
            with suppress(SQLAlchemyError):
                beat()
        with suppress(SQLAlchemyError), engine.connect() as db:
            SqlBookmarks(db).drop(name)

    # With a connection of its own, since requests may have taken all the others.
    with _engine(url) as engine:
        with translating(), engine.connect() as db:
            db.execute(bookmarks.delete().where(_IS_A_BEAT, bookmarks.c.value < _now(timedelta(days=-1))))
        with translating():
            beat()
        (heart := Thread(target=go_on, daemon=True)).start()
        try:
            yield
        finally:
            stopping.set()
            heart.join(BEAT_SECONDS)


def _outwait_the_dead(db: Connection) -> None:
    """A killed process leaves its bookmark. Watching for a change needs no two clocks to agree."""
    first = beats = _beats(db) if inspect(db).has_table(bookmarks.name) else {}
    deadline = time.monotonic() + SILENCE_SECONDS
    while beats and time.monotonic() < deadline:
        time.sleep(0.1)
        if renewed := dict((beats := _beats(db)).items() - first.items()):
            raise _in_use(renewed)
    for name in beats:
        SqlBookmarks(db).drop(name)


def _beats(db: Connection) -> dict[str, str]:
    return {row.name: row.value for row in db.execute(select(bookmarks).where(_IS_A_BEAT))}


def _in_use(beats: dict[str, str]) -> LedgerInUse:
    return LedgerInUse(min(beats.values()).partition(" ")[2])


def _now(shift: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + shift).isoformat()


@contextmanager
def _engine(url: URL) -> Iterator[Engine]:
    engine = connect(url, SILENCE_SECONDS)
    try:
        yield engine
    finally:
        engine.dispose()
