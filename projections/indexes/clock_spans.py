"""The longest that each ticket's clocks can have run, under any contract and at any time of reading.

A ticket whose clocks all stayed within a contract's targets cannot use up its caps, so its case need not be
loaded. A row stays when its ticket or case leaves: it only makes the case a candidate.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import ceil
from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Column, Table, Text, Uuid

from domain.cases.case import Case, CaseMoved
from domain.cases.outages import OutageRecorded
from domain.cases.tickets import TicketState
from domain.events import Entry
from domain.moments import instant
from domain.names import ticket_key
from domain.sla.tickets import MAX_RESPONSE_HOURS, Ticket
from projections.indexing import Change, Instant, Put, indexes, metadata

UNBOUNDED = 2**40
SEVERAL_PRIORITIES = ""
_OUTAGES = ""

# A date names a day in the contract's zone, which is not known here.
_SLACK_OF_A_DATE = timedelta(days=3)

clock_spans = Table(
    "ix_clock_spans",
    metadata,
    Column("account_id", Uuid, primary_key=True),
    Column("case_id", Uuid, primary_key=True),
    Column("ticket_key", Text, primary_key=True),
    Column("case_position", BigInteger, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("opened_at", Instant),
    Column("priority", Text),
    Column("response", BigInteger, nullable=False),
    Column("update", BigInteger, nullable=False),
    Column("resolution", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
"""Spans are in seconds, and hold from `position` on. A row without `opened_at` stands for outages."""


@indexes(Case)
def span_rows(case: Case, entries: Sequence[Entry[Any]]) -> Iterator[Change]:
    if not any(isinstance(entry.event, CaseMoved) for entry in entries):
        for entry in entries:
            if isinstance(entry.event, TicketState | OutageRecorded):
                yield _row(case, case.account_id, entry.event, entry.position)
        return
    account_id, held = case.opened.event.account_id, dict[str, TicketState | OutageRecorded]()
    for entry in case.history:
        match event := entry.event:
            case CaseMoved():
                account_id, changed = event.account_id, list(held.values())
            case TicketState() | OutageRecorded():
                held[_key(event)], changed = event, [event]
            case _:
                continue
        if entry.position >= entries[0].position:
            yield from (_row(case, account_id, fact, entry.position) for fact in changed)


def longest_spans(ticket: Ticket) -> dict[str, int]:
    """Calendars and pauses only ever shorten what a clock counts."""
    ends = (ticket.resolved_at, ticket.seen_open_until, *(ticket.updates or ()))
    reopenings = (moment for span in ticket.reopenings for moment in span)
    whole = _span(ticket, [*filter(None, ends), *reopenings]) if ticket.is_closed else UNBOUNDED
    if ticket.response_time_h is not None:
        response = ceil(min(ticket.response_time_h, Decimal(MAX_RESPONSE_HOURS)) * 3600)
    elif answer := ticket.responded_at or min(ticket.updates or (), key=instant, default=None):
        response = _span(ticket, [answer], *(() if ticket.responded_at else ticket.updates or ()))
    else:
        response = 0 if ticket.response_unknown else whole
    return {"response": response, "update": 0 if ticket.updates is None else whole, "resolution": whole}


def _span(ticket: Ticket, ends: Sequence[date], *compared: date) -> int:
    span = max(map(instant, (ticket.opened_at, *ends))) - instant(ticket.opened_at)
    is_exact = all(isinstance(at, datetime) and at.tzinfo for at in (ticket.opened_at, *ends, *compared))
    return ceil((span if is_exact else span + _SLACK_OF_A_DATE).total_seconds())


def _key(fact: TicketState | OutageRecorded) -> str:
    return ticket_key(fact.ticket_id) if isinstance(fact, TicketState) else _OUTAGES


def _row(case: Case, account_id: UUID, fact: TicketState | OutageRecorded, position: int) -> Put:
    row: dict[str, Any] = {"account_id": account_id, "case_id": case.id, "ticket_key": _key(fact)}
    row |= {"case_position": case.opened.position, "position": position, "opened_at": None, "priority": None}
    if isinstance(fact, OutageRecorded):
        return Put(clock_spans, row | {"response": 0, "update": 0, "resolution": 0})
    priority = SEVERAL_PRIORITIES if fact.priority_changes else fact.priority
    return Put(clock_spans, row | {"opened_at": fact.opened_at, "priority": priority} | longest_spans(fact))
