"""When each ticket and outage came to a case, what it said meanwhile, and when it left."""

from collections import defaultdict
from datetime import date
from typing import Any
from uuid import UUID

from domain.cases.case import Case, CaseMoved
from domain.cases.outages import OutageRecorded, OutageRetracted
from domain.cases.tickets import TicketRemoved, TicketState
from domain.events import Entry, Event
from domain.names import ticket_key
from domain.streams import Part, folds

Departure = TicketRemoved | OutageRetracted


def key_of(event: Event) -> str | None:
    match event:
        case TicketState(ticket_id=id) | TicketRemoved(ticket_id=id):
            return ticket_key(id)
        case OutageRecorded(outage_id=id) | OutageRetracted(outage_id=id):
            return ticket_key(id)
    return None


def start_of(event: Event) -> date | None:
    """When the ticket was opened, or the outage began."""
    match event:
        case TicketState(opened_at=start) | OutageRecorded(started_at=start):
            return start
    return None


class Stays(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.by_key: dict[str, list[Entry[Any]]] = defaultdict(list)
        self.has_arrivals = False
        """Something may have come from another case. An outage does not say so."""
        self.moves: list[Entry[CaseMoved]] = []

    @property
    def account_ids(self) -> list[UUID]:
        """Those that the case has belonged to, the present one last."""
        return [self.stream.opened.event.account_id, *(move.event.account_id for move in self.moves)]

    def account_at(self, position: int) -> UUID:
        return self.account_ids[sum(move.position < position for move in self.moves)]

    @folds
    def _on_case_moved(self, entry: Entry[CaseMoved]) -> None:
        self.moves.append(entry)

    @folds
    def _on_fact(self, entry: Entry[TicketState | TicketRemoved | OutageRecorded | OutageRetracted]) -> None:
        event = entry.event
        if key := key_of(event):
            self.by_key[key].append(entry)
            self.has_arrivals |= isinstance(event, OutageRecorded) or bool(getattr(event, "moved_from", None))
