"""Commands that were waiting for each other share one lock and one commit.

They still run one after another. One that fails is rolled back alone. None is answered before the commit,
not even with a refusal, which may rest on what an earlier one wrote.

Commands that are safe to repeat go further, and share a savepoint and one write as a batch. If anything in a
batch goes wrong, it is rolled back whole, and each of them runs again on its own.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from threading import Event
from time import monotonic
from typing import Any

from sqlalchemy import Connection

from adapters.ledger.failures import DatabaseUnavailable, translating
from adapters.ledger.recorder import Recorder
from adapters.ledger.unwritten import Unwritten
from application.ledger.ports import Head, RunAgain
from domain.refusals import Refusal

# PostgreSQL slows down past 64 savepoints in a transaction, and other nodes are waiting for the lock.
MOST_COMMANDS, MOST_SECONDS = 32, 0.05

_IN_TRANSACTION = 2  # libpq's PQTRANS_INTRANS


class TransactionLost(RuntimeError):
    """The database gave the transaction up, and a command went on as if it had not."""


@dataclass
class Batch:
    checkpoint: Head
    is_undone: bool = False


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
        self._batch: Batch | None = None

    @property
    def has_room(self) -> bool:
        is_young = monotonic() - self._began < MOST_SECONDS
        return self._failure is None and self._commands < MOST_COMMANDS and is_young

    @property
    def is_empty(self) -> bool:
        return not self._commands

    @contextmanager
    def command(self) -> Iterator[None]:
        checkpoint = None
        try:
            self._write_batch()
            if self._failure:
                raise self._failure
            if self._commands:
                checkpoint = self._checkpoint()
            self._commands += 1
            yield
            self.rows.send()
            self._require_intact()
        except BaseException as error:
            self._undo(checkpoint, error)
            raise

    @contextmanager
    def batched_command(self) -> Iterator[Batch]:
        """Once the group has ended, the batch says whether what the command gave or raised stands."""
        try:
            batch = self._batch = self._batch or Batch(self._checkpoint())
        except BaseException as error:
            self._undo(None, error)
            raise
        self._commands += 1
        changes, self.rows.may_presume = self.rows.changes, True
        try:
            yield batch
            self._require_intact()
        except BaseException as error:
            left_no_trace = isinstance(error, Refusal) and self.rows.changes == changes and self._is_intact
            if not left_no_trace:
                self._undo_batch(batch, error)
            raise
        finally:
            self.rows.may_presume = False

    def end(self) -> None:
        """Commits, or rolls back what cannot be. `outcome` tells which."""
        try:
            self._write_batch()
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

    @property
    def _is_intact(self) -> bool:
        return not (self.rows.has_failed or self.db.invalidated) and _is_open(self.db)

    def _require_intact(self) -> None:
        if not self._is_intact:
            raise TransactionLost

    def _checkpoint(self) -> Head:
        head = self.recorder.head()
        _set_savepoint(self.db)
        return head

    def _write_batch(self) -> None:
        if batch := self._batch:
            self._batch = None
            try:
                self.rows.send()
                self._require_intact()
            except BaseException as error:
                self._undo_batch(batch, error)

    def _undo_batch(self, batch: Batch, error: BaseException) -> None:
        self._batch, batch.is_undone = None, True
        self._undo(batch.checkpoint, error)

    def _undo(self, checkpoint: Head | None, error: BaseException) -> None:
        self.rows.discard()
        if checkpoint is not None and self._rolled_back():
            self.recorder.return_to(checkpoint)
        else:
            self.is_broken, self._failure = True, error

    def _rolled_back(self) -> bool:
        try:
            self.db.exec_driver_sql("ROLLBACK TO SAVEPOINT command")
        except Exception:
            return False
        return True


def _set_savepoint(db: Connection) -> None:
    # Straight through libpq, which costs far less. If that fails, the usual way raises why.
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


class Participation:
    """Its owner holds back any error of the command, passes the turn on, and only then calls `conclude`."""

    def __init__(self) -> None:
        self.has_run = False
        self._batch: Batch | None = None
        self._error: BaseException | None = None
        self._broke_the_group = False

    def on_its_own(self, group: Group) -> AbstractContextManager[None]:
        return self._noting_any_error(group, group.command())

    def in_batch(self, group: Group) -> AbstractContextManager[None]:
        return self._noting_any_error(group, group.batched_command())

    def conclude(self, group: Group, ended_it: bool) -> None:
        """Waits for the commit. Returns only if the command succeeded and is committed."""
        failure = group.outcome()
        was_interrupted = not isinstance(self._error, Exception | None)
        if self._batch and self._batch.is_undone and not was_interrupted:
            raise RunAgain
        # A refusal may rest on what an earlier command wrote, so it stands only if that was committed.
        if self._error and (failure is None or self._broke_the_group):
            raise self._error
        own_commit_failed = ended_it and not group.is_broken
        if failure and own_commit_failed:
            raise failure
        if failure:
            raise DatabaseUnavailable("The database did not confirm the commit. Try again.") from None

    @contextmanager
    def _noting_any_error(
        self, group: Group, command: AbstractContextManager[Batch | None]
    ) -> Iterator[None]:
        self.has_run = True
        try:
            with translating(), command as self._batch:
                yield
        except BaseException as error:
            self._error, self._broke_the_group = error, group.is_broken
            raise
