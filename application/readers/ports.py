"""What intake needs from file and text readers. None of it runs under the ledger lock."""

import codecs
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Literal, Protocol

from pydantic import AfterValidator, Field

from application.readers.complaints import ComplaintRow
from application.readers.outages import OutageRow
from application.readers.rows import (
    AccountRow,
    ColumnUse,
    GuidanceRow,
    MessageRow,
    Numbered,
    ProductRow,
    Rejection,
    TicketRow,
    TransactionRow,
)
from domain.refusals import InvalidInput
from domain.signals import Marks, Party, Topics
from domain.sla.clauses import Quotation
from domain.sla.terms import Terms

MAX_FILE_BYTES = 100 * 1024 * 1024

Row = TicketRow | AccountRow | ProductRow | MessageRow | TransactionRow | OutageRow | ComplaintRow
Report = Callable[[ColumnUse], None]


class UnreadableFile(InvalidInput):
    """The message gives the place and the cause; the caller adds the file's name."""


class FileKind(StrEnum):
    TABLE = "table"
    MAIL = "mail"
    CHAT = "chat"
    TERMS = "terms"
    GUIDANCE = "guidance"
    CONTRACT = "contract"
    DOCUMENT = "document"
    PHOTO = "photo"
    AUDIO = "audio"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


def parse_encoding(name: str) -> str:
    try:
        # Python also has codecs that are no character sets, such as zip and punycode.
        codec = codecs.lookup(name).name
        if "escape" not in codec and codec != "punycode" and b"text".decode(name, "replace"):
            return codec
    except (LookupError, ValueError):
        pass
    raise ValueError(f"unknown encoding {name!r}; use a name such as windows-1252 or gb18030")


Encoding = Annotated[str, AfterValidator(parse_encoding), Field(examples=["windows-1252"])]


@dataclass(frozen=True)
class ReadOptions:
    unit: str | None = None
    timezone: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Field name to column heading, for headings that are not recognised. `-` stands for no column."""
    media: bool = True
    """False skips the slow readers: photos, scanned pages and calls."""
    encoding: str | None = None
    """For text that is not Unicode, in place of the detected one. As `parse_encoding` gives it."""
    is_contract: bool = False
    """A person said so, so the document need not look like one."""


@dataclass(frozen=True)
class TermsFile:
    terms: Terms
    account: str | None
    quotations: tuple[Quotation, ...] = ()


@dataclass(frozen=True)
class FileContents:
    kind: FileKind
    media_type: str
    reader: str
    """The reader's name and version, such as `table/1`."""
    rows: tuple[Numbered[Row], ...] = ()
    rejected: tuple[Rejection, ...] = ()
    terms: TermsFile | None = None
    guidance: tuple[GuidanceRow, ...] = ()
    pages: tuple[str, ...] = ()
    attachments: tuple[tuple[File, "FileContents"], ...] = ()
    warnings: tuple[str, ...] = ()
    columns: tuple[ColumnUse, ...] = ()
    unread: str | None = None
    """Why nothing could be read, and what to do about it."""
    malformed: bool = False
    """The file is at fault, as opposed to being of a kind that is not read."""
    deferred: bool = False
    """An installed slow reader was skipped, here or in an attachment. Read again with `media` on."""


class FileReader(Protocol):
    def __call__(self, file: File, options: ReadOptions) -> FileContents:
        """Recognises a file by its content. Never raises: a failure comes back as `unread`."""


class TextReader(Protocol):
    def read(self, text: str, party: Party | None, products: Collection[str] = ()) -> Marks:
        """Marks a text. `party` is None for a document, and `products` are the names already known."""

    def topics(self, text: str, products: Collection[str] = ()) -> Topics:
        """The products and faults in a ticket's one-line issue."""
