from uuid import UUID

from domain.events import Event
from domain.links import Linking, Unlinking
from domain.model import Code, Model, Personal
from domain.signals import Marks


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
