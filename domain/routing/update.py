from domain.events import Entry
from domain.routing.update_events import UpdateKept
from domain.streams import Stream


class Update(Stream, kind="update"):
    """A genuine delivery that holds no message that we can use."""

    @property
    def kept(self) -> Entry[UpdateKept]:
        return self.entries(UpdateKept)[0]
