"""The `FileReader`: recognises a file by its content, and hands it to the reader for its kind."""

import io
import re
import time
from dataclasses import dataclass, field, replace
from functools import partial

import structlog

from adapters.charsets import Warn, decode_text
from adapters.contracts.extract import is_contract, propose_terms
from adapters.files.archive import Archive
from adapters.files.chat.reader import read_chat, read_chat_zip
from adapters.files.documents import read_docx, read_media, read_pdf, read_text
from adapters.files.docx import main_part
from adapters.files.html_text import is_html
from adapters.files.layout import tidy, unwrapped
from adapters.files.mail.letter import parse_saved
from adapters.files.mail.mime import is_mime
from adapters.files.mail.reader import read_mime, read_outlook, read_saved
from adapters.files.stated import read_stated
from adapters.signatures import BINARY, PDF, ZIP, DamagedContainer, binary_type, describe, media_type_of
from adapters.tables.reader import read_table
from application.readers.ports import (
    MAX_FILE_BYTES,
    File,
    FileContents,
    FileKind,
    ReadOptions,
    UnreadableFile,
)

MAX_ATTACHMENT_DEPTH = 3
MAX_ATTACHMENTS = 2000
"""In one file, at all depths together."""
MAX_ATTACHMENT_SECONDS = 300
"""No further attachment of a file is begun after this long."""

_UNPACKED = re.compile("zip$|gzip|bzip2|x-xz|x-tar|7z|rar")
_TOO_LARGE = f"the file is over {MAX_FILE_BYTES >> 20} MB; split it"

log = structlog.get_logger()


def read_file(file: File, options: ReadOptions) -> FileContents:
    """Never raises: whatever goes wrong comes back as `unread`."""
    return _Reading(options).read(file, depth=0)


def pages_of(file: File, encoding: str | None = None, warn: Warn | None = None) -> tuple[str, ...]:
    """A document's text, page by page. Raises UnreadableFile."""
    if len(file.content) > MAX_FILE_BYTES:
        raise UnreadableFile(_TOO_LARGE)
    media_type = binary_type(file.content)
    if media_type is None:
        contents = read_text(decode_text(file.content, encoding, warn))
    else:
        contents = _paged(file, media_type, ReadOptions()) or _not_read(file)
    if not any(contents.pages):
        raise UnreadableFile(contents.unread or "the file holds no text")
    return contents.pages


def _paged(file: File, media_type: str, options: ReadOptions) -> FileContents | None:
    if media_type.startswith(("image/", "audio/")):
        return read_media(file.content, media_type, options)
    if media_type == PDF:
        return read_pdf(file.content, options)
    if media_type == ZIP and (part := main_part(archive := Archive(file.content))):
        return read_docx(archive, part)
    return None


def _not_read(file: File) -> FileContents:
    """Names the file for what it is."""
    try:
        media_type = media_type_of(io.BytesIO(file.content))
    except DamagedContainer as damage:
        raise UnreadableFile(str(damage)) from None
    if media_type is None:
        return _unread(BINARY, "files of this kind are not read")
    is_archive = _UNPACKED.search(media_type) and "epub" not in media_type
    advice = "unpack it and add its files" if is_archive else "save the file as DOCX, XLSX, PDF, .eml or text"
    return _unread(media_type, f"the file is {describe(media_type)}, which is not read; {advice}")


def _unread(media_type: str, reason: str, *, malformed: bool = False) -> FileContents:
    kind = FileKind.DOCUMENT if media_type == PDF else FileKind.UNKNOWN
    return FileContents(kind, media_type, "none", unread=reason, malformed=malformed)


