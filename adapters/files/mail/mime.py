"""Mail as it travels: .eml and mbox."""

import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32

from adapters.files.html_text import html_text, is_html
from adapters.files.layout import one_line, tidy
from adapters.files.mail.decoding import decode_labelled, decode_words
from adapters.files.mail.indents import without_indents
from adapters.files.mail.letter import Attachment, Letter
from adapters.files.mail.outlook import TNEF, as_mime, outlook_type
from application.readers.ports import File, UnreadableFile

MAX_PARTS = 1000
MAX_PART_DEPTH = 30
MAX_HEADER_CHARACTERS = 16_000

_FIELD = rb"[A-Za-z][\w.-]{0,76}[ \t]*+:"
_SEPARATOR = re.compile(
    rb"^From (?![ \t]*:)[^\n]{0,300}\d:\d\d[^\n]{0,60}\n(?=>?From |" + _FIELD + rb")", re.M
)
_ENVELOPE = re.compile(rb"(?:>?From (?![ \t]*:)[^\n]*\n){1,2}|\d+ *\r?\n")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_TRANSPORT_FIELD = re.compile(
    rb"^(mime-version|content-type|content-transfer-encoding|message-id|received|return-path)[ \t]*:",
    re.I | re.M,
)
_LETTER_FIELD = re.compile(rb"^(from|to|subject|date|received|mime-version)[ \t]*:", re.I | re.M)
_MACHINERY = re.compile(
    r"application/(x-)?(pgp-(signature|encrypted)|pkcs7-signature|applefile)"
    r"|(message|text)/.*(status|notification|report|headers|external-body)"
)
_FIRST_BOUNDARY = re.compile(rb"^--([!-~]{1,200}+)[ \t]*\r?\ncontent-t", re.I | re.M)


class _RawHeaders(Compat32):
    """Hands headers over with their bytes intact, which the standard policies do not."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, re.sub(r"[\r\n]+[ \t]?", " ", value[:MAX_HEADER_CHARACTERS]).strip()

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Part(Message):
    """Refuses while it is parsed: every level of nesting slows the parser down on every line."""

    depth = 0
    count: list[int] | None = None

    def attach(self, payload: "Message | str") -> None:
        if isinstance(payload, _Part):
            self.count = payload.count = self.count or [0]
            self.count[0] += 1
            payload.depth = self.depth + 1
            if self.count[0] > MAX_PARTS:
                raise UnreadableFile(f"the mail has over {MAX_PARTS:,} parts")
            if payload.depth > MAX_PART_DEPTH:
                raise UnreadableFile(f"the mail's parts are nested over {MAX_PART_DEPTH} deep")
        super().attach(payload)


def is_mime(content: bytes) -> bool:
    start = _start(content[:262144])
    head = _BLANK_LINE.split(_without_envelope(start), maxsplit=1)[0]
    if not re.match(_FIELD, head) or not _LETTER_FIELD.search(head):
        return False
    return bool(_SEPARATOR.match(start) or _TRANSPORT_FIELD.search(head))


def is_mbox(content: bytes) -> bool:
    return bool(_SEPARATOR.match(_start(content[:4096])))


def split_mbox(content: bytes) -> Iterator[bytes]:
    """The mails of an mbox, or the one mail of any other file."""
    content = _start(content)
    if not is_mbox(content):
        yield content
        return
    # `mailbox` would also split at a body's line that begins with "From ".
    starts = [separator.start() for separator in _SEPARATOR.finditer(content)]
    for start, end in zip(starts, [*starts[1:], len(content)], strict=True):
        yield re.sub(rb"\n>(>*+From )", rb"\n\1", content[start:end])


def parse_mime(content: bytes) -> Letter:
    letter = _letter(_parse(content))
    if packed := next((one for one in letter.attachments if outlook_type(one.file.content) == TNEF), None):
        _unpack(packed, letter)
    return letter


def _unpack(winmail: Attachment, letter: Letter) -> None:
    """It holds this mail's own text and attachments."""
    try:
        inner = _letter(_parse(as_mime(winmail.file.content)))
    except UnreadableFile as error:
        letter.warnings.append(str(error))
        return
    letter.attachments.remove(winmail)
    letter.attachments += inner.attachments
    letter.enclosed += inner.enclosed
    letter.body = max(letter.body, inner.body, key=len)


def _start(content: bytes) -> bytes:
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\r\r\n" in content[:1000]:
        return content.replace(b"\r\r\n", b"\r\n")
    return content if b"\n" in content[:4096] else content.replace(b"\r", b"\n")


def _without_envelope(content: bytes) -> bytes:
    envelope = _ENVELOPE.match(content)
    return content[envelope.end() :] if envelope else content


def _parse(content: bytes) -> Message:
    content = _without_envelope(content)
    if blank := _BLANK_LINE.search(content):
        content = _repaired(content[: blank.start()]) + content[blank.start() :]
    parser = BytesParser(_Part, policy=_RawHeaders())
    message = parser.parsebytes(content)
    is_unsplit = message.get_content_maintype() == "multipart" and not message.is_multipart()
    # A gateway rewrote the boundary in the header or in the body, and not in both.
    if is_unsplit and (used := _FIRST_BOUNDARY.search(content)):
        header = b'Content-Type: %s; boundary="%s"\n' % (
            message.get_content_type().encode(errors="replace"),
            used[1],
        )
        return parser.parsebytes(header + content)
    return message


