"""Copies a ledger's durable tables to another database, of either kind, and closes the one that it left."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, MetaData, Table, inspect, select, tuple_

from adapters.ledger import schema, tables
from adapters.ledger.known_head import MOVED_TO
from adapters.ledger.presence import SERVING, require_no_newcomer
from adapters.ledger.store import SqlStore

# Fewer at once where one row may be large.
_ROWS_AT_ONCE = {"files": 1, "vault": 500}
_NOT_COPIED: dict[str, dict[str, Any]] = {"jobs": {"leased_until": None, "lease": None}}


def replace_ledger(source: Connection, target: Connection) -> None:
    """In the target's transaction. Its index tables are left to be rebuilt."""
    ours = {*tables.metadata.tables, "alembic_version"}
    for found in inspect(target).get_table_names():
        if found in ours or found.startswith(schema.INDEX_PREFIX):
            Table(found, MetaData()).drop(target)
    schema.migrate(target)
    target.execute(tables.bookmarks.delete())
    for table in tables.metadata.sorted_tables:
        for rows in _batches(source, table):
            if table is tables.jobs:
                # New ids keep PostgreSQL's sequence ahead of the rows.
                rows = [{name: value for name, value in row.items() if name != "id"} for row in rows]
            target.execute(table.insert(), [row | _NOT_COPIED.get(table.name, {}) for row in rows])
    name = tables.bookmarks.c.name
    of_the_database = name.in_([schema.INDEXES, MOVED_TO]) | name.startswith(SERVING)
    target.execute(tables.bookmarks.delete().where(of_the_database))


def _batches(db: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    key = list(table.primary_key)
    first = query = select(table).order_by(*key).limit(_ROWS_AT_ONCE.get(table.name, 2000))
    while rows := [dict(row) for row in db.execute(query).mappings()]:
        query = first.where(tuple_(*key) > tuple(rows[-1][column.name] for column in key))
        yield rows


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
