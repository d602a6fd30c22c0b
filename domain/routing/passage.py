"""A message's way from its channel to its case."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime

from domain.actors import Stamp
from domain.codes import spaced
from domain.events import Entry, Event
from domain.links import Link, LinkKind, Unlinking
from domain.messages import Message, MessageEdited, MessageLinked, MessageReceived
from domain.model import Code, Model, Personal
from domain.moments import instant
from domain.refusals import RuleBroken
from domain.routing.courtesy import is_courtesy
from domain.routing.speakers import Proof
from domain.signals import CueKind, Marks, Party, SignalKind
from domain.streams import Part

HISTORY_AFTER = timedelta(days=30)
"""A message that is older when it is imported is history."""


class Rule(StrEnum):
    """Why a message is on a case."""

    STATED = "stated"
    KEY = "key"
    THREAD = "thread"
    BINDING = "binding"
    CONVERSATION = "conversation"
    CONTACT = "contact"
    FAULT = "fault"
    OPENED = "opened"
    FORWARD = "forward"


class RemoteFile(Model):
    name: Personal
    reference: Personal
    """What the service gives it for: a URL or a file id."""
    size: int | None = None


class MessageArrived(Event, name="message.arrived"):
    proof: Proof
    vouched: bool = False
    rule: Rule | None = None
    is_known_customer: bool = False
    revised_at: AwareDatetime | None = None
    """Set when an edit overtook the original."""
    topic: Personal | None = None
    """The part of its chat in which it must be answered, such as `forum:12`."""
    in_doubt: bool = False
    """Who wrote it, or for which customer. It waits for a person."""

    def describe(self) -> str:
        routing = f"routed by {self.rule}" if self.rule else "no case matched yet"
        return f"Arrived with its sender {spaced(self.proof)}; {routing}"


class MessageRouted(MessageLinked, name="message.routed"):
    rule: Rule

    def describe(self) -> str:
        return f"Message routed by {self.rule}"


class MessageDismissed(Event, name="message.dismissed"):
    reason: Personal | None = None

    def describe(self) -> str:
        return "Message dismissed from the inbox"

    def excerpt(self) -> str | None:
        return self.reason


class MessageRestored(Event, name="message.restored"):
    def describe(self) -> str:
        return "Message put back in the inbox"


class MessageHeld(Event, name="message.held"):
    def describe(self) -> str:
        return "Message put in the inbox, because its case is closed"


class MessageReleased(Event, name="message.released"):
    def describe(self) -> str:
        return "Message no longer waits in the inbox"


class FilesAnnounced(Event, name="message.files_announced"):
    files: tuple[RemoteFile, ...]


class FileAttached(Event, name="message.file_attached"):
    evidence_id: UUID
    number: int | None = None
    """Its place among the files announced, from 0."""


class FileMissed(Event, name="message.file_missed"):
    number: int
    cause: Code

    def describe(self) -> str:
        return f"Attachment {self.number + 1} could not be fetched ({spaced(self.cause)})"


class NotInInbox(RuleBroken):
    pass


class Passage(Part[Message]):
    def __init__(self, stream: Message) -> None:
        super().__init__(stream)
        self.arrived: MessageArrived | None = None
        self.dismissed = False
        self.is_held = False
        """It is on a closed case, and in the inbox too."""
        self.unfetched: dict[int, RemoteFile] = {}
        self.missed: dict[int, str] = {}
        self.has_announced = False
        self.evidence_ids: list[UUID] = []
        self._taken_off: set[UUID] = set()
        self._wordings: list[str] = []
        self._revised_at: datetime | None = None

    @property
    def case_ids(self) -> list[UUID]:
        return self.stream.links.to(LinkKind.CASE)

    @property
    def needs_a_reader(self) -> bool:
        message = self.stream
        is_gone = message.retracted or message.is_erased
        return message.party is Party.CUSTOMER and not (message.received.event.automatic or is_gone)

    @property
    def is_in_inbox(self) -> bool:
        if self.stream.retracted or self.case_ids:
            return self.is_held and not self.stream.retracted
        return not self._is_imported or self.needs_a_reader

    @property
    def is_history(self) -> bool:
        """It is listed apart, so that an archive does not bury today's mail."""
        received = self.stream.received
        is_old = received.recorded_at - instant(received.occurred_at) > HISTORY_AFTER
        return is_old and self._is_imported and not self.case_ids

    @property
    def _is_imported(self) -> bool:
        return self.arrived is None and bool(self.stream.links.to(LinkKind.ACCOUNT))

    @property
    def is_in_doubt(self) -> bool:
        return self.arrived is not None and self.arrived.in_doubt

    @property
    def is_waiting(self) -> bool:
        """For a case."""
        return self.is_in_inbox and not (self.case_ids or self.dismissed or self._is_imported)

    @property
    def is_thanks(self) -> bool:
        """Or a receipt. With a file, a word of thanks may be the least of it."""
        received = self.stream.received.event
        has_files = received.attachments or self.has_announced
        return not has_files and is_courtesy(self.stream.text, received.subject, received.author)

    @property
    def complains(self) -> bool:
        marks = self.stream.marks
        return marks is not None and is_complaint(marks) and not self.is_thanks

    @property
    def needs_no_answer(self) -> bool:
        """Only once it is read, and nothing was found in it."""
        marks = self.stream.marks
        is_empty = marks is not None and not is_complaint(marks) and self.is_thanks
        # A form that names no writer calls its mail automatic too.
        return is_empty or (self.stream.received.event.automatic and not self.is_in_doubt)

    def route(self, rule: Rule, *filings: tuple[Link, Link], by: Stamp) -> None:
        """What a person dismissed, or took off a case, stays as they left it."""
        links = [link for filing in filings if filing[0].id not in self._taken_off for link in filing]
        if self.is_in_doubt and rule is not Rule.FORWARD:
            return
        if not (self.dismissed or self.stream.retracted) and (missing := self.stream.links.missing(*links)):
            self.stream.record(MessageRouted(links=missing, rule=rule), by)

    def revise(self, text: str, at: datetime | None, by: Stamp) -> None:
        """Edits repeat and overtake each other, and an old one must not undo a newer."""
        message, last = self.stream, self._revised_at
        is_newer = at is not None and (last is None or at > last)
        is_older = at is not None and last is not None and at < last
        if message.retracted or text == message.text or is_older:
            return
        if is_newer or text not in self._wordings:
            message.record(MessageEdited(text=text, party=message.party), by, at)
            if self.dismissed:
                message.record(MessageRestored(), by)

    def hold(self, by: Stamp) -> None:
        if not self.is_held:
            self.stream.record(MessageHeld(), by)

    def release(self, by: Stamp) -> None:
        if self.is_held and not self.stream.retracted:
            self.stream.record(MessageReleased(), by)

    def require_in_inbox(self) -> None:
        if not self.is_in_inbox:
            state = "was retracted" if self.stream.retracted else "is filed already"
            raise NotInInbox(f"This message {state}, so it is not in the inbox.")

    def dismiss(self, reason: str | None, by: Stamp) -> None:
        self.require_in_inbox()
        if not self.dismissed:
            self.stream.record(MessageDismissed(reason=reason), by)

    def restore(self, by: Stamp) -> None:
        self.require_in_inbox()
        if self.dismissed:
            self.stream.record(MessageRestored(), by)

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case MessageReceived():
                self._wordings.append(event.text)
            case MessageEdited():
                self._wordings.append(event.text)
                self._revised_at = instant(entry.occurred_at)
            case MessageArrived():
                self.arrived, self._revised_at = event, event.revised_at
            case MessageDismissed() | MessageRestored():
                self.dismissed = isinstance(event, MessageDismissed)
            case MessageHeld() | MessageReleased():
                self.is_held, self.dismissed = isinstance(event, MessageHeld), False
            case Unlinking():
                self._taken_off |= {link.id for link in event.links}
            case FilesAnnounced():
                self.unfetched, self.has_announced = dict(enumerate(event.files)), True
            case FileAttached():
                self.evidence_ids.append(event.evidence_id)
                self.unfetched = {n: file for n, file in self.unfetched.items() if n != event.number}
            case FileMissed():
                self.missed[event.number] = event.cause
                self.unfetched.pop(event.number, None)


def is_complaint(marks: Marks) -> bool:
    """As opposed to thanks, an order or small talk."""
    return bool(
        marks.topics.faults
        or marks.demands
        or any(signal.kind is not SignalKind.EXPANSION_INTENT for signal in marks.signals)
        or any(cue.kind in {CueKind.COMPLAINT, CueKind.RECURRENCE} for cue in marks.cues)
    )


def rules_on_product(marks: Marks) -> bool:
    """It confirms or denies a bug, which holds for every customer alike."""
    confirms = any(signal.kind is SignalKind.BUG_CONFIRMED for signal in marks.signals)
    return confirms or any(cue.kind is CueKind.BUG_DENIED for cue in marks.cues)
