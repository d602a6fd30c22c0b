"""How a command reaches the ledger."""

import getpass
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from adapters.ledger.engines import connect, parse_url
from adapters.ledger.schema import UnusableDatabase
from adapters.ledger.store import SqlStore
from api.cli.running import note
from api.composition import open_ledger
from api.settings import Settings
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from domain.model import storable


@contextmanager
def operator_call(settings: Settings | None = None) -> Iterator[Call]:
    with open_ledger(settings or Settings()) as ledger:
        if destination := cast(SqlStore, ledger.store).moved_to():
            note(f"This is what the ledger left behind when it was moved to {destination}.")
        yield Call(ledger, Caller.operator(_user_name()))


@contextmanager
def existing_database(settings: Settings) -> Iterator[Engine]:
    """Opens only the database, since a damaged ledger may not load."""
    url = parse_url(settings.database_url)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").exists():
        raise UnusableDatabase(f"There is no ledger at {url.database}. Check CASELEDGER_HOME.")
    engine = connect(url, settings.lock_timeout)
    try:
        yield engine
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise UnusableDatabase(f"The database cannot be read: {cause}") from None
    finally:
        engine.dispose()


def show_progress(done: int, total: int) -> None:
    note(f"Checked {done:,} of {total:,} events.")


def _user_name() -> str:
    try:
        return storable(getpass.getuser())
    except (KeyError, OSError):
        # A container may run under a user id that has no name.
        return f"uid {os.getuid()}"
