"""Turns the database's failures into refusals that a client may retry."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from domain.refusals import Unavailable


class LedgerBusy(Unavailable):
    def __init__(self) -> None:
        super().__init__("The ledger is busy, and nothing was changed. Try again.")


class DatabaseUnavailable(Unavailable):
    pass


@contextmanager
def translating() -> Iterator[None]:
    try:
        yield
    except PoolTimeout:
        raise LedgerBusy from None
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) == "55P03" or "database is locked" in str(error.orig):
            raise LedgerBusy from None
        if isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated:
            raise DatabaseUnavailable(f"The database is not available: {cause_of(error)}") from None
        raise


def cause_of(error: DBAPIError) -> str:
    # Later lines may quote a row.
    return str(error.orig).partition("\n")[0]
