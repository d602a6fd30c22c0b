from datetime import date
from typing import Any

from domain.actors import Stamp
from domain.events import Entry
from domain.links import Link, Links
from domain.messages.events import (
    MessageEdited,
    MessageLinked,
    MessageRead,
    MessageReceived,
    MessageRetracted,
    MessageUnlinked,
)
from domain.model import ERASED
from domain.refusals import RuleBroken
from domain.signals import Marks, Party
from domain.streams import Stream


class MessageWasRetracted(RuleBroken):
    pass


class Message(Stream, kind="message"):
    def __init__(self) -> None:
        self.received: Entry[MessageReceived]
        self.party = Party.CUSTOMER
        self.text = ""
        self.marks: Marks | None = None
        self.retracted = False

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
        if marks != self.marks:
            self.record(MessageRead(marks=marks), by)

    def edit(self, text: str, party: Party, marks: Marks | None, reason: str | None, by: Stamp) -> None:
        if self.retracted:
            raise MessageWasRetracted("A retracted message cannot be edited. Post a new one.")
        if (text, party) != (self.text, self.party):
            self.record(MessageEdited(text=text, party=party, marks=marks, reason=reason), by)

    def retract(self, reason: str, by: Stamp) -> None:
        if not self.retracted:
            self.record(MessageRetracted(reason=reason), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case MessageReceived():
                self.received = entry
                self.party, self.text, self.marks = event.party, event.text, event.marks
            case MessageEdited():
                self.party, self.text, self.marks = event.party, event.text, event.marks
            case MessageRead():
                self.marks = event.marks
            case MessageRetracted():
                self.retracted = True
