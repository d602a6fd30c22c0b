"""Every link that was ever made. One that was undone stays, for reading at an earlier position."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Table, Text, Uuid, bindparam, select

from domain.events import Entry
from domain.links import Linking
from domain.streams import Stream
from projections.indexing import Change, Put, indexes, metadata

links = Table(
    "ix_links",
    metadata,
    Column("target_id", Uuid, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("source_id", Uuid, nullable=False),
    Column("source_kind", Text, nullable=False),
)

_TO = (
    select(links.c.source_id, links.c.source_kind)
    .where(links.c.target_id == bindparam("target_id"), links.c.position <= bindparam("up_to"))
    .order_by(links.c.position)
)


@indexes(Stream)
def link_rows(stream: Stream, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    for entry in entries:
        if isinstance(entry.event, Linking):
            source = {"position": entry.position, "source_id": stream.id, "source_kind": stream.kind}
            for link in entry.event.links:
                yield Put(links, source | {"target_id": link.id})


def ever_linked_to(db: Connection, target_id: UUID, up_to: int, kind: type[Stream] = Stream) -> list[UUID]:
    rows = db.execute(_TO, {"target_id": target_id, "up_to": up_to})
    return [id for id, source_kind in rows if kind is Stream or source_kind == kind.kind]
