"""The outages that are recorded on a case."""

from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.names import ticket_key
from domain.refusals import NotFound
from domain.sla.facts import Outage
from domain.streams import Part, folds


class OutageRecorded(Outage, Event, name="case.outage_recorded"):
    """A new outage, or newer facts about a known one."""

    note: Personal | None = None
    confirmed: tuple[Code, ...] = ()
    """Facts that staff had entered, and that a monitor has now reported too."""
    service_id: UUID | None = None
    """The service's outage that this stands for. Its facts count; those here are as they then were."""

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


def outage_fields(outage: OutageRecorded) -> dict[str, Any]:
    return {name: fact for name, fact in outage if name != "confirmed"}


class Outages(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.latest: dict[str, Entry[OutageRecorded]] = {}

    def get(self, outage_id: str) -> OutageRecorded:
        if entry := self.latest.get(ticket_key(outage_id)):
            return entry.event
        raise NotFound(f"This case has no outage {outage_id}.")

    def report(self, outage: OutageRecorded, by: Stamp, confirmed: tuple[str, ...] = ()) -> bool:
        """Records `outage` as the new state, and says whether it differs."""
        outage.check()
        known = self.latest.get(ticket_key(outage.outage_id))
        outage = outage.model_copy(update={"confirmed": confirmed})
        is_new = known is None or outage_fields(known.event) != outage_fields(outage)
        if is_new or confirmed:
            self.stream.record(outage, by, None if known else outage.started_at)
        return is_new

    def retract(self, outage_id: str, reason: str, by: Stamp) -> None:
        self.stream.record(OutageRetracted(outage_id=self.get(outage_id).outage_id, reason=reason), by)

    def move(self, outage_id: str, to: "Outages", reason: str, by: Stamp) -> None:
        """If the other case has an outage with this id, its facts stand."""
        outage = self.get(outage_id)
        self.stream.record(
            OutageRetracted(outage_id=outage.outage_id, reason=reason, moved_to=to.stream.id), by
        )
        if ticket_key(outage_id) not in to.latest:
            to.report(outage, by)

    @folds
    def _on_outage_recorded(self, entry: Entry[OutageRecorded]) -> None:
        self.latest[ticket_key(entry.event.outage_id)] = entry

    @folds
    def _on_outage_retracted(self, entry: Entry[OutageRetracted]) -> None:
        del self.latest[ticket_key(entry.event.outage_id)]
