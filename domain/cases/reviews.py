from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.review_events import FindingAdded, FindingReviewed
from domain.events import Entry
from domain.streams import Part


class Reviews(Part[Case]):
    """The findings that people added, and the latest verdict on each finding."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.added: dict[UUID, Entry[FindingAdded]] = {}
        self.verdicts: dict[UUID, Entry[FindingReviewed]] = {}

    def add(self, finding: FindingAdded, by: Stamp) -> None:
        self.stream.record(finding, by)

    def review(self, verdict: FindingReviewed, by: Stamp) -> None:
        known = self.verdicts.get(verdict.finding_id)
        if known is None or known.event != verdict:
            self.stream.record(verdict, by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case FindingAdded():
                self.added[event.finding_id] = entry
            case FindingReviewed():
                self.verdicts[event.finding_id] = entry
