"""Mail's charset labels are often wrong, so they are taken as hints. The standard library trusts them."""

import codecs
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header

from adapters.charsets import decode_text
from application.readers.ports import UnreadableFile

# Mail programs name a standard, and send its larger Windows dialect.
_DIALECTS = {
    "gb18030": "gb2312 gb-2312 gb-2312-80 gbk cp936 euc-cn chinese",
    "cp949": "ks-c-5601-1987 ks-c-5601 ksc5601 euc-kr windows-949",
    "cp932": "shift-jis sjis windows-31j",
    "cp950": "big5",
    "cp1252": "iso-8859-1 iso8859-1 latin1 latin-1 windows-1252",
    "cp1254": "iso-8859-9",
    "cp874": "tis-620 windows-874 iso-8859-11",
    "iso8859_8": "iso-8859-8-i",
    "iso2022_jp_ext": "iso-2022-jp cp50220 cp50221",
    "utf_7": "unicode-1-1-utf-7",
}
_CODECS = {label: codec for codec, labels in _DIALECTS.items() for label in labels.split()}
_NOT_CHARSETS = frozenset({"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"})
_WORD = r"=\?[^?\s]{1,60}\?[bq]\?[^?]*+\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*+{_WORD})*+", re.IGNORECASE)


def decode_labelled(content: bytes, label: str | None) -> str:
    codec = _codec(label)
    if b"\x1b$B" in content or b"\x1b$@" in content:
        return content.decode("iso2022_jp_ext", "replace")
    if not content.isascii() and not codec.startswith(("utf-16", "utf-32")):
        # Other charsets almost never happen to be valid UTF-8.
        with suppress(UnicodeError):
            return content.decode("utf-8-sig")
    try:
        text = content.decode(codec, "replace")
    except (LookupError, UnicodeError):
        codec, text = "ascii", content.decode("ascii", "replace")
    # Latin-1 is what programs claim when they do not know; several accents in a row give that away.
    doubtful = codec == "cp1252" and re.search(rb"[\xa1-\xff]{4}", content)
    damaged = text.count("\ufffd") * 10 > len(text) - len(text.encode("ascii", "ignore"))
    if doubtful or damaged:
        with suppress(UnreadableFile):
            return decode_text(content)
    return text


def decode_words(header: str) -> str:
    """Decodes RFC 2047 words, even where a character is split between two of them."""
    return _ENCODED_WORDS.sub(_decode_run, header)


def _decode_run(run: re.Match[str]) -> str:
    # Some programs leave letters unescaped, which the standard library would mangle.
    escaped = re.sub(
        "[^ -~]+", lambda raw: "=" + raw[0].encode(errors="replace").hex("="), " ".join(run[0].split())
    )
    try:
        pieces = decode_header(escaped)
    except HeaderParseError:
        return run[0]
    return "".join(decode_labelled(content, label) for content, label in pieces).replace("\ufeff", "")


def _codec(label: str | None) -> str:
    name = (label or "").partition("*")[0].strip("\"' ").lower().replace("_", "-").removeprefix("x-")
    try:
        codec = codecs.lookup(_CODECS.get(name, name)).name
    except (LookupError, ValueError):
        return "ascii"
    return "ascii" if codec in _NOT_CHARSETS else codec
