"""Commands that were waiting for each other share one lock and one commit.

They still run one after another, each on its own thread. One that fails is rolled back alone. None is
answered before the commit, not even with a refusal, which may rest on what an earlier one wrote.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event
from time import monotonic
from typing import Any

from sqlalchemy import Connection

from adapters.ledger.recorder import Recorder
from adapters.ledger.unwritten import Unwritten

# PostgreSQL slows down past 64 savepoints in a transaction, and other nodes are waiting for the lock.
MOST_COMMANDS, MOST_SECONDS = 32, 0.05

_IN_TRANSACTION = 2  # libpq's PQTRANS_INTRANS


class TransactionLost(RuntimeError):
    """The database gave the transaction up, and a command went on as if it had not."""


class Group:
    def __init__(self, transaction: ExitStack, db: Connection, rows: Unwritten, recorder: Recorder) -> None:
        """Closing `transaction` commits it."""
        self.db, self.rows, self.recorder = db, rows, recorder
        self._transaction = transaction
        self._commands, self._began = 0, monotonic()
        self.is_broken = False
        """A command failed, and could not be rolled back alone."""
        self._failure: BaseException | None = None
        self._ended = Event()

    @property
    def has_room(self) -> bool:
        is_young = monotonic() - self._began < MOST_SECONDS
        return self._failure is None and self._commands < MOST_COMMANDS and is_young

    @contextmanager
    def command(self) -> Iterator[None]:
        checkpoint = None
        try:
            if self._commands:
                _set_savepoint(self.db)
                checkpoint = self.recorder.head()
            self._commands += 1
            yield
            self.rows.send()
            if not _is_open(self.db):
                raise TransactionLost
        except BaseException as error:
            self.rows.discard()
            if checkpoint is not None and self._rolled_back():
                self.recorder.return_to(checkpoint)
            else:
                self.is_broken, self._failure = True, error
            raise

    def end(self) -> None:
        """Commits, or rolls back what cannot be. `outcome` tells which."""
        try:
            if self._failure is None:
                self._transaction.close()
                self.recorder.committed()
            else:
                self._transaction.__exit__(type(self._failure), self._failure, None)
        except BaseException as error:
            self._failure = self._failure or error
        finally:
            self._ended.set()

    def outcome(self) -> BaseException | None:
        """Waits for the end. None means that it is committed."""
        self._ended.wait()
        return self._failure

    def _rolled_back(self) -> bool:
        try:
            self.db.exec_driver_sql("ROLLBACK TO SAVEPOINT command")
        except Exception:
            return False
        return True


def _set_savepoint(db: Connection) -> None:
    # Straight through libpq, which takes a fifth of the time. If that fails, the usual way raises why.
    if db.dialect.name == "postgresql":
        driver: Any = db.connection.driver_connection
        with suppress(db.dialect.loaded_dbapi.Error):
            if driver.pgconn.exec_(b"SAVEPOINT command").command_status:
                return
    db.exec_driver_sql("SAVEPOINT command")


def _is_open(db: Connection) -> bool:
    # PostgreSQL would answer COMMIT with a silent rollback, and SQLite rolls back by itself on a full disk.
    driver: Any = db.connection.driver_connection
    if db.dialect.name == "sqlite":
        return bool(driver.in_transaction)
    return bool(driver.pgconn.transaction_status == _IN_TRANSACTION)
