from typing import Any

from domain.cases.case import Case
from domain.cases.outage_events import OutageRecorded, OutageRetracted
from domain.events import Entry
from domain.names import ticket_key
from domain.streams import Part


class Outages(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.latest: dict[str, Entry[OutageRecorded]] = {}

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case OutageRecorded():
                self.latest[ticket_key(event.outage_id)] = entry
            case OutageRetracted():
                del self.latest[ticket_key(event.outage_id)]