def _repaired(head: bytes) -> bytes:
    """Folds stray lines among the headers, where the parser would take the first for the body's start."""
    lines = re.sub(rb"(?m)^([\w-]{1,76})[ \t]+:", rb"\1:", head).split(b"\n")
    last = 0
    for number, line in enumerate(lines):
        if line.startswith(b"--"):
            break
        if _TRANSPORT_FIELD.match(line) or _LETTER_FIELD.match(line):
            last = number
    folded = [line if re.match(rb"[!-9;-~]+:|[ \t]", line) else b" " + line for line in lines[:last]]
    return b"\n".join(folded + lines[last:])


def _letter(message: Message) -> Letter:
    charset = next(filter(None, map(_charset, message.walk())), None)
    letter = Letter({}, charset=charset)
    for name, value in message.items():
        letter.headers.setdefault(name.lower(), _header_text(value, charset))
    letter.body = tidy(_read_part(message, letter))
    return letter


def _header_text(value: str, charset: str | None) -> str:
    # A header's raw bytes are never in UTF-16 or UTF-7, whatever the body is in.
    hint = None if charset and charset.lower().startswith("utf") else charset
    return decode_labelled(value.encode("utf-8", "surrogateescape"), hint)


def _charset(part: Message) -> str | None:
    found = re.search(r"charset\s*=\s*(?:3D)?[\"']?([\w.:-]+)", part.get("content-type", ""), re.IGNORECASE)
    return found[1] if found else None


def _children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def _content(part: Message) -> bytes:
    if encoding := re.search(r"base64|quoted.printable", part.get("content-transfer-encoding", "").lower()):
        part.replace_header("content-transfer-encoding", re.sub("[ _]", "-", encoding[0]))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _read_part(part: Message, letter: Letter) -> str:
    """Gives the part's share of the body, and adds what is attached to `letter`."""
    media_type = part.get_content_type().split()[0]
    name = _file_name(part, letter.charset)
    if _MACHINERY.fullmatch(media_type):
        if media_type.endswith("encrypted"):
            letter.warnings.append("the mail is encrypted; add a decrypted copy")
        return ""
    if part.is_multipart():
        if media_type.startswith("message/"):
            _enclose(part, name, letter)
            return ""
        texts = [(child, _read_part(child, letter)) for child in _children(part)]
        if media_type == "multipart/alternative":
            return _best_alternative(texts)
        return "\n\n".join(text for _, text in texts)
    content = _content(part)
    # A multipart whose boundary never appears is read as the text that it is.
    is_body = media_type in ("text/plain", "text/html", "text/enriched") or media_type.startswith(
        "multipart/"
    )
    if is_body and not name and part.get_content_disposition() != "attachment":
        return _body_text(part, content)
    if "pkcs7-mime" in media_type:
        letter.warnings.append("the mail is encrypted or wrapped in a signature; add a plain copy")
    made_up = f"part-{len(letter.attachments) + 1}{mimetypes.guess_extension(media_type) or ''}"
    letter.attachments.append(Attachment(File(name or made_up, content), named=bool(name)))
    return ""


def _best_alternative(texts: list[tuple[Message, str]]) -> str:
    plain = next((text for part, text in texts if part.get_content_type() == "text/plain"), "").strip()
    longest = max((text.strip() for _, text in texts), key=len, default="")
    # Some programs send only "open this in an HTML viewer" as the plain text.
    is_stub = len(plain) < 300 and (len(longest) > 3 * len(plain) + 200 or re.search(r"\bHTML\b", plain))
    others = [text for part, text in texts if part.get_content_type() != "text/plain" and text.strip()]
    return max(others, key=len) if others and (is_stub or not plain) else plain


def _body_text(part: Message, content: bytes) -> str:
    declared = re.search(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", content[:2048], re.IGNORECASE)
    text = decode_labelled(content, _charset(part) or (declared[1].decode() if declared else None))
    if part.get_content_type() == "text/html" or (is_html(text) and "</html>" in text[-200:].lower()):
        return html_text(without_indents(text), tables=False)
    parameters = re.sub(r"[\s\"]", "", part.get("content-type", "").lower())
    return _unflowed(text, "delsp=yes" in parameters) if "format=flowed" in parameters else text


def _unflowed(text: str, drop_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next."""
    pieces = []
    open_depth = None
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or not words:
            pieces.append("\n" + "> " * depth)
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if drop_space and open_depth is not None else words)
    return "".join(pieces)


def _enclose(part: Message, name: str | None, letter: Letter) -> None:
    for inner in _children(part):
        # The standard forbids encoding an attached mail, and some programs do it anyway.
        if not inner.keys() and (encoding := part.get("content-transfer-encoding")):
            inner["content-transfer-encoding"] = encoding
            content = _content(inner)
        elif name:
            content = _as_bytes(inner)
        else:
            letter.enclosed.append(_letter(inner))
            continue
        letter.attachments.append(Attachment(File(name or "forwarded.eml", content), named=bool(name)))


def _as_bytes(message: Message) -> bytes:
    return message.as_bytes(policy=message.policy.clone(max_line_length=0, mangle_from_=False))


def _file_name(part: Message, charset: str | None) -> str | None:
    value = part.get_param("filename", None, "content-disposition") or part.get_param("name")
    if isinstance(value, tuple):
        raw = bytes(ord(character) & 0xFF for character in value[2])
        value = decode_labelled(raw, value[0] or charset)
    else:
        value = _header_text(value or "", charset)
    name = re.split(r"[/\\]", decode_words(value))[-1]
    return one_line(re.sub(r"[\x00-\x1f\x7f]", " ", name))
