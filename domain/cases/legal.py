from datetime import date
from typing import Any

from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.legal_events import ExclusionRaised, LegalGuidanceReceived
from domain.events import Entry
from domain.streams import Part, folds


class Legal(Part[Case]):
    """Legal's word on a case. On each question the guidance recorded last stands."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.guidance: list[Entry[LegalGuidanceReceived]] = []
        self.rulings: dict[str, Entry[LegalGuidanceReceived]] = {}
        self.fault_ruling: Entry[LegalGuidanceReceived] | None = None
        self.raised: dict[str, Entry[ExclusionRaised]] = {}

    @property
    def fault_confirmed(self) -> bool:
        return self.fault_ruling is not None and self.fault_ruling.event.fault_confirmed is True

    def receive(self, guidance: LegalGuidanceReceived, by: Stamp, occurred_at: date | None) -> None:
        self.stream.record(guidance, by, occurred_at)

    def raise_exclusion(self, exclusion: str, reason: str, by: Stamp) -> None:
        if exclusion not in self.raised:
            self.stream.record(ExclusionRaised(exclusion=exclusion, reason=reason), by)

    @folds(LegalGuidanceReceived, ExclusionRaised)
    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case LegalGuidanceReceived():
                self.guidance.append(entry)
                if event.exclusion is not None and event.exclusion_applies is not None:
                    self.rulings[event.exclusion] = entry
                if event.fault_confirmed is not None:
                    self.fault_ruling = entry
            case ExclusionRaised():
                self.raised[event.exclusion] = entry
