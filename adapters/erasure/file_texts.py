"""Whatever in a stored file reads as text, however it is encoded or packed."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import MessageError
from email.header import decode_header, make_header
from html import unescape
from io import BytesIO

from adapters.charsets import decode_text
from adapters.signatures import ZIP, binary_type
from application.readers.ports import UnreadableFile
from domain.erasure.mentions import unescaped

_MAX_UNPACKED = 256 * 1024 * 1024
_MAX_DEPTH = 3
_PIECE, _OVERLAP = 1_000_000, 500
_PRINTABLE = re.compile(rb"[\x20-\x7e]{8,}")
_WIDE = re.compile(rb"(?:[\x20-\x7e]\x00){8,}")
_TAG = re.compile(r"<[^<>]{0,2000}>")


def texts_in(content: bytes, depth: int = 0) -> Iterator[str]:
    if depth < _MAX_DEPTH:
        for part in _packed(content):
            yield from texts_in(part, depth + 1)
    for text in _decoded(content):
        for start in range(0, len(text), _PIECE):
            piece = text[start : start + _PIECE + _OVERLAP]
            yield piece
            if (plain := _without_markup(piece)) != piece:
                yield plain


def _decoded(content: bytes) -> set[str]:
    """The text as the readers see it, and other likely readings: a wrong guess must not hide a name."""
    texts = set()
    with suppress(UnreadableFile):
        texts.add(decode_text(content))
    if b"\0" in content:
        wide = b"\n\0".join(_WIDE.findall(content)).decode("utf-16-le")
        return texts | {b"\n".join(_PRINTABLE.findall(content)).decode(), wide}
    try:
        return {content.decode()}
    except UnicodeDecodeError:
        return texts | {content.decode(encoding, "replace") for encoding in ("utf-8", "cp1252", "gb18030")}


def _without_markup(text: str) -> str:
    return unescaped(unescape(_TAG.sub(" ", text)))


def _packed(content: bytes) -> Iterator[bytes]:
    """The members of an archive or an office document, or the parts of a mail."""
    try:
        if binary_type(content) == ZIP:
            allowance = _MAX_UNPACKED
            with zipfile.ZipFile(BytesIO(content)) as archive:
                for member in archive.infolist():
                    if (allowance := allowance - member.file_size) >= 0:
                        yield archive.read(member)
        elif b"content-transfer-encoding:" in content[:1_000_000].lower() or b"=?" in content[:20_000]:
            for part in message_from_bytes(content).walk():
                yield "\n".join(str(make_header(decode_header(v))) for v in part.values()).encode(
                    errors="replace"
                )
                if part.get("content-transfer-encoding") and isinstance(
                    body := part.get_payload(decode=True), bytes
                ):
                    yield body
    except (
        zipfile.BadZipFile,
        zlib.error,
        MessageError,
        ValueError,
        LookupError,
        RuntimeError,
        EOFError,
        OSError,
    ):
        # What cannot be unpacked is still searched as it is.
        return
