"""Turns mail into messages, with each forwarded mail as a message of its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import PurePosixPath

from adapters.files.layout import one_line, tidy
from adapters.files.mail.decoding import decode_words
from adapters.files.mail.history import Body, split_history
from adapters.files.mail.letter import Attachment, Letter
from adapters.files.mail.mime import is_mbox, parse_mime, split_mbox
from adapters.files.mail.outlook import as_mime, outlook_type
from adapters.files.mail.people import (
    addressed,
    is_automatic,
    is_bounce,
    named_in,
    signed_name,
    writer_behind,
)
from adapters.tables.dates import written_moment
from application.readers.ports import File, FileContents, FileKind, ReadOptions, UnreadableFile
from application.readers.rows import MessageRow, Numbered, Rejection
from domain.model import MAX_TEXT

READER = "mail/2"
MAX_FORWARDS = 10
"""One inside another. Deeper ones stay in the quoted history."""

ReadAttachment = Callable[[File], FileContents]


def read_mime(content: bytes, options: ReadOptions, read_attachment: ReadAttachment) -> FileContents:
    mailbox = _Mailbox(options, read_attachment)
    rejected = []
    for number, mail in enumerate(split_mbox(content), 1):
        try:
            mailbox.add(number, parse_mime(mail))
        except UnreadableFile as error:
            rejected.append(Rejection(row=number, reason=str(error)))
    if not mailbox.rows:
        raise UnreadableFile(rejected[0].reason)
    media_type = "application/mbox" if is_mbox(content) and number > 1 else "message/rfc822"
    return replace(mailbox.contents(media_type), rejected=tuple(rejected))


def read_outlook(
    content: bytes, options: ReadOptions, read_attachment: ReadAttachment
) -> FileContents | None:
    """None unless it is a .msg or a winmail.dat."""
    if media_type := outlook_type(content):
        contents = read_saved(parse_mime(as_mime(content)), options, read_attachment)
        return replace(contents, media_type=media_type)
    return None


def read_saved(letter: Letter, options: ReadOptions, read_attachment: ReadAttachment) -> FileContents:
    mailbox = _Mailbox(options, read_attachment)
    mailbox.add(1, letter)
    return mailbox.contents("text/plain")


@dataclass
class _Mailbox:
    options: ReadOptions
    read_attachment: ReadAttachment
    rows: list[Numbered[MessageRow]] = field(default_factory=list)
    attachments: dict[str, tuple[File, FileContents]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    _stored_names: dict[File, str] = field(default_factory=dict)

    def contents(self, media_type: str) -> FileContents:
        return FileContents(
            FileKind.MAIL,
            media_type,
            READER,
            rows=tuple(self.rows),
            attachments=tuple(self.attachments.values()),
            warnings=tuple(self.warnings),
        )

    def add(self, number: int, letter: Letter, depth: int = 0) -> None:
        headers = letter.headers
        notes = list(letter.warnings)
        subject = " ".join(tidy(decode_words(headers.get("subject", ""))).split())
        if len(letter.body) > MAX_TEXT:
            notes.append(f"only the first {MAX_TEXT:,} characters were read")
        body = split_history(letter.body[:MAX_TEXT], subject, headers)
        notes += filter(None, [None if is_bounce(headers) else body.warning])
        inner = [*filter(None, [body.forwarded]), *letter.enclosed]
        # A bounce carries our own mail back, which is no new message.
        if is_bounce(headers) or depth >= MAX_FORWARDS:
            body, inner = Body(body.own, tidy("\n\n".join([body.quoted, *(mail.body for mail in inner)]))), []
        writer = writer_behind(headers) or named_in(headers, "from", "sender")
        earlier = message_ids(headers.get("references", ""))
        parent = message_ids(headers.get("in-reply-to", "")) or earlier[-1:]
        own_id = message_ids(headers.get("message-id", ""))
        place = len(self.rows)
        names = [self._attach(number, part, is_bounce(headers)) for part in letter.attachments]
        row = MessageRow(
            text=body.own[:MAX_TEXT],
            subject=subject[:MAX_TEXT] or None,
            author=writer.name or signed_name(body.own),
            sender=writer.address,
            recipients=tuple(addressed(headers)),
            channel="email",
            conversation=next(iter(earlier + parent + own_id), None),
            occurred_at=self._moment(headers, notes),
            source_id=next(iter(own_id), None),
            in_reply_to=next(iter(parent), None),
            quoted=body.quoted[:MAX_TEXT] or None,
            automatic=is_automatic(headers, subject),
            attachments=tuple(
                name for name, part in zip(names, letter.attachments, strict=True) if part.named
            ),
        )
        self.rows.insert(place, Numbered(number, row))
        self.warnings += [f"mail {number}: {note}" for note in notes]
        for mail in inner:
            self.add(number, mail, depth + 1)

    def _attach(self, number: int, attachment: Attachment, bounced: bool) -> str:
        """Reads a file once, and gives it a name that no other file in this mailbox has."""
        if name := self._stored_names.get(attachment.file):
            return name
        name = attachment.file.name
        if name in self.attachments:
            path = PurePosixPath(name)
            name = f"{path.stem[:400]} ({len(self.attachments) + 1}){path.suffix[:20]}"
        self._stored_names[attachment.file] = name
        file = File(name, attachment.file.content)
        contents = self.read_attachment(file)
        self.attachments[name] = file, contents
        if contents.kind is FileKind.MAIL:
            # Its messages join this mailbox, so that nobody has to look for them inside an attachment.
            self.attachments[name] = file, replace(contents, rows=(), attachments=())
            if not bounced:
                self._adopt(number, contents)
        return name

    def _adopt(self, number: int, mail: FileContents) -> None:
        names = {}
        for file, contents in mail.attachments:
            clash = file.name in self.attachments and self.attachments[file.name][0] != file
            names[file.name] = name = (
                f"{len(self.attachments) + 1}-{file.name[-480:]}" if clash else file.name
            )
            self.attachments[name] = File(name, file.content), contents
        for row in (row.value for row in mail.rows if isinstance(row.value, MessageRow)):
            renamed = tuple(names[name] for name in row.attachments)
            self.rows.append(Numbered(number, row.model_copy(update={"attachments": renamed})))

    def _moment(self, headers: dict[str, str], notes: list[str]) -> date | None:
        """The writer's date, else the time at which the last server received the mail."""
        causes = []
        for written in filter(None, (headers.get("date"), headers.get("received", "").rpartition(";")[2])):
            try:
                return written_moment(decode_words(written), self.options.date_order)
            except ValueError as error:
                causes.append(f"the date {written.strip()[:60]!r} {error}")
        notes += causes[:1]
        return None


def message_ids(header: str) -> list[str]:
    # Some programs encode an id that is too long for a line.
    header = decode_words(header)
    found = re.findall(r"<[^<>]+>", header) or [f"<{word}>" for word in header.split()[:1] if "@" in word]
    return [name for name in (one_line("".join(text.split())) for text in found) if name]
