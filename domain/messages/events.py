from domain.events import Event, Source
from domain.labels import Medium, is_stock_medium
from domain.links import Linking, Unlinking
from domain.model import Personal
from domain.signals import Marks, Party


class MessageReceived(Linking, name="message.received"):
    party: Party
    text: Personal
    subject: Personal | None = None
    author: Personal | None = None
    sender: Personal | None = None
    recipients: tuple[Personal, ...] = ()
    channel: Medium | None = None
    conversation: Personal | None = None
    source_id: Personal | None = None
    in_reply_to: Personal | None = None
    quoted: Personal | None = None
    automatic: bool = False
    attachments: tuple[Personal, ...] = ()
    fingerprint: Personal
    """A digest of the source id, else of the content. Two deliveries of one message share it."""
    marks: Marks | None = None
    """None until the text is read."""
    source: Source | None = None

    def describe(self) -> str:
        by = f" by {self.channel}" if self.channel and is_stock_medium(self.channel) else ""
        return f"Message from {self.party}{by}"

    def excerpt(self) -> str:
        return self.subject or self.text


class MessageRead(Event, name="message.read"):
    marks: Marks

    def describe(self) -> str:
        kinds = ", ".join(sorted({signal.kind for signal in self.marks.signals}))
        return f"Message read: {kinds or 'no signal'}"


class MessageEdited(Event, name="message.edited"):
    text: Personal
    party: Party
    marks: Marks | None = None
    reason: Personal | None = None

    def excerpt(self) -> str:
        return self.text


class MessageRetracted(Event, name="message.retracted"):
    reason: Personal

    def excerpt(self) -> str:
        return self.reason


class MessageLinked(Linking, name="message.linked"):
    pass


class MessageUnlinked(Unlinking, name="message.unlinked"):
    pass
