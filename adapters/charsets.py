"""Turns bytes into text."""

import codecs
import io
import re
from collections.abc import Callable
from typing import BinaryIO

import chardet

from adapters.signatures import binary_type
from application.readers.ports import UnreadableFile

_SAMPLE = 64 * 1024
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("gb18030", "big5", "cp932", "euc_jp", "iso2022_jp", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "koi8_r", "mac_roman", "cp850"),
)
_STRAY_BYTES = "caseledger-cp1252"
_NOT_ASCII = re.compile("[^\x00-\x7f]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")


Warn = Callable[[str], None]


def decode_text(content: bytes, encoding: str | None = None, warn: Warn | None = None) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    return open_text(io.BytesIO(content), encoding, warn).read().removeprefix("\ufeff")


def open_text(source: BinaryIO, encoding: str | None = None, warn: Warn | None = None) -> io.TextIOWrapper:
    """Reads a seekable stream as text, from its start. Detach the result to keep `source` open.

    A stated `encoding` leaves Unicode as it is, because one folder may hold files of both sorts.
    `warn` hears of every guess but Unicode: chardet is as confident of its wrong ones as of its right ones.
    """
    sample = _sample(source)
    guess = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or ""
    if guess.startswith("utf"):
        codec = encoding if encoding and encoding.startswith("utf") else guess
    else:
        codec = encoding or (guess if guess and not _is_mostly_utf_8(sample) else "utf-8")
    text = sample.decode(codec, "ignore")
    if binary_type(sample) or _is_binary(text.rstrip("\x00"), codec):
        raise UnreadableFile("the file is binary, not text; save it as UTF-8 text")
    if warn and not encoding and not codec.startswith("utf") and (letter := _NOT_ASCII.search(text)):
        before, after = text[: letter.start()].rpartition("\n")[2], text[letter.start() :].partition("\n")[0]
        warn(
            f"the encoding was guessed to be {codec}, which reads {(before[-30:] + after[:40]).strip()!r}; "
            "if that is garbled, pass --encoding, or save the file as UTF-8"
        )
    source.seek(0)
    return io.TextIOWrapper(
        source, codec, _STRAY_BYTES if codec.startswith("utf-8") else "replace", newline=""
    )


def _is_binary(text: str, codec: str) -> bool:
    # Almost any bytes read as UTF-16, but text has spaces, digits or line ends.
    if codec.endswith(("-le", "-be")) and len(re.findall("[\t\n\r -~]", text)) <= len(text) // 30:
        return True
    return len(_CONTROL.findall(text)) > max(2, len(text) // 50)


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
    return len(_NOT_ASCII.findall(text)) >= 3 * text.count("\ufffd") > 0


def _read_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_cp1252)
