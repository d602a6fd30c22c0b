"""The stretch of time that a case touches, which tells lists and reports which cases to load."""

from datetime import UTC, date, datetime
from typing import Any

from domain.cases.case import Case, CaseAbsorbed
from domain.cases.complaints import ComplaintStated
from domain.cases.outages import OutageRecorded
from domain.cases.tickets import TicketRemoved, TicketState
from domain.events import Entry
from domain.moments import YEARS, instant
from domain.names import ticket_key
from domain.streams import Part

_LONG_AGO = datetime(YEARS.start, 1, 1, tzinfo=UTC)
_STILL_GOING = datetime(YEARS.stop, 1, 1, tzinfo=UTC)


class Extent(Part[Case]):
    """`earliest` and `latest` only ever widen, so they also hold for every earlier position."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.earliest = self.latest = instant(stream.opened.occurred_at)
        if stream.opened.event.origin == "ticket":
            # It dates from its ticket, not from the day of the import.
            self.latest = _LONG_AGO
        self.open_tickets: set[str] = set()

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case TicketState():
                self._widen(event.opened_at, event.opened_at)
                if event.is_closed:
                    self.open_tickets.discard(ticket_key(event.ticket_id))
                else:
                    self.open_tickets.add(ticket_key(event.ticket_id))
            case TicketRemoved():
                self._widen(self.stream.opened.occurred_at, self.stream.opened.occurred_at)
                self.open_tickets.discard(ticket_key(event.ticket_id))
            case ComplaintStated(received_at=date() as received_at):
                self._widen(received_at, received_at)
            case CaseAbsorbed():
                # The other case may have been received at any time.
                self._widen(_LONG_AGO, _STILL_GOING)
            case OutageRecorded():
                self._widen(event.started_at, event.ended_at or _STILL_GOING)

    def _widen(self, start: date, end: date) -> None:
        first = instant(start)
        last = first if end is start else instant(end)
        if first < self.earliest:
            self.earliest = first
        if last > self.latest:
            self.latest = last
