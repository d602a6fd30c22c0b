"""Closes the database that a ledger has left."""

from pathlib import Path

from sqlalchemy import URL

from adapters.ledger.outlook import MOVED_TO
from adapters.ledger.presence import require_no_newcomer
from adapters.ledger.store import SqlStore


def mark_as_moved(source: SqlStore, copied_up_to: int, destination: URL) -> int:
    """Gives the number of events that the copy lacks. If there are any, the ledger stays where it is."""
    with source.writing() as session:
        require_no_newcomer(session.db)
        if not (late := session.log.head().position - copied_up_to):
            session.bookmarks.put(MOVED_TO, _without_secrets(destination))
        return late


def _without_secrets(url: URL) -> str:
    if url.get_backend_name() == "sqlite":
        return f"sqlite:///{Path(url.database or '').absolute()}"
    place = {name: value for name, value in url.query.items() if name in {"host", "port", "dbname"}}
    return URL.create(
        "postgresql", url.username, None, url.host, url.port, url.database, place
    ).render_as_string()
