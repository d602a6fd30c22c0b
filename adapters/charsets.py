"""Turns bytes into text."""

import codecs
import io
import re
from typing import BinaryIO

import chardet

from adapters.signatures import binary_type
from application.intake.ports import UnreadableFile

_SAMPLE = 64 * 1024
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5", "cp932", "euc_jp", "iso2022_jp", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "koi8_r", "mac_roman", "cp850"),
)
_STRAY_BYTES = "caseledger-cp1252"
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")


def decode_text(content: bytes, encoding: str | None = None) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    return open_text(io.BytesIO(content), encoding).read().removeprefix("\ufeff")


def open_text(source: BinaryIO, encoding: str | None = None) -> io.TextIOWrapper:
    """Reads a seekable stream as text, from its start. Detach the result to keep `source` open.

    A stated `encoding` leaves Unicode as it is, because one folder may hold files of both sorts.
    """
    sample = _sample(source)
    guess = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or ""
    if guess.startswith("utf"):
        encoding = encoding if encoding and encoding.startswith("utf") else guess
    elif encoding is None:
        encoding = guess if guess and not _is_mostly_utf_8(sample) else "utf-8"
    head = sample[:_SAMPLE].decode(encoding, "ignore").rstrip("\x00")
    if binary_type(sample) or len(_CONTROL.findall(head)) > max(2, len(head) // 50):
        raise UnreadableFile("the file is binary, not text; save it as UTF-8 text")
    source.seek(0)
    errors = _STRAY_BYTES if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(source, encoding, errors, newline="")


def _sample(source: BinaryIO) -> bytes:
    """The start, and the later lines that are not ASCII: a long export's first accent may come late."""
    source.seek(0)
    sample = source.read(_SAMPLE) + source.readline(_SAMPLE)
    while len(sample) < 3 * _SAMPLE and (block := source.read(_SAMPLE) + source.readline(_SAMPLE)):
        if not block.isascii():
            sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return sample


def _is_mostly_utf_8(sample: bytes) -> bool:
    # For one byte that an older program added to a UTF-8 file, chardet would garble all the rest.
    text = sample.decode("utf-8", "replace")
    return len(re.findall("[^\x00-\x7f]", text)) >= 3 * text.count("\ufffd") > 0


def _read_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_cp1252)
