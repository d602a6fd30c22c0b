"""A delivery from a channel that holds no message, and is kept as it came."""

from uuid import UUID

from domain.events import Entry, Event
from domain.model import Code, Personal
from domain.streams import Stream


class UpdateKept(Event, name="update.kept"):
    channel: Code
    cause: Code
    body: Personal
    fingerprint: Personal
    evidence_id: UUID | None = None
    """The whole of a mail."""

    def describe(self) -> str:
        return f"An update from {self.channel} was kept unused ({self.cause})"


class Update(Stream, kind="update"):
    """A genuine delivery that holds no message that we can use."""

    @property
    def kept(self) -> Entry[UpdateKept]:
        return self.entries(UpdateKept)[0]
