"""Files, and what was read from them."""

from typing import Any
from uuid import UUID

from domain.actors import Stamp
from domain.events import Entry, Event
from domain.links import Link, Linking, Links, Unlinking
from domain.marks import MarkAdded, MarkedText, MarkRemoved, keep_corrections
from domain.model import ERASED, Code, Model, Personal
from domain.signals import Marks
from domain.streams import Stream


class Page(Model):
    text: Personal
    marks: Marks | None = None


class EvidenceStored(Linking, name="evidence.stored"):
    name: Personal
    sha256: Personal
    size: int
    media_type: Code
    attached_to: UUID | None = None
    """The file or message that carried this one."""

    def describe(self) -> str:
        return "File stored"

    def excerpt(self) -> str:
        return self.name


class EvidenceRead(Event, name="evidence.read"):
    kind: Code
    reader: Code
    """The reader's name and version, or `person` for a corrected transcript."""
    pages: tuple[Page, ...] = ()
    rows: int = 0
    other_accounts: tuple[UUID, ...] = ()
    """Those that it has rows of, beside the one that it is filed under."""
    rejections: tuple[Personal, ...] = ()
    """Each row that was left out, with its cause."""
    warnings: tuple[Personal, ...] = ()
    columns: tuple[Personal, ...] = ()
    """Which of a table's columns gave each field, and which gave none."""

    def describe(self) -> str:
        return f"File read as {self.kind} by {self.reader}"


class EvidenceLeftUnread(Event, name="evidence.left_unread"):
    kind: Code
    reason: Personal
    malformed: bool = False

    def describe(self) -> str:
        return "File left unread"

    def excerpt(self) -> str:
        return self.reason


class EvidenceLinked(Linking, name="evidence.linked"):
    pass


class EvidenceUnlinked(Unlinking, name="evidence.unlinked"):
    pass


class EvidenceMarkAdded(MarkAdded, name="evidence.mark_added"):
    pass


class EvidenceMarkRemoved(MarkRemoved, name="evidence.mark_removed"):
    pass


class Evidence(Stream, kind="evidence"):
    """One file. Its bytes are kept beside the ledger, under this stream's id."""

    def __init__(self) -> None:
        self.stored: Entry[EvidenceStored]
        self.reading: Entry[EvidenceRead] | None = None
        self.unread: Entry[EvidenceLeftUnread] | None = None

    @property
    def name(self) -> str:
        return self.stored.event.name

    @property
    def is_erased(self) -> bool:
        return self.stored.event.sha256 == ERASED

    @property
    def other_accounts(self) -> set[UUID]:
        """Those that it has rows of, beside the one that it was filed under."""
        return {id for entry in self.entries(EvidenceRead) for id in entry.event.other_accounts}

    @property
    def texts(self) -> list[MarkedText]:
        events = (EvidenceMarkAdded, EvidenceMarkRemoved)
        return [
            MarkedText(self, events, page.text, page.marks, reading.originator_version, number)
            for reading in filter(None, [self.reading])
            for number, page in enumerate(reading.event.pages, 1)
        ]

    @property
    def links(self) -> Links:
        return Links.of(self)

    def link(self, *links: Link, by: Stamp) -> None:
        if missing := self.links.missing(*links):
            self.record(EvidenceLinked(links=missing), by)

    def unlink(self, *links: Link, reason: str, by: Stamp) -> None:
        if present := tuple(link for link in links if link.id in self.links):
            self.record(EvidenceUnlinked(links=present, reason=reason), by)

    def read(self, reading: EvidenceRead, by: Stamp) -> None:
        if self.reading is None or self.reading.event != reading:
            self.record(reading, by)
            keep_corrections(self.texts, by)

    def leave_unread(self, failure: EvidenceLeftUnread, by: Stamp) -> None:
        """A later failure never takes back what was read."""
        if self.reading is None and (self.unread is None or self.unread.event != failure):
            self.record(failure, by)

    def apply(self, entry: Entry[Any]) -> None:
        match entry.event:
            case EvidenceStored():
                self.stored = entry
            case EvidenceRead():
                self.reading, self.unread = entry, None
            case EvidenceLeftUnread():
                self.unread = entry
