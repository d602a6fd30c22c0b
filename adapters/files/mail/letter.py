"""One mail, and how it is read from the headers that a mail program shows when it saves or forwards one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from application.readers.ports import File

MAX_TITLE_LINES = 4
MAX_HEADER_LINES = 200
_LABELS = {
    "from": "from|sender|发件人|寄件者|寄件人|發件人|发信人|差出人|보낸사람|de|von|da|van|от|fra|från|od"
    "|lähettäjä|feladó|kimden|gönderen|від|відкого|откого|dela|šalje|mittente|nadawca|από|dari|từ|מאת|من",
    "to": "to|收件人|收件者|收信人|宛先|받는사람|para|an|à|a|pour|aan|кому|til|till|do|komu|vastaanottaja"
    "|címzett|kime|alıcı|către|prima|adresat|προς|kepada|đến|tới|אל|إلى",
    "cc": "cc|抄送|副本|抄送人|kopie|참조|копия|kopi|kopia|kopio|dw|másolat|bilgi|копія|κοιν.",
    "date": "date|sent|time|日期|时间|時間|发送时间|发送日期|發送時間|寄件日期|傳送時間|送信日時"
    "|日時|日付|보낸날짜|날짜"
    "|fecha|enviado|enviadoel|enviadaem|enviada|gesendet|datum|envoyé|envoyéle|data|inviato|verzonden|дата"
    "|отправлено|sendt|dato|skickat|wysłano|wysłane|odesláno|odoslané|dátum|lähetetty|päiväys|päivämäärä"
    "|elküldve|tarih|gönderildi|надіслано|trimis|dată|poslano|ημερομηνία|στάλθηκε|tanggal|dikirim|ngày|đãgửi"
    "|נשלח|תאריך|التاريخ|تمالإرسال",
    "subject": "subject|主题|主題|主旨|标题|件名|제목|asunto|betreff|objet|sujet|assunto|oggetto|onderwerp"
    "|тема|emne|ämne|temat|předmět|predmet|aihe|tárgy|konu|subiect|naslov|θέμα|subjek|perihal|chủđề|נושא"
    "|الموضوع",
    "other": "bcc|密送|reply-to|回复|答复|importance|priority|重要性|attachments|attachment|附件|organization"
    "|message-id|in-reply-to|references|auto-submitted|precedence|mime-version|content-type|return-path"
    "|antwortan|répondreà|respondera|x-original-from|wichtigkeit|importancia",
}
_FIELDS = {label: name for name, labels in _LABELS.items() for label in labels.split("|")}
_HEADER = re.compile(r"[\s*_]{0,8}([^:：\n*_]{1,24})[*_]{0,2}[:：](?:\*{1,2}(?!\*))?(.*)")
# Longest first, so that "Enviado el" is not cut at "Enviado". A label's spaces are not in `_LABELS`.
_GLUED_LABEL = re.compile(
    "(?:{}) ?[:：]".format(
        "|".join(
            label[0].upper() + "".join(f" ?{re.escape(letter)}" for letter in label[1:])
            for label in sorted(_FIELDS, key=len, reverse=True)
            if _FIELDS[label] != "other" and label != "time"
        )
    )
)
_GLUED_START = re.compile(r"[>\s]*+(-{2,}+[^-]{5,60}+-{2,}+)?\s*+")


@dataclass(frozen=True)
class Attachment:
    file: File
    named: bool = True
    """False for a picture pasted into the body, whose name is made up."""


@dataclass
class Letter:
    headers: dict[str, str]
    """By lower-case English name, unfolded, with encoded words still in them."""
    body: str = ""
    charset: str | None = None
    attachments: list[Attachment] = field(default_factory=list)
    enclosed: list["Letter"] = field(default_factory=list)
    """Mail that was forwarded as an attachment."""
    warnings: list[str] = field(default_factory=list)


def header_block(lines: Sequence[str], start: int) -> tuple[dict[str, str], int] | None:
    """The headers that begin at `start`, and the line after them."""
    if not _header(lines[start]):
        return None
    headers: dict[str, str] = {}
    name, end = "", start
    for number in range(start, min(len(lines), start + MAX_HEADER_LINES)):
        line = lines[number]
        if header := _header(line):
            # After an empty line, a label that was seen already belongs to the body.
            if header[0] in headers and (number > end or header[0] == "from"):
                break
            if number > end and {"from", "subject", "date", "to"} <= headers.keys() and header[0] != "cc":
                break
            name = header[0]
            headers.setdefault(name, header[1])
        elif not line.strip():
            continue
        elif number == end and _continues(headers[name], name, lines[number : number + 2]):
            headers[name] = f"{headers[name]} {line.strip()}".strip()
        elif number > end or not _is_unknown_header(lines[number : number + 6]):
            break
        end = number + 1
    # A parcel or an outage has From, To and Date too, but no address and no subject.
    is_mail = "from" in headers and ("@" in headers["from"] or ("subject" in headers and len(headers) > 2))
    return (headers, end) if is_mail and headers.keys() & {"to", "date", "subject"} else None


def opens_mail(lines: Sequence[str], start: int) -> bool:
    """Inside a body, headers start with From. Trying every label would read each line many times."""
    header = _header(lines[start])
    return header is not None and header[0] == "from" and header_block(lines, start) is not None


def unglued(line: str) -> list[str]:
    """Yahoo runs a forward's mark and its headers together in one line."""
    start = _GLUED_START.match(line) if "@" in line and len(line) < 2000 else None
    if not start or not _GLUED_LABEL.match(line, start.end()):
        return [line]
    cuts: dict[str, int] = {}
    for label in _GLUED_LABEL.finditer(line, start.end()):
        if (header := _header(label[0])) and "subject" not in cuts:
            cuts.setdefault(header[0], label.start())
    if "from" not in cuts or len(cuts) < 3:
        return [line]
    places = list(cuts.values())
    headers = [line[begin:end] for begin, end in zip(places, [*places[1:], len(line)], strict=True)]
    return [*filter(None, [start[1]]), *headers, ""]


def parse_saved(text: str) -> Letter | None:
    """A mail that was saved, pasted or printed as text, perhaps under a title."""
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines[:50]) if line.strip()]
    for start in filled[: MAX_TITLE_LINES + 1]:
        if block := header_block(lines, start):
            return Letter(block[0], "\n".join(lines[block[1] :]).strip())
    return None


def _header(line: str) -> tuple[str, str] | None:
    found = _HEADER.match(line)
    label = "".join(found[1].lower().split()) if found else ""
    if not found or not (label in _FIELDS or label.startswith("x-")):
        return None
    name = _FIELDS.get(label, "other")
    return label if name == "other" else name, found[2].strip()


def _continues(value: str, name: str, lines: Sequence[str]) -> bool:
    if not value and name != "subject":
        return True
    if name in ("from", "to", "cc") and (value.endswith((",", ";", "<")) or lines[0].startswith("<")):
        return True
    return lines[0][0] in " \t" or (len(lines) > 1 and ":" not in lines[0] and bool(_header(lines[1])))


def _is_unknown_header(lines: Sequence[str]) -> bool:
    """A labelled line with known headers still to come."""
    for line in lines:
        if _header(line):
            return True
        if not _HEADER.match(line):
            break
    return False
