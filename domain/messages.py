"""Mail, chat and notes, with what was marked in them."""

from datetime import date
from typing import Any

from domain.actors import Stamp
from domain.events import Entry, Event, Source
from domain.labels import Medium, is_stock_medium
from domain.links import Link, Linking, Links, Unlinking
from domain.marks import MarkAdded, MarkChanges, MarkedText, MarkRemoved, keep_corrections
from domain.model import ERASED, Personal
from domain.refusals import RuleBroken
from domain.signals import Marks, Party
from domain.streams import Stream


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


class MessageMarkAdded(MarkAdded, name="message.mark_added"):
    pass


class MessageMarkRemoved(MarkRemoved, name="message.mark_removed"):
    pass


class MessageWasRetracted(RuleBroken):
    pass


class Message(Stream, kind="message"):
    def __init__(self) -> None:
        self.received: Entry[MessageReceived]
        self.party = Party.CUSTOMER
        self.text = ""
        self.retracted = False
        self._read: tuple[Marks | None, int] = (None, 0)

    @property
    def texts(self) -> list[MarkedText]:
        subject = self.received.event.subject
        text = f"{subject}\n\n{self.text}" if subject and self.text != ERASED else self.text
        return [MarkedText(self, (MessageMarkAdded, MessageMarkRemoved), text, *self._read)]

    @property
    def marks(self) -> Marks | None:
        """As they stand, with what was added and removed. None until the text is read."""
        read = self._read[0]
        return self.texts[0].marks if read and MarkChanges.of(self).are_any else read

    @property
    def links(self) -> Links:
        return Links.of(self)

    @property
    def is_erased(self) -> bool:
        """Whole, as opposed to having lost a text that mentioned somebody."""
        return self.received.event.fingerprint == ERASED

    @property
    def occurred_at(self) -> date:
        return self.received.occurred_at

    def link(self, *links: Link, by: Stamp) -> None:
        if missing := self.links.missing(*links):
            self.record(MessageLinked(links=missing), by)

    def unlink(self, *links: Link, reason: str, by: Stamp) -> None:
        if present := tuple(link for link in links if link.id in self.links):
            self.record(MessageUnlinked(links=present, reason=reason), by)

    def mark(self, marks: Marks, by: Stamp) -> None:
        if marks != self._read[0]:
            self.record(MessageRead(marks=marks), by)
            keep_corrections(self.texts, by)

    def edit(self, text: str, party: Party, marks: Marks | None, reason: str | None, by: Stamp) -> None:
        if self.retracted:
            raise MessageWasRetracted("A retracted message cannot be edited. Post a new one.")
        if (text, party) != (self.text, self.party):
            self.record(MessageEdited(text=text, party=party, marks=marks, reason=reason), by)
            keep_corrections(self.texts, by)

    def retract(self, reason: str, by: Stamp) -> None:
        if not self.retracted:
            self.record(MessageRetracted(reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case MessageReceived():
                self.received = entry
                self.party, self.text = event.party, event.text
                self._read = (event.marks, entry.originator_version)
            case MessageEdited():
                self.party, self.text = event.party, event.text
                self._read = (event.marks, entry.originator_version)
            case MessageRead():
                self._read = (event.marks, entry.originator_version)
            case MessageRetracted():
                self.retracted = True
