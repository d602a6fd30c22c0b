"""Makes a database let go of the bytes of deleted rows."""

import sqlite3
from typing import Any

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError

from adapters.ledger import tables
from projections import indexing

_WAIT_FOR_READERS_MS = 500


def purge(engine: Engine) -> bool:
    """False if a reader still sees the database as it was before."""
    with engine.connect() as db:
        try:
            return _purge_sqlite(db) if db.dialect.name == "sqlite" else _purge_postgresql(db)
        except (OperationalError, sqlite3.OperationalError):
            return False


def _purge_sqlite(db: Connection) -> bool:
    driver: Any = db.connection.driver_connection
    # A rewrite goes through the log, so it is not begun while a reader would keep the log growing.
    if not _truncate_log(driver):
        return False
    # `secure_delete` zeroes a deleted row, but not the copies that page splits left of it.
    driver.execute("VACUUM")
    return _truncate_log(driver)


def _truncate_log(driver: sqlite3.Connection) -> bool:
    (patience,) = driver.execute("PRAGMA busy_timeout").fetchone()
    driver.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MS}")
    try:
        # This raises nothing when it fails: it only says so in its first column.
        blocked, _, _ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        driver.execute(f"PRAGMA busy_timeout = {patience}")
    return not blocked


def _purge_postgresql(db: Connection) -> bool:
    # ANALYZE replaces the planner's samples, which hold column values.
    names = [name for name in (*tables.metadata.tables, *indexing.metadata.tables) if name != "events"]
    db.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(names)}")
    return True
