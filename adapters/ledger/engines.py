"""Connections to SQLite and PostgreSQL, set up for a ledger."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from adapters.ledger.postgres import connection_arguments, watch_connections, with_hosts_in_query
from domain.refusals import InvalidInput

# No overflow: the pool closes such a connection after each use, and opening one costs more than a request.
_POOL: dict[str, Any] = {"pool_size": 24, "max_overflow": 0, "pool_use_lifo": True, "hide_parameters": True}


def parse_url(text: str) -> URL:
    try:
        url = make_url(with_hosts_in_query(text))
    except (ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in {"postgres", "postgresql"}:
        return url.set(drivername="postgresql+psycopg")
    if url and url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return url.set(drivername="sqlite")
    raise InvalidInput(
        "write it like postgresql://user:password@host/database or sqlite:///path/to/file", "database URL"
    )


def connect(url: URL, lock_timeout: float) -> Engine:
    """An engine in autocommit. `SqlStore` begins its own transactions, and a read needs none."""
    options = _POOL | {"isolation_level": "AUTOCOMMIT", "pool_timeout": lock_timeout}
    if url.get_backend_name() == "postgresql":
        return watch_connections(create_engine(url, connect_args=connection_arguments(url), **options))
    _create_private(Path(url.database or ""))
    engine = create_engine(url, connect_args={"timeout": lock_timeout}, **options)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _create_private(path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Two processes that switch a new file to WAL at once do not wait for each other.
    for attempts_left in range(50, -1, -1):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if not attempts_left or "locked" not in str(error):
                raise
            time.sleep(0.05)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")
