"""Files that are read as pages of text."""

import json
import re
import subprocess
import sys
import unicodedata
from dataclasses import dataclass, replace

from adapters.files import pdf_process
from adapters.files.archive import Archive
from adapters.files.docx import DOCX, docx_pages
from adapters.files.html_text import html_text, is_html, is_markdown, with_tables_drawn
from adapters.files.layout import tidy
from adapters.files.pdf_blocks import Piece
from adapters.files.pdf_layout import laid_out
from adapters.media import ocr, speech
from adapters.media.extras import Extra, NotRead
from adapters.signatures import PDF
from application.readers.ports import FileContents, FileKind, ReadOptions, UnreadableFile
from domain.model import MAX_TEXT

MAX_CHARACTERS = 20_000_000
MIN_PAGE_CHARACTERS = 80
"""A PDF page with a picture and less text than this is taken for a scan with a stamp or a page number."""

MAX_SECONDS = 60
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def read_text(text: str) -> FileContents:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"the text has over {MAX_CHARACTERS:,} characters; split it")
    if is_html(text) and not is_markdown(text):
        return _document("text/html", "html/2", (html_text(text),))
    pages = with_tables_drawn(text).rstrip().split("\f")
    return _document("text/plain", "text/1", tuple(map(tidy, pages)))


def read_docx(archive: Archive, part: str) -> FileContents:
    return _document(DOCX, "docx/2", docx_pages(archive, part))


def read_pdf(content: bytes, options: ReadOptions) -> FileContents:
    pdf = pdf_text(content)
    pages = list(pdf.pages)
    damage: tuple[str, ...] = (f"{_numbers(pdf.damaged)}: damaged, and not read",) if pdf.damaged else ()
    scans = [index for index in pdf.pictured if len(pages[index]) < MIN_PAGE_CHARACTERS]
    contents = replace(_document(PDF, pdf.reader, pdf.pages), warnings=damage)
    if not scans:
        return contents
    try:
        ocr.EXTRA.require(options)
        for index, text in zip(scans, ocr.read_scans(content, scans[: ocr.MAX_PAGES]), strict=False):
            pages[index] = tidy(text) or pages[index]
    except NotRead as reason:
        contents = replace(contents, deferred=reason.deferred)
        if len(scans) == sum(1 for index, page in enumerate(pages) if page or index in scans):
            return replace(contents, pages=(), unread=f"the PDF is a scan: {reason}")
        return replace(contents, warnings=(*damage, f"{_numbers(scans)}: scanned; {reason}"))
    if skipped := scans[ocr.MAX_PAGES :]:
        damage += (f"{_numbers(skipped)}: past the limit of {ocr.MAX_PAGES} scanned pages a file",)
    return replace(_document(PDF, f"{pdf.reader}+{ocr.reader_name()}", tuple(pages)), warnings=damage)


def read_media(content: bytes, media_type: str, options: ReadOptions) -> FileContents:
    is_photo = media_type.startswith("image/")
    contents = FileContents(FileKind.PHOTO if is_photo else FileKind.AUDIO, media_type, "none")
    extra: Extra = ocr.EXTRA if is_photo else speech.EXTRA
    try:
        extra.require(options)
        texts = ocr.read_photo(content, media_type) if is_photo else [speech.transcribe(content, media_type)]
    except NotRead as reason:
        return replace(contents, unread=str(reason), deferred=reason.deferred)
    except UnreadableFile as error:
        return replace(contents, unread=str(error), malformed=True)
    pages = tuple(map(tidy, texts))
    reader = ocr.reader_name() if is_photo else speech.reader_name()
    if not any(pages):
        return replace(
            contents, reader=reader, warnings=(f"no {'text' if is_photo else 'speech'} was found",)
        )
    return replace(contents, reader=reader, pages=pages)


def _document(media_type: str, reader: str, pages: tuple[str, ...]) -> FileContents:
    if not any(pages):
        return FileContents(FileKind.DOCUMENT, media_type, reader, unread="the file holds no text")
    # A stored text has a limit, so a longer page becomes several.
    cut = (page[start : start + MAX_TEXT] for page in pages for start in range(0, len(page) or 1, MAX_TEXT))
    return FileContents(FileKind.DOCUMENT, media_type, reader, pages=tuple(cut))


def _numbers(indexes: "list[int] | tuple[int, ...]") -> str:
    listed = ", ".join(str(index + 1) for index in indexes[:10])
    more = f" and {len(indexes) - 10} more" if len(indexes) > 10 else ""
    return f"{'page' if len(indexes) == 1 else 'pages'} {listed}{more}"


@dataclass(frozen=True)
class PdfText:
    reader: str
    pages: tuple[str, ...]
    """A scanned or damaged page is empty."""
    damaged: tuple[int, ...]
    pictured: tuple[int, ...]
    """The indexes of the pages that draw a picture."""


def pdf_text(content: bytes) -> PdfText:
    # -P keeps this folder's modules from shadowing the standard library's.
    command = [sys.executable, "-P", pdf_process.__file__]
    try:
        run = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise UnreadableFile(f"the PDF took over {MAX_SECONDS} seconds to read; split it") from None
    answer = json.loads(run.stdout)
    if "error" in answer:
        raise UnreadableFile(answer["error"])
    pages = answer["pages"]
    if all(text is None for text, _ in pages):
        raise UnreadableFile("the PDF is damaged: it has no page that can be read")
    drawn = [[Piece(**each) for each in text] if isinstance(text, list) else [] for text, _ in pages]
    texts = (
        own if isinstance(own, str) else text for (own, _), text in zip(pages, laid_out(drawn), strict=True)
    )
    return PdfText(
        reader=answer["reader"],
        pages=tuple(_LIGATURE.sub(_spelled_out, tidy(text)) for text in texts),
        damaged=tuple(index for index, (text, _) in enumerate(pages) if text is None),
        pictured=tuple(index for index, (_, has_picture) in enumerate(pages) if has_picture),
    )


def _spelled_out(ligature: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", ligature[0])
