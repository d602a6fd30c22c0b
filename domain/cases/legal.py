from datetime import date, datetime
from typing import Any

from domain.actors import Stamp
from domain.cases.case import Case
from domain.cases.escalations import Escalations, EscalationStatus
from domain.cases.legal_events import ExclusionRaised, LegalGuidanceReceived
from domain.events import Entry
from domain.moments import day_of, instant
from domain.names import code_key
from domain.sla.facts import Ruling
from domain.streams import Part, folds

Guidance = Entry[LegalGuidanceReceived]


def replaces(later: Guidance, earlier: Guidance) -> bool:
    """What legal records always does. A relayed file may be old, so it has to show that it is newer."""
    if not later.event.relayed:
        return True
    if later.event.undated:
        return earlier.event.relayed and earlier.event.undated
    new, old = later.occurred_at, earlier.occurred_at
    if isinstance(new, datetime) and isinstance(old, datetime):
        new, old = instant(new), instant(old)
    else:
        new, old = day_of(new), day_of(old)
    return new > old or (new == old and earlier.event.relayed)


def ruling_in(guidance: Guidance) -> Ruling:
    return Ruling(bool(guidance.event.exclusion_applies), guidance.event.relayed, guidance.position)


class Legal(Part[Case]):
    """Legal's word on a case. What stands for each ticket is for `projections.rulings` to say."""

    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.guidance: list[Guidance] = []
        self.rulings: dict[str, Guidance] = {}
        """Those on the whole case, by the exclusion's key."""
        self.fault_ruling: Guidance | None = None
        self.raised: dict[str, Entry[ExclusionRaised]] = {}

    @property
    def fault_confirmed(self) -> bool:
        return self.fault_ruling is not None and self.fault_ruling.event.fault_confirmed is True

    def receive(self, guidance: LegalGuidanceReceived, by: Stamp, occurred_at: date | None) -> None:
        self.stream.record(guidance, by, occurred_at)

    def raise_exclusion(self, exclusion: str, reason: str, by: Stamp) -> None:
        if exclusion not in self.raised:
            self.stream.record(ExclusionRaised(exclusion=exclusion, reason=reason), by)

    @folds
    def _on_legal_guidance_received(self, entry: Entry[LegalGuidanceReceived]) -> None:
        event = entry.event
        self.guidance.append(entry)
        if event.ruled and not event.tickets:
            self.rulings[code_key(event.ruled)] = _standing(self.rulings.get(code_key(event.ruled)), entry)
        if event.fault_confirmed is not None:
            self.fault_ruling = _standing(self.fault_ruling, entry)

    @folds
    def _on_exclusion_raised(self, entry: Entry[ExclusionRaised]) -> None:
        self.raised[entry.event.exclusion] = entry


def matters_of(case: Case) -> list[Entry[Any]]:
    """The entries that rule on an exclusion, or put one in question, in order."""
    legal = Legal.of(case)
    asked = (
        q for q in Escalations.of(case).all if q.exclusion and q.status is not EscalationStatus.WITHDRAWN
    )
    found: list[Entry[Any]] = [*legal.raised.values(), *(question.raised for question in asked)]
    return sorted([*found, *(one for one in legal.guidance if one.event.ruled)], key=lambda one: one.position)


def _standing(earlier: Guidance | None, later: Guidance) -> Guidance:
    return later if earlier is None or replaces(later, earlier) else earlier