@dataclass
class _Reading:
    options: ReadOptions
    attachments: int = 0
    began: float = field(default_factory=time.monotonic)

    def read(self, file: File, depth: int) -> FileContents:
        signed_type = binary_type(file.content)
        media_type = signed_type or BINARY
        if not file.content.strip():
            return _unread(media_type, "the file is empty")
        if len(file.content) > MAX_FILE_BYTES:
            return _unread(media_type, _TOO_LARGE, malformed=True)
        guessed: list[str] = []
        try:
            attached = partial(self._attachment, depth=depth + 1)
            contents = read_outlook(file.content, self.options, attached) or (
                self._binary(file, media_type, depth)
                if signed_type
                else self._text(file, depth, guessed.append)
            )
        except UnreadableFile as error:
            return _unread(media_type, str(error), malformed=True)
        except RecursionError:
            return _unread(media_type, "the file is nested too deeply to read", malformed=True)
        except Exception as error:
            # The error's own message may quote the file.
            log.error("file_reader_failed", error=type(error).__name__, media_type=media_type)
            return _unread(media_type, f"the reader failed with {type(error).__name__}; the file is kept")
        deferred = contents.deferred or any(inner.deferred for _, inner in contents.attachments)
        unsaid = [warning for warning in guessed if warning not in contents.warnings]
        return replace(contents, deferred=deferred, warnings=(*unsaid, *contents.warnings))

    def _attachment(self, file: File, depth: int) -> FileContents:
        self.attachments += 1
        is_late = time.monotonic() - self.began > MAX_ATTACHMENT_SECONDS
        if depth > MAX_ATTACHMENT_DEPTH or self.attachments > MAX_ATTACHMENTS or is_late:
            limit = (
                f"{MAX_ATTACHMENT_SECONDS} seconds for a file's attachments"
                if is_late
                else f"{MAX_ATTACHMENTS:,} attachments, {MAX_ATTACHMENT_DEPTH} deep"
            )
            return _unread(
                binary_type(file.content) or BINARY, f"past the limit of {limit}; add it by itself"
            )
        contents = self.read(file, depth)
        # Anyone can attach a file to a mail, so an attachment never states terms or rules for legal.
        if contents.kind in (FileKind.TERMS, FileKind.GUIDANCE):
            return read_text(decode_text(file.content, self.options.encoding))
        return contents

    def _binary(self, file: File, media_type: str, depth: int) -> FileContents:
        if paged := _paged(file, media_type, self.options):
            return _as_contract(paged, self.options)
        if media_type == ZIP and (chat := self._zipped_chat(file, depth)):
            return chat
        return read_table(file, self.options) or _not_read(file)

    def _zipped_chat(self, file: File, depth: int) -> FileContents | None:
        return read_chat_zip(
            Archive(file.content), file.name, self.options, lambda media: self._attachment(media, depth + 1)
        )

    def _text(self, file: File, depth: int, warn: Warn) -> FileContents:
        def read_attachment(attached: File) -> FileContents:
            return self._attachment(attached, depth + 1)

        if is_mime(file.content):
            return read_mime(file.content, self.options, read_attachment)
        try:
            text = decode_text(file.content, self.options.encoding, warn)
        except UnreadableFile:
            return _not_read(file)
        if b"\x00" in file.content[:8] and is_mime(narrow := text.encode(errors="replace")):
            return read_mime(narrow, self.options, read_attachment)
        if found := read_chat(text, file.name, self.options):
            return found
        if "\r" in text:
            text = re.sub("\r\r\n|\r\n?", "\n", text)
        letter = None if is_html(text) else parse_saved(tidy(text[:20_000]))
        # Guidance has `from` and `date` like a mail, and a mail may quote guidance in its body.
        is_addressed = letter and letter.headers.keys() & {"to", "subject"}
        if not is_addressed and (stated := read_stated(unwrapped(text), self.options)):
            return stated
        if not letter and (table := read_table(file, self.options)):
            return table
        document = read_text(text)
        if letter := parse_saved("\n".join(document.pages)):
            return replace(read_saved(letter, self.options, read_attachment), media_type=document.media_type)
        return _as_contract(document, self.options)


def _as_contract(document: FileContents, options: ReadOptions) -> FileContents:
    if document.kind is not FileKind.DOCUMENT or not document.pages:
        return document
    try:
        if not (options.is_contract or is_contract(document.pages)):
            return document
        return replace(document, kind=FileKind.CONTRACT, terms=propose_terms(document.pages).terms_file())
    except UnreadableFile as error:
        return replace(document, warnings=(*document.warnings, f"no contract terms were looked for: {error}"))
    except Exception as error:
        # The pages are evidence whether or not terms can be found in them.
        log.error("contract_reader_failed", error=type(error).__name__)
        warning = f"the search for contract terms failed with {type(error).__name__}; only the text was read"
        return replace(document, warnings=(*document.warnings, warning))
