from uuid import UUID

from domain.events import Event
from domain.labels import Medium, is_stock_medium
from domain.model import Personal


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
