"""What a channel hands over, and what intake asks of a channel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from application.readers.ports import File
from application.readers.rows import MessageRow
from domain.routing.passage import RemoteFile
from domain.routing.speakers import Proof

READ_MESSAGE = "read_message"
FETCH_FILES = "fetch_files"
"""Jobs, whose key is the message's id."""
READ_ATTACHMENT = "read_attachment"
"""A job, whose key is the evidence's id."""


@dataclass(frozen=True)
class Arrival:
    """A message, or a new wording of one. Its row has a channel and a source id."""

    row: MessageRow
    proof: Proof
    parents: tuple[str, ...] = ()
    """The ids of what it answers, nearest first."""
    is_direct: bool = False
    """The chat is about one matter at a time, as a private one is."""
    case: str | None = None
    files: tuple[RemoteFile, ...] = ()
    is_revision: bool = False
    revised_at: datetime | None = None
    topic: str | None = None
    """The part of its chat in which it must be answered."""
    in_doubt: bool = False
    """Nobody whom we trust says who wrote it."""
    passes_on: bool = False
    """It carries someone else's words, which must not go wherever its own do."""


@dataclass(frozen=True)
class Deletion:
    channel: str
    source_id: str
    sender: str | None = None
    """Who wrote the message, where the channel says."""


@dataclass(frozen=True)
class Unusable:
    channel: str
    cause: str
    body: str = field(repr=False)
    identity: str = ""
    """The same for a repeat of the delivery. By default its body."""


@dataclass(frozen=True)
class ChatMoved:
    """The service gave a chat a new id."""

    channel: str
    old: str
    new: str


Delivery = Arrival | Deletion | ChatMoved | Unusable


@dataclass(frozen=True)
class Mail:
    original: File
    arrivals: tuple[Arrival, ...]
    """The mail itself, then those that it forwards."""
    attachments: tuple[File, ...] = ()
    reader: str = "none"
    unusable: Unusable | None = None
    carrier: str | None = None
    """The group or form in `From`, where another header named the writer."""
    reply_to: str | None = None
    typed_address: str | None = None
    """In a line such as "Email: …"."""
    mailbox: str | None = None
    """The address of the mailbox that it was found in."""


class FileUnavailable(Exception):
    """For good. The message is a code."""


class Directory(Protocol):
    def user(self, id: str) -> Mapping[str, Any] | None:
        """A Slack user, as `users.info` gives them. None if Slack does not tell."""


class ChatFiles(Protocol):
    def fetch(self, channel: str, file: RemoteFile) -> File:
        """Raises FileUnavailable, or RetryLater."""


class Mailbox(Protocol):
    @property
    def name(self) -> str:
        """Tells it from other mailboxes, and holds nothing personal."""

    @property
    def pause_seconds(self) -> float: ...

    def after(self, bookmark: str | None) -> Iterator[tuple[str, Mail | Unusable | None]]:
        """New mail, oldest first, each with the bookmark to go on from. Raises RetryLater.

        A mail that the server keeps back is None at first, and later `Unusable`.
        """
