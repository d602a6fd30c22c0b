from uuid import UUID

from domain.events import Event, Source
from domain.model import Code, Personal
from domain.signals import Topics
from domain.sla.tickets import Ticket


class TicketState(Ticket, Event):
    """The base of the events that carry a whole ticket."""

    topics: Topics = Topics()
    source: Source | None = None

    def excerpt(self) -> str | None:
        return self.issue


class TicketLogged(TicketState, name="case.ticket_logged"):
    moved_from: UUID | None = None

    def describe(self) -> str:
        priority = f" ({self.priority})" if self.priority else ""
        return f"Ticket {self.ticket_id}{priority} {'moved here' if self.moved_from else 'logged'}"


class TicketRevised(TicketState, name="case.ticket_revised"):
    changed: tuple[Code, ...]
    reason: Personal | None = None
    """Given for a correction, which replaces facts instead of adding to them."""
    confirmed: tuple[Code, ...] = ()
    """Facts that staff had entered, and that the helpdesk has now reported too."""

    def describe(self) -> str:
        if not self.changed:
            return f"Ticket {self.ticket_id} confirmed by its source"
        verb = "revised" if self.reason is None else "corrected"
        return f"Ticket {self.ticket_id} {verb} ({', '.join(self.changed)})"

    def excerpt(self) -> str | None:
        return self.reason


class TicketRemoved(Event, name="case.ticket_removed"):
    ticket_id: Code
    reason: Personal
    moved_to: UUID | None = None

    def describe(self) -> str:
        return f"Ticket {self.ticket_id} {'moved to another case' if self.moved_to else 'retracted'}"

    def excerpt(self) -> str:
        return self.reason
