from uuid import UUID

from domain.events import Event
from domain.model import Code, Personal


class UpdateKept(Event, name="update.kept"):
    channel: Code
    cause: Code
    body: Personal
    fingerprint: Personal
    evidence_id: UUID | None = None
    """The whole of a mail."""

    def describe(self) -> str:
        return f"An update from {self.channel} was kept unused ({self.cause})"
