from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal


class SocialMediaRiskFlagged(Event, name="case.social_media_risk_flagged"):
    risk_id: UUID
    platform: Code | None
    summary: Personal
    url: Personal | None = None
    seen_at: int | None = None
    """The position of the message or CRM note that showed it. None when a person flagged it."""

    def describe(self) -> str:
        return "Social-media risk flagged" + (f" on {self.platform}" if self.platform else "")

    def excerpt(self) -> str:
        return self.summary


class SocialMediaRiskCleared(Event, name="case.social_media_risk_cleared"):
    risk_id: UUID
    reason: Personal

    def describe(self) -> str:
        return "Social-media risk cleared"

    def excerpt(self) -> str:
        return self.reason
