"""Items of the work list that ask only to be read, and that someone has read."""

from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.model import Code
from domain.streams import Part, folds


class WorkSeen(Event, name="case.work_seen"):
    item_id: UUID
    kind: Code

    def describe(self) -> str:
        return f"{self.kind.replace('_', ' ').capitalize()} marked as seen"


class SeenWork(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.ids: set[UUID] = set()

    def mark(self, item_id: UUID, kind: str, by: Stamp) -> None:
        self.stream.record(WorkSeen(item_id=item_id, kind=kind), by)

    @folds
    def _on_work_seen(self, entry: Entry[WorkSeen]) -> None:
        self.ids.add(entry.event.item_id)
