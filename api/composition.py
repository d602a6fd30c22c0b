"""The one place where the ledger meets its adapters."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from adapters.ledger.store import SqlStore
from api.settings import Settings
from application.discovery import modules
from application.ledger.ledger import Ledger, system_time


@contextmanager
def open_ledger(settings: Settings, clock: Callable[[], datetime] = system_time) -> Iterator[Ledger]:
    """Creates or migrates the database, and rebuilds indexes that another release left."""
    timeouts = settings.number("LOCK_TIMEOUT", 10), settings.number("IDLE_TRANSACTION_TIMEOUT", 20)
    with closing(SqlStore(settings.database_url, *timeouts)) as store:
        ledger = Ledger(store, clock)
        ledger.ports.provide(Settings, lambda: settings)
        for module in modules("api.wiring"):
            module.wire(ledger, settings)
        ledger.rebuild_if_outdated()
        yield ledger
