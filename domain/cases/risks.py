"""Public posts about a case, from being flagged to being cleared."""

from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.cases.case import Case
from domain.events import Entry, Event
from domain.labels import Medium, is_stock_medium
from domain.model import Personal
from domain.refusals import NotFound
from domain.streams import Part


class SocialMediaRiskFlagged(Event, name="case.social_media_risk_flagged"):
    risk_id: UUID
    platform: Medium | None
    summary: Personal
    url: Personal | None = None
    seen_at: int | None = None
    """The position of the message or CRM note that showed it. None when a person flagged it."""

    def describe(self) -> str:
        on = f" on {self.platform}" if self.platform and is_stock_medium(self.platform) else ""
        return f"Social-media risk flagged{on}"

    def excerpt(self) -> str:
        return self.summary


class SocialMediaRiskCleared(Event, name="case.social_media_risk_cleared"):
    risk_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Social-media risk cleared"

    def excerpt(self) -> str:
        return self.reason


class SocialMediaRisks(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.flagged: dict[UUID, Entry[SocialMediaRiskFlagged]] = {}
        self.cleared: dict[UUID, Entry[SocialMediaRiskCleared]] = {}

    def flag(self, risk: SocialMediaRiskFlagged, by: Stamp) -> UUID:
        """A sentence that a growing CRM note repeats is flagged once."""
        if risk.seen_at is not None:
            for known in self.flagged.values():
                if (known.event.platform, known.event.summary) == (risk.platform, risk.summary):
                    return known.event.risk_id
        return self.stream.record(risk, by).event.risk_id

    def clear(self, risk_id: UUID, reason: str, by: Stamp) -> None:
        if risk_id not in self.flagged:
            raise NotFound("This case has no social-media risk with that id.")
        if risk_id not in self.cleared:
            self.stream.record(SocialMediaRiskCleared(risk_id=risk_id, reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case SocialMediaRiskFlagged():
                self.flagged[event.risk_id] = entry
            case SocialMediaRiskCleared():
                self.cleared[event.risk_id] = entry
