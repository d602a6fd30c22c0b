"""A lock on a file, which the system lifts when its holder dies. SQLite has one for every platform."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def locking(path: Path, shared: bool = False) -> Iterator[bool]:
    """Whether the lock was free. It does not wait."""
    try:
        lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    except sqlite3.OperationalError as error:
        raise OSError(None, str(error), str(path)) from None
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN" if shared else "BEGIN EXCLUSIVE")
            lock.execute("SELECT * FROM sqlite_master").fetchall()
            is_ours = True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise OSError(None, str(error), str(path)) from None
            is_ours = False
        yield is_ours
