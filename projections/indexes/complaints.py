"""The cases on which a customer has complained, so that a list can tell them from mere tickets."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Column, Table, Uuid, and_, select

from domain.events import Entry
from domain.messages import Message
from domain.routing.passage import Passage
from domain.signals import Party
from projections.indexes.cases import cases
from projections.indexing import Change, Drop, Put, indexes, metadata

complaining = Table(
    "ix_complaining",
    metadata,
    Column("message_id", Uuid, primary_key=True),
    Column("case_id", Uuid, primary_key=True, index=True),
)

FOLLOWS_SOLVED_TICKET = and_(
    cases.c.rests, ~select(complaining.c.case_id).where(complaining.c.case_id == cases.c.id).exists()
)


@indexes(Message)
def complaining_rows(message: Message, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    if entries[0] is not message.received:
        yield Drop(complaining, {"message_id": message.id})
    is_own = message.party is Party.CUSTOMER and not (message.retracted or message.received.event.automatic)
    if is_own and (passage := Passage.of(message)).case_ids and passage.complains:
        yield from (Put(complaining, {"message_id": message.id, "case_id": id}) for id in passage.case_ids)
