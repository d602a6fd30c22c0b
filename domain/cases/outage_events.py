from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal
from domain.sla.facts import Outage


class OutageRecorded(Outage, Event, name="case.outage_recorded"):
    """A new outage, or newer facts about a known one."""

    note: Personal | None = None
    confirmed: tuple[Code, ...] = ()
    """Facts that staff had entered, and that a monitor has now reported too."""

    def describe(self) -> str:
        return f"Outage {self.outage_id} recorded"

    def excerpt(self) -> str | None:
        return self.note


class OutageRetracted(Event, name="case.outage_retracted"):
    outage_id: Code
    reason: Personal
    moved_to: UUID | None = None

    def describe(self) -> str:
        return f"Outage {self.outage_id} {'moved to another case' if self.moved_to else 'retracted'}"

    def excerpt(self) -> str:
        return self.reason
