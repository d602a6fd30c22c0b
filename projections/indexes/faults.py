"""Every report of a fault in a product that was ever made, by a ticket or a customer's message."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime
from typing import Any, TypeVar, cast
from uuid import UUID

from sqlalchemy import BigInteger, Column, Connection, Row, Table, Text, Uuid, bindparam, select

from domain.cases.case import Case, CaseMoved
from domain.cases.tickets import TicketRevised, Tickets, TicketState
from domain.events import Entry
from domain.links import LinkKind, Links
from domain.messages import Message
from domain.names import code_key
from domain.signals import Party, Topics
from domain.streams import Stream
from projections.indexing import Change, Instant, Put, indexes, metadata

S = TypeVar("S", bound=Stream)

MAX_PRODUCTS, MAX_FAULTS = 5, 10
NOBODY = UUID(int=0)

faults = Table(
    "ix_faults",
    metadata,
    Column("product", Text, primary_key=True),
    Column("fault", Text, primary_key=True),
    Column("account_id", Uuid, primary_key=True),
    Column("reported_at", Instant, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("source_id", Uuid, nullable=False),
    sqlite_with_rowid=False,
)

_NEXT = (
    select(faults.c.account_id, faults.c.reported_at, faults.c.source_id)
    .where(
        faults.c.product == bindparam("product"),
        faults.c.fault == bindparam("fault"),
        faults.c.account_id > bindparam("after"),
        faults.c.reported_at.between(bindparam("first"), bindparam("last")),
        faults.c.position <= bindparam("up_to"),
    )
    .order_by(faults.c.account_id, faults.c.reported_at, faults.c.position)
    .limit(20)
)


def pairs_in(topics: Topics) -> dict[tuple[str, str], tuple[str, str]]:
    """Each product with each fault, as spelled, by their keys."""
    return {
        (code_key(product), code_key(fault)): (product, fault)
        for product in topics.products[:MAX_PRODUCTS]
        for fault in topics.faults[:MAX_FAULTS]
    }


def topics_reported(message: Message) -> Topics:
    from_customer = message.party is Party.CUSTOMER and not message.received.event.automatic
    return message.marks.topics if message.marks and from_customer and not message.retracted else Topics()


@indexes(Case)
def ticket_fault_rows(case: Case, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    last_move = max((e.originator_version for e in entries if isinstance(e.event, CaseMoved)), default=0)
    for entry in entries:
        if isinstance(entry.event, CaseMoved):
            for ticket in Tickets.of(_as_of(case, entry)).current:
                yield from _rows(ticket.topics, entry.event.account_id, ticket.opened_at, entry)
        elif isinstance(entry.event, TicketState) and _is_news(case, entry):
            account_id = (_as_of(case, entry) if entry.originator_version < last_move else case).account_id
            yield from _rows(entry.event.topics, account_id, entry.event.opened_at, entry)


@indexes(Message)
def message_fault_rows(message: Message, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    for entry in entries:
        then = _as_of(message, entry)
        if owners := Links.of(then).to(LinkKind.ACCOUNT) or Links.of(then).to(LinkKind.CASE):
            yield from _rows(topics_reported(then), owners[-1], then.occurred_at, entry)


def pairs_of_others(
    db: Connection, pairs: Collection[tuple[str, str]], account_id: UUID
) -> set[tuple[str, str]]:
    """Those of the pairs that another account has ever reported."""
    own = faults.c
    query = select(own.product, own.fault).where(
        own.product.in_({product for product, _ in pairs}),
        own.fault.in_({fault for _, fault in pairs}),
        own.account_id != account_id,
    )
    return {(product, fault) for product, fault in db.execute(query.distinct())} & set(pairs)


def reports_by_account(
    db: Connection, pair: tuple[str, str], first: datetime, last: datetime, up_to: int
) -> Iterator[list[Row[Any]]]:
    """A few candidate rows for one account after another. Each step seeks past the account's other rows."""
    wanted = {"product": pair[0], "fault": pair[1], "first": first, "last": last, "up_to": up_to}
    after = NOBODY
    while rows := db.execute(_NEXT, wanted | {"after": after}).all():
        after = rows[0].account_id
        yield [row for row in rows if row.account_id == after]


def _as_of(stream: S, entry: Entry[Any]) -> S:
    """A rebuild hands over a stream's last state with all its entries, and must give the same rows."""
    if entry.originator_version == stream.version:
        return stream
    return cast(S, Stream.replay(stream.history[: entry.originator_version]))


def _is_news(case: Case, entry: Entry[TicketState]) -> bool:
    ticket = entry.event
    for earlier in (
        reversed(case.history[: entry.originator_version - 1]) if isinstance(ticket, TicketRevised) else ()
    ):
        if isinstance(was := earlier.event, TicketState) and was.ticket_id == ticket.ticket_id:
            return (was.topics, was.opened_at) != (ticket.topics, ticket.opened_at)
    return True


def _rows(topics: Topics, account_id: UUID, reported_at: date, entry: Entry[Any]) -> Iterator[Change]:
    row = {"account_id": account_id, "reported_at": reported_at, "position": entry.position}
    for product, fault in pairs_in(topics):
        yield Put(faults, row | {"product": product, "fault": fault, "source_id": entry.originator_id})
