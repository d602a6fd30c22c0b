"""Finds the encoding of text that does not state one.

General detectors need more text than a short export holds, so each candidate is scored on how much of its
reading is everyday writing.
"""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from application.intake.ports import UnreadableFile

_SAMPLE = 64 * 1024
_STRAY_BYTES = "caseledger-cp1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NOT_TEXT = "the file is binary, not text; save it as UTF-8 text"

# The byte ranges in which each national standard keeps its punctuation and its commonest characters.
_EVERYDAY_CODES = {
    "gb18030": re.compile(rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]"),
    "cp950": re.compile(rb"[\xa1\xa4-\xc5].|\xc6[\x40-\x7e]", re.DOTALL),
    "cp932": re.compile(rb"[\x81-\x83\x88-\x97].", re.DOTALL),
    "euc_jp": re.compile(rb"[\xa1\xa3-\xa5\xb0-\xcf][\xa1-\xfe]"),
    "cp949": re.compile(rb"[\xa1\xb0-\xc8][\xa1-\xfe]"),
}
_WESTERN = ("áéíóúñüç", "àâçéèêëîïôùûüœ", "äöüßé", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé")
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áéíóöőúüű", "ăâîşţ")
_CYRILLIC = ("абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїє",)
_ALPHABETS = {
    "cp1252": ("".join(_WESTERN),),
    "cp1250": _CENTRAL,
    "cp1254": ("çğıİöşü",),
    "cp1251": _CYRILLIC,
    "koi8_r": _CYRILLIC,
    "cp1253": ("αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώ",),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_PUNCTUATION = frozenset("\xa0€£¥¢§©®™°±×µ²³½¼·•«»¿¡ºª–—‘’“”„…")


def decode_text(content: bytes) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    return open_text(io.BytesIO(content)).read().removeprefix("\ufeff")


def open_text(source: BinaryIO) -> io.TextIOWrapper:
    """Reads a seekable stream as text, from its start. Detach the result to keep `source` open."""
    encoding = detect_encoding(source)
    source.seek(0)
    errors = _STRAY_BYTES if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(source, encoding, errors, newline="")


def detect_encoding(source: BinaryIO) -> str:
    """The name of a Python codec, judged from the first stretches of the stream that are not ASCII."""
    source.seek(0)
    head = source.read(_SAMPLE)
    if head.startswith(_BINARY_SIGNATURES):
        raise UnreadableFile(_NOT_TEXT)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            if _is_binary(head.decode(encoding, "ignore")):
                raise UnreadableFile(_NOT_TEXT)
            return encoding
    if wide := _wide_encoding(head):
        return wide
    if _is_binary(head.decode("latin-1")):
        raise UnreadableFile(_NOT_TEXT)
    if head.isascii() and b"\x1b$B" in head:
        return "iso2022_jp"
    sample = b"".join(_lines_beyond_ascii(source))
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(sample, len(sample) < _SAMPLE)
    stray = len(re.findall("[\udc80-\udcff]", text))
    valid = sum(map(len, _NOT_ASCII.findall(text))) - stray
    if valid >= 2 * stray:
        return "utf-8"
    scores = {encoding: _east_asian_score(sample, encoding) for encoding in _EVERYDAY_CODES}
    best = max(scores, key=scores.__getitem__)
    # Korean also reads as common Chinese, but Chinese of any length does not read as pure Korean.
    if scores["cp949"] == 1 and stray > 30:
        return "cp949"
    if scores[best] > 0.8:
        return best
    alphabetic = {encoding: _alphabet_score(sample, encoding) for encoding in _ALPHABETS}
    closest = max(alphabetic, key=alphabetic.__getitem__)
    if scores[best] > 0.2 and alphabetic[closest] < (0.95 if scores[best] > 0.5 else 0.6):
        return best
    return closest if alphabetic[closest] > alphabetic["cp1252"] + 0.1 else "cp1252"


def _is_binary(text: str) -> bool:
    return len(_CONTROL.findall(text.rstrip("\x00"))) > max(2, len(text) // 50)


def _wide_encoding(head: bytes) -> str | None:
    if b"\x00" not in head.rstrip(b"\x00"):
        return None
    plain: dict[str, int] = {}
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeError:
            continue
        count = len(re.findall("[\t\n\r -~]", text))
        # One stray NUL in narrow text also makes one plain character.
        if not _is_binary(text) and count > 1 and count > len(text) // 30:
            plain[encoding] = count
    return max(plain, key=plain.__getitem__, default=None)


def _lines_beyond_ascii(source: BinaryIO) -> Iterator[bytes]:
    source.seek(0)
    size = 0
    while size < _SAMPLE and (block := source.read(_SAMPLE)):
        block += source.readline(_SAMPLE)
        if not block.isascii():
            lines = b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
            size += len(lines)
            yield lines


def _east_asian_score(sample: bytes, encoding: str) -> float:
    text = sample.decode(encoding, "replace")
    everyday, total = 0, 1e-99
    for run in _NOT_ASCII.finditer(text):
        codes = [character.encode(encoding, "replace") for character in run[0]]
        total += len(codes) + 3 * run[0].count("\ufffd")
        # An accent or a curly quote swallows the next letter, and makes one lone ideograph.
        around = text[max(run.start() - 1, 0) : run.start()] + text[run.end() : run.end() + 1]
        if len(codes) > 1 or (codes[0][-1] > 0x7F and not any(map(str.isalpha, around))):
            everyday += sum(1 for code in codes if _EVERYDAY_CODES[encoding].fullmatch(code))
    return everyday / total


def _alphabet_score(sample: bytes, encoding: str) -> float:
    text = sample.decode(encoding, "replace")
    latin = encoding not in ("cp1251", "koi8_r", "cp1253")
    letters: list[str] = []
    marks = total = 0
    for run in _NOT_ASCII.finditer(text):
        total += len(run[0])
        before, after = text[max(run.start() - 1, 0) : run.start()], text[run.end() : run.end() + 1]
        in_latin_word = before.isalpha() or after.isalpha()
        fits = len(run[0]) < 5 and (in_latin_word or run[0] in "àéèå") if latin else not in_latin_word
        inside = before.isalpha() and after.isalpha()
        for previous, character in zip(before.rjust(1) + run[0], run[0], strict=False):
            if character in _PUNCTUATION:
                marks += not inside or character in "’–—…\xa0"
            elif fits and not (character.isupper() and previous.islower()):
                letters.append(character.lower()[0])
    known = max(sum(letter in alphabet for letter in letters) for alphabet in _ALPHABETS[encoding])
    return (marks + known) / max(total, 1)


def _read_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    # A row that an older program added to a UTF-8 file.
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_cp1252)
