"""What the readers make of a file. Nothing is stored, and no ledger is needed."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from pydantic import Field

from application.imports.ports import ContractReader
from application.ledger.callers import READERS
from application.ledger.use_cases import Call, View, use_case
from application.readers.marking import cut_warnings, read_pages
from application.readers.parties import party_of
from application.readers.ports import (
    File,
    FileContents,
    FileKind,
    FileReader,
    ReadOptions,
    TextReader,
    UnreadableFile,
)
from application.readers.rows import ColumnUse, MessageRow, Rejection
from domain.model import Model
from domain.moments import Moment
from domain.signals import ChannelMention, Demand, Marks, Party, QuotedAmount, SignalKind
from projections.indexes.fingerprints import product_names


class SignalPreview(View):
    kind: SignalKind
    quote: str


class MessagePreview(View):
    party: Party | None = Field(default=None, description="Null for a document, a photo or a call.")
    sender: str | None = None
    author: str | None = None
    subject: str | None = None
    occurred_at: Moment | None = None
    text: str
    quoted: str | None = Field(default=None, description="Earlier mail that this one repeats.")
    automatic: bool = False
    attachments: tuple[str, ...] = ()
    signals: tuple[SignalPreview, ...]
    products: tuple[str, ...]
    faults: tuple[str, ...]
    channels: tuple[ChannelMention, ...]
    amounts: tuple[QuotedAmount, ...]
    demands: tuple[Demand, ...]
    warnings: tuple[str, ...] = ()


class AttachmentPreview(View):
    name: str
    kind: FileKind
    unread: str | None
    messages: tuple[MessagePreview, ...]


class FilePreview(View):
    kind: FileKind
    media_type: str
    messages: tuple[MessagePreview, ...]
    attachments: tuple[AttachmentPreview, ...]
    records: dict[str, int] = Field(description="How many tickets, accounts and so on a table holds.")
    rejected: tuple[Rejection, ...]
    warnings: tuple[str, ...]
    columns: tuple[ColumnUse, ...] = Field(description="For each table that was read.")


@use_case(*READERS)
def preview_file(call: Call, file: File, options: ReadOptions) -> FilePreview:
    with call.ledger.reading(call.caller) as ledger:
        domains, products = ledger.rules.company_domains, product_names(ledger.db)
    ports = call.ledger.ports
    return Previewer(ports[FileReader], ports[TextReader], domains, products).preview(file, options)


@use_case(*READERS)
def extract_terms(call: Call, file: File, encoding: str | None = None) -> Model:
    return call.ledger.ports[ContractReader](file, encoding)


class Previewer:
    def __init__(
        self,
        read_file: FileReader,
        text_reader: TextReader,
        company_domains: Collection[str] = (),
        products: Sequence[str] = (),
    ) -> None:
        self._read_file, self._text_reader = read_file, text_reader
        self._domains, self._products = company_domains, products

    def preview(self, file: File, options: ReadOptions) -> FilePreview:
        contents = self._read_file(file, options)
        if contents.unread:
            raise UnreadableFile(contents.unread, file.name)
        rows = (numbered.value for numbered in contents.rows if not isinstance(numbered.value, MessageRow))
        messages = tuple(self._messages(contents))
        return FilePreview(
            kind=contents.kind,
            media_type=contents.media_type,
            messages=messages,
            attachments=tuple(
                AttachmentPreview(
                    name=attached.name,
                    kind=read.kind,
                    unread=read.unread,
                    messages=tuple(self._messages(read)),
                )
                for attached, read in contents.attachments
            ),
            records=Counter(f"{type(row).__name__.removesuffix('Row').lower()}s" for row in rows),
            rejected=contents.rejected,
            warnings=(*contents.warnings, *{warning for one in messages for warning in one.warnings}),
            columns=contents.columns,
        )

    def _messages(self, contents: FileContents) -> Iterator[MessagePreview]:
        for row in (numbered.value for numbered in contents.rows):
            if isinstance(row, MessageRow):
                party = party_of(row, self._domains)
                said = "" if row.automatic else "\n\n".join(filter(None, (row.subject, row.text)))
                facts = row.model_dump(include=set(MessagePreview.model_fields)) | {"party": party}
                yield _previewed(facts, [self._text_reader.read(said, party, self._products)])
        if contents.pages:
            # A contract speaks of faults and refunds without anyone having said them.
            spoken = () if contents.kind is FileKind.CONTRACT else contents.pages
            marks = read_pages(self._text_reader, spoken, self._products)
            yield _previewed({"text": "\n\n".join(contents.pages)}, marks)


def _previewed(facts: dict[str, object], marks: Sequence[Marks]) -> MessagePreview:
    return MessagePreview.model_validate(
        facts
        | {
            "warnings": cut_warnings(*marks),
            "signals": [{"kind": s.kind, "quote": s.quote} for part in marks for s in part.signals],
            "products": list(dict.fromkeys(name for part in marks for name in part.topics.products)),
            "faults": list(dict.fromkeys(name for part in marks for name in part.topics.faults)),
            "channels": [channel for part in marks for channel in part.channels],
            "amounts": [amount for part in marks for amount in part.amounts],
            "demands": [demand for part in marks for demand in part.demands],
        }
    )
