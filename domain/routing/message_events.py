from enum import StrEnum
from uuid import UUID

from pydantic import AwareDatetime

from domain.events import Event
from domain.messages.events import MessageLinked
from domain.model import Code, Model, Personal
from domain.routing.speakers import Proof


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

    def describe(self) -> str:
        routing = f"routed by {self.rule}" if self.rule else "no case matched yet"
        return f"Arrived with its sender {self.proof}; {routing}"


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
        return f"Attachment {self.number + 1} could not be fetched ({self.cause})"
